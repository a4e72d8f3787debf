import { createHash } from 'node:crypto';
import { constants, type BigIntStats } from 'node:fs';
import { lstat, open } from 'node:fs/promises';
import { InputError } from '@countersign/core';
import { unlessAbsent } from './paths.ts';

export interface FileState {
  readonly sha256: string;
  readonly sizeBytes: number;
  readonly stats: BigIntStats;
  /** The bytes that were hashed, if they were asked for. */
  readonly content: Buffer;
}

function requireRegular(stats: BigIntStats): void {
  if (!stats.isFile()) throw new InputError('The path is not a regular file.');
}

/** Hashes the file at a real path, and keeps its content if `keepUpToBytes` is given. Undefined if absent. */
export async function readState(
  realPath: string,
  signal: AbortSignal,
  keepUpToBytes?: number,
): Promise<FileState | undefined> {
  // Merely opening a device can have an effect. The flags and the second check cover a swap in between.
  const before = await unlessAbsent(lstat(realPath, { bigint: true }));
  if (before === undefined) return undefined;
  requireRegular(before);
  const file = await unlessAbsent(open(realPath, constants.O_NOFOLLOW | constants.O_NONBLOCK));
  if (file === undefined) return undefined;
  try {
    const stats = await file.stat({ bigint: true });
    requireRegular(stats);
    const hash = createHash('sha256');
    const kept: Buffer[] = [];
    let sizeBytes = 0;
    for await (const chunk of file.createReadStream({ autoClose: false }) as AsyncIterable<Buffer>) {
      signal.throwIfAborted();
      hash.update(chunk);
      sizeBytes += chunk.length;
      if (keepUpToBytes === undefined) continue;
      if (sizeBytes > keepUpToBytes) throw new InputError(`The file is larger than ${keepUpToBytes} bytes.`);
      kept.push(chunk);
    }
    return { sha256: hash.digest('hex'), sizeBytes, stats, content: Buffer.concat(kept) };
  } finally {
    await file.close();
  }
}
