import { isUtf8 } from 'node:buffer';
import { lstat, realpath } from 'node:fs/promises';
import { dirname, isAbsolute, join, posix, relative, sep, win32 } from 'node:path';
import { InputError } from '@countersign/core';
import type { RenderedPart } from '@countersign/expressions';
import { codeOf } from './answers.ts';

const MAX_PATH_BYTES = 1024;

/** A path inside a root, and where it leads once symlinks are followed. Both start at the root. */
export type RootedPath = { readonly path: string; readonly real_path: string };

/** Half of a surrogate pair is written as U+FFFD, so what was written would not be what was shown. */
export const isWellFormed = (text: string): boolean => !/\p{Surrogate}/u.test(text);

const leavesRoot = (path: string): boolean => path === '..' || path.startsWith('../');

/** One expression alone is a whole path. Inside a longer path, an expression is a single name. */
export function canonicalPath(parts: readonly RenderedPart[]): string {
  const names = parts.length > 1 ? parts.filter((part) => part.fromExpression) : [];
  if (names.some(({ text }) => /^\.{0,2}$|[/\\]/.test(text))) {
    throw new InputError(
      'A value in the path must be a single name: not empty, "." or "..", and without slashes.',
    );
  }
  const text = parts.map((part) => part.text).join('');
  if (text === '') throw new InputError('The path is empty.');
  if (Buffer.byteLength(text) > MAX_PATH_BYTES) {
    throw new InputError(`The path is longer than ${MAX_PATH_BYTES} bytes.`);
  }
  if (win32.isAbsolute(text)) throw new InputError('The path is absolute. Give one that starts at the root.');
  if (/[\0\\]/.test(text) || !isWellFormed(text)) {
    throw new InputError('The path holds a backslash, a NUL or broken Unicode. Separate names with "/".');
  }
  const path = posix.normalize(text).replace(/\/$/, '');
  if (leavesRoot(path)) throw new InputError('The path leads outside the root.');
  return path;
}

export async function unlessAbsent<Value>(work: Promise<Value>): Promise<Value | undefined> {
  try {
    return await work;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** The longest start of an absolute path that exists, if only as a dangling symlink. */
export async function existingPart(path: string): Promise<string> {
  return (await unlessAbsent(lstat(path))) ? path : existingPart(dirname(path));
}

/** Follows a canonical path from a real root, name by name, so that nothing outside the root is probed. */
export async function locate(root: string, path: string): Promise<RootedPath> {
  const names = path.split('/');
  let reached = root;
  try {
    for (let name = names.shift(); name !== undefined; name = names.shift()) {
      reached = join(reached, name);
      if (!(await unlessAbsent(lstat(reached)))) break;
      const bytes = await unlessAbsent(realpath(reached, 'buffer'));
      if (bytes && !isUtf8(bytes))
        throw new InputError('The path has a symlink to a name that is not UTF-8.');
      const real = bytes?.toString();
      if (real === undefined || isOutside(root, real)) {
        throw new InputError('The path has a symlink that leads outside the root, or nowhere.');
      }
      reached = real;
    }
  } catch (error) {
    const message = UNFOLLOWABLE[codeOf(error) ?? ''];
    throw message === undefined ? error : new InputError(message);
  }
  return { path, real_path: fromRoot(root, join(reached, ...names)) };
}

const UNFOLLOWABLE: Readonly<Record<string, string>> = {
  ELOOP: 'The path has symlinks that form a loop.',
  ENAMETOOLONG: 'A name in the path is too long.',
  ENOTDIR: 'The path uses a file as a folder.',
};

const fromRoot = (root: string, real: string): string => relative(root, real).split(sep).join('/') || '.';

function isOutside(root: string, real: string): boolean {
  const path = fromRoot(root, real);
  return leavesRoot(path) || isAbsolute(path);
}

export const aliasesOf = (places: readonly RootedPath[]): { name: string; real: string }[] =>
  places
    .filter((place) => place.path !== place.real_path)
    .map((place) => ({ name: place.path, real: place.real_path }));
