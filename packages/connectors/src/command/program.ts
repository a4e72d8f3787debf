import { constants } from 'node:fs';
import { access, realpath, stat } from 'node:fs/promises';
import { delimiter, resolve } from 'node:path';
import { LastingError } from '../answers.ts';
import { readState } from '../file-state.ts';

/** A file that changed this recently could change again without its time stamp moving. */
const SETTLED_AFTER_MS = 3000;

export type Program = { readonly path: string; readonly real_path: string; readonly sha256: string };

async function isExecutable(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}

/** Gives a function that finds the program as it is now. A large one is hashed again only once it changes. */
export function programFinder(
  name: string,
  folder: string,
  searchPath: string,
): (signal: AbortSignal) => Promise<Program> {
  const candidates = name.includes('/')
    ? [resolve(folder, name)]
    : searchPath.split(delimiter).map((directory) => resolve(folder, directory, name));
  let known: { stamp: string; sha256: string } | undefined;

  async function hashOf(file: string, signal: AbortSignal): Promise<string> {
    const { dev, ino, ctimeNs, ctimeMs } = await stat(file, { bigint: true });
    const stamp = [dev, ino, ctimeNs].join();
    if (known?.stamp === stamp) return known.sha256;
    const settled = Date.now() - Number(ctimeMs) > SETTLED_AFTER_MS;
    const state = await readState(file, signal);
    if (state === undefined) throw new Error(`The program ${file} has just been removed.`);
    known = settled ? { stamp, sha256: state.sha256 } : undefined;
    return state.sha256;
  }

  return async (signal) => {
    for (const path of candidates) {
      if (!(await isExecutable(path))) continue;
      const real = await realpath(path);
      return { path, real_path: real, sha256: await hashOf(real, signal) };
    }
    throw new LastingError(`There is no executable program at ${candidates.join(' or ')}.`);
  };
}
