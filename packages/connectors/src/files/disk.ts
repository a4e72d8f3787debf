import { randomUUID } from 'node:crypto';
import type { BigIntStats } from 'node:fs';
import { link, mkdir, open, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from '../answers.ts';

const PERMISSION_BITS = 0o777;

export const isDraftName = (name: string): boolean => /^\.countersign-[\da-f-]{36}\.tmp$/.test(name);

export const draftPathIn = (folder: string): string => join(folder, `.countersign-${randomUUID()}.tmp`);

/** Puts the bytes on disk under a new name, with the mode and owner of the file that they will replace. */
export async function writeDraft(
  path: string,
  bytes: Buffer,
  replaced: BigIntStats | undefined,
): Promise<void> {
  const file = await open(path, 'wx', replaced ? 0o600 : 0o666);
  try {
    await file.writeFile(bytes);
    if (replaced) {
      await file.chown(Number(replaced.uid), Number(replaced.gid)).catch((error: unknown) => {
        // Only a privileged account may give a file away.
        if (codeOf(error) !== 'EPERM') throw error;
      });
      await file.chmod(Number(replaced.mode) & PERMISSION_BITS);
    }
    await file.sync();
  } finally {
    await file.close();
  }
}

/** `folder` and its parents up to, but without, `ancestor`. */
const foldersUpTo = (folder: string, ancestor: string): string[] =>
  folder.length > ancestor.length ? [folder, ...foldersUpTo(dirname(folder), ancestor)] : [];

/** Gives a file a further name, or throws EEXIST. Returns the folders that changed. */
export async function linkWithFolders(file: string, name: string): Promise<string[]> {
  const folder = dirname(name);
  const firstMade = await mkdir(folder, { recursive: true });
  const lastKept = firstMade === undefined ? folder : dirname(firstMade);
  const made = foldersUpTo(folder, lastKept);
  try {
    await link(file, name);
  } catch (error) {
    for (const unused of made) await rmdir(unused).catch(() => undefined);
    throw error;
  }
  return [...made, lastKept];
}

export async function syncFolders(folders: readonly string[]): Promise<void> {
  for (const path of new Set(folders)) {
    const folder = await open(path);
    try {
      await folder.sync();
    } finally {
      await folder.close();
    }
  }
}
