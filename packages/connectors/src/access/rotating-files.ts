import { readFileSync, statSync } from 'node:fs';
import { decodeUtf8 } from '@countersign/core';
import { codeOf } from '../answers.ts';
import { UnusableFileError } from './errors.ts';

/** Enough for a bundle of every public authority. */
const MAX_FILE_BYTES = 1024 * 1024;
/** How long a rotation may leave a file missing, empty or out of step with another. */
export const ROTATION_GRACE_MS = 10_000;

function bytesOf(file: string): Buffer | undefined {
  try {
    const stats = statSync(file);
    // Reading a pipe would halt the process.
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(file) : undefined;
  } catch (error) {
    throw new UnusableFileError(file, `cannot be read (${codeOf(error) ?? 'no code'})`, error);
  }
}

function textOf(file: string, bytes: Buffer): string {
  try {
    return decodeUtf8(bytes);
  } catch {
    throw new UnusableFileError(file, 'is not UTF-8 text');
  }
}

/** The text that the path leads to now, without the white space and the byte order mark around it. */
export function readRotatingFile(file: string): string {
  const bytes = bytesOf(file);
  if (!bytes) throw new UnusableFileError(file, 'is not an ordinary file of at most 1 MiB');
  const text = textOf(file, bytes).trim();
  if (text === '') throw new UnusableFileError(file, 'is empty');
  if (text.includes('\0')) throw new UnusableFileError(file, 'is not UTF-8 text');
  return text;
}

/**
 * Bridges the moment of a rotation with the value from before it. A fault that lasts is thrown, so removing a file
 * withdraws its secret.
 */
export class LastGood<Value> {
  #last: { readonly value: Value; failingSinceMs?: number } | undefined;

  /** Whether the latest read failed. */
  get isFailing(): boolean {
    return this.#last?.failingSinceMs !== undefined;
  }

  read(load: () => Value): Value {
    try {
      return (this.#last = { value: load() }).value;
    } catch (error) {
      const last = this.#last;
      if (!last) throw error;
      last.failingSinceMs ??= performance.now();
      if (performance.now() - last.failingSinceMs >= ROTATION_GRACE_MS) throw error;
      return last.value;
    }
  }
}
