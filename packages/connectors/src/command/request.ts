import { join } from 'node:path';
import { InputError } from '@countersign/core';
import type { RenderedPart } from '@countersign/expressions';
import { readState } from '../file-state.ts';
import { canonicalPath, locate, type RootedPath } from '../paths.ts';
import type { Program } from './program.ts';

type BoundFile = RootedPath & { readonly sha256: string | null };

export type CommandRequest = {
  readonly program: Program;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly stdin?: string;
  readonly files?: readonly BoundFile[];
  readonly output?: 'text' | 'json';
  readonly one_page?: boolean;
  readonly absent_exit_codes?: readonly number[];
  readonly result_exit_codes?: 'any' | readonly number[];
  readonly no_effect_exit_codes?: readonly number[];
};

export function namedFile(parts: readonly RenderedPart[]): string {
  const path = canonicalPath(parts);
  // The program gets the name as written, and after a symlink ".." leads elsewhere than the canonical path.
  const names = parts
    .map((part) => part.text)
    .join('')
    .split('/');
  if (names.includes('..')) throw new InputError('The path holds "..". Give it directly.');
  return path;
}

export async function bindFiles(
  cwd: string,
  paths: readonly string[],
  signal: AbortSignal,
): Promise<BoundFile[]> {
  const files: BoundFile[] = [];
  for (const path of paths) {
    const place = await locate(cwd, path);
    const state = await readState(join(cwd, place.real_path), signal);
    files.push({ ...place, sha256: state?.sha256 ?? null });
  }
  return files;
}
