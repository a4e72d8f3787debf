import { createReadStream, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { filterSchema, sourceOfExport, sourceOfLog, type Filter, type Source } from '@countersign/audit';
import { parseShape } from '@countersign/config';
import { InputError, messageOf, type Keyring } from '@countersign/core';
import { keysFolderOf, withLog, type LocalOptions } from '@countersign/host/log';
import { KEYRING_FILE, readKeyring } from '@countersign/log';
import type { z } from 'zod';
import type { JsonOption } from '../options.ts';
import { request } from '../remote.ts';
import type { Progress } from './output.ts';

export interface AuditOptions extends LocalOptions, JsonOption, Filter {
  readonly isRemote: boolean;
  readonly from?: string;
  readonly keys?: string;
  readonly checkpoint?: string;
  readonly allowUnsealed?: boolean;
  readonly payloads?: boolean;
  readonly at?: string;
}

/** What was read, and where the trusted keys came from. */
export interface Origin {
  readonly read: string;
  /** Null when the only keys were those that came with the events. */
  readonly keysFile: string | null;
}

export function parseFlags<Output>(schema: z.ZodType<Output>, flags: object): Output {
  const parsed = parseShape(schema, flags);
  if (parsed.ok) return parsed.value;
  throw new InputError(parsed.reason.map(({ path, message }) => `--${path.join('.')} ${message}`).join('\n'));
}

export const filterOf = ({ proposal, agent, action, target, since, until }: AuditOptions): Filter =>
  parseFlags(filterSchema, { proposal, agent, action, target, since, until });

export async function* bytesOfFile(file: string): AsyncGenerator<Uint8Array> {
  try {
    yield* file === '-' ? process.stdin : createReadStream(file);
  } catch (cause) {
    throw new InputError(`Cannot read ${file}: ${messageOf(cause)}`, { cause });
  }
}

export async function* bytesOfRemoteExport(filter: Filter, payloads?: boolean): AsyncGenerator<Uint8Array> {
  const { body } = await request('/v1/audit/export', { query: { ...filter, payloads } }).catch(
    (cause: unknown) => {
      throw new InputError(`${messageOf(cause)}\nTo read this host's log instead, pass --config or --data.`, {
        cause,
      });
    },
  );
  try {
    if (body) yield* body;
  } catch (cause) {
    throw new InputError(`The server broke off the export: ${messageOf(cause)}.`, { cause });
  }
}

function findKeysFile(options: AuditOptions): string | null {
  const { keys, data } = options;
  if (keys !== undefined) return statSync(keys).isDirectory() ? join(keys, KEYRING_FILE) : keys;
  const local = join(keysFolderOf(options), KEYRING_FILE);
  // A data folder that was named must be there: a misspelt one must not leave the export to vouch for itself.
  return data !== undefined || existsSync(local) ? local : null;
}

async function* counting(entries: Source['entries'], progress: Progress): Source['entries'] {
  for await (const entry of entries) {
    progress.add(1);
    yield entry;
  }
}

/**
 * Opens the events to audit: a file, this host's log or a server's export. A server is never trusted to verify
 * itself, so its export is verified here like a file.
 */
export async function withSource<Result>(
  options: AuditOptions,
  progress: Progress,
  work: (source: Source, origin: Origin) => Promise<Result>,
): Promise<Result> {
  const { from, isRemote } = options;
  const filter = filterOf(options);
  const keysFile = findKeysFile(options);
  const trusted = (): Keyring | undefined => (keysFile === null ? undefined : readKeyring(keysFile));
  if (from === undefined && !isRemote) {
    return withLog(
      options,
      ({ reader, folder }) => {
        const source = sourceOfLog(reader, { filter, onProgress: progress.add });
        const keyring = (options.keys === undefined ? undefined : trusted()) ?? source.keyring;
        return work({ ...source, keyring }, { read: `the log of ${folder}`, keysFile });
      },
      'read',
    );
  }
  const source = await sourceOfExport(
    from === undefined ? bytesOfRemoteExport(filter) : bytesOfFile(from),
    trusted(),
  );
  const read = from === undefined ? "the server's export" : from === '-' ? 'standard input' : from;
  return work({ ...source, entries: counting(source.entries, progress) }, { read, keysFile });
}
