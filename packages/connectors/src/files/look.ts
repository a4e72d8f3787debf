import { isUtf8 } from 'node:buffer';
import type { Dirent } from 'node:fs';
import { lstat, opendir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, weightOf, type Json } from '@countersign/core';
import { readState } from '../file-state.ts';
import { unlessAbsent } from '../paths.ts';
import { takeRoom, type ReplyRoom } from '../reply-room.ts';
import { isDraftName } from './disk.ts';
import type { ListRequest, ReadRequest, Workspace } from './request.ts';

const MAX_ENTRIES = 10_000;
/** Without its name. */
const WEIGHT_OF_ENTRY = weightOf({ name: '', type: 'file' });

function encode(content: Buffer, encoding: ReadRequest['encoding']): string | null {
  if (encoding === 'none') return null;
  if (encoding === 'base64') return content.toString('base64');
  if (!isUtf8(content)) throw new InputError('The file is not UTF-8 text. It can be read as base64.');
  return content.toString();
}

export async function readFile(
  { path, real_path, encoding }: ReadRequest,
  { root, maxSizeBytes, signal }: Workspace,
  room: ReplyRoom | undefined,
): Promise<Json> {
  const stats = encoding === 'none' ? undefined : await unlessAbsent(lstat(join(root, real_path)));
  if (stats && stats.size <= maxSizeBytes) await takeRoom({ room, signal }, stats.size);
  const state = await readState(
    join(root, real_path),
    signal,
    encoding === 'none' ? undefined : maxSizeBytes,
  );
  if (state === undefined) return null;
  const { sha256, sizeBytes, content } = state;
  return { path, real_path, sha256, size: sizeBytes, content: encode(content, encoding) };
}

function typeOf(entry: Dirent): string {
  if (entry.isFile()) return 'file';
  if (entry.isDirectory()) return 'folder';
  return entry.isSymbolicLink() ? 'symlink' : 'other';
}

type Entry = { readonly name: string; readonly type: string; readonly name_hex?: string };

/** A name that is not UTF-8 cannot be shown exactly, so its bytes go with it. */
function entryOf(entry: Dirent): Entry {
  const bytes = Buffer.from(entry.name, 'latin1');
  const [name, type] = [bytes.toString(), typeOf(entry)];
  return isUtf8(bytes) ? { name, type } : { name, type, name_hex: bytes.toString('hex') };
}

const sortKeyOf = ({ name, name_hex = '' }: Entry): string => `${name}\0${name_hex}`;

export async function listFolder(
  { path, real_path }: ListRequest,
  { root, signal }: Workspace,
  room: ReplyRoom | undefined,
): Promise<Json> {
  const folder = join(root, real_path);
  const stats = await unlessAbsent(lstat(folder));
  if (stats === undefined) return null;
  if (!stats.isDirectory()) throw new InputError('The path is not a folder.');
  const entries: Entry[] = [];
  for await (const entry of await opendir(folder, { encoding: 'latin1' })) {
    await takeRoom({ room, signal }, WEIGHT_OF_ENTRY + entry.name.length);
    if (!isDraftName(entry.name)) entries.push(entryOf(entry));
    if (entries.length > MAX_ENTRIES)
      throw new InputError(`The folder has more than ${MAX_ENTRIES} entries.`);
  }
  return {
    path,
    real_path,
    entries: entries.sort((left, right) => (sortKeyOf(left) < sortKeyOf(right) ? -1 : 1)),
  };
}
