import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '@countersign/core';
import type { Renderer } from '@countersign/expressions';
import type { Prepared } from '../connector.ts';
import { readState, type FileState } from '../file-state.ts';
import { aliasesOf, canonicalPath, isWellFormed, locate, unlessAbsent, type RootedPath } from '../paths.ts';
import { isDraftName } from './disk.ts';
import type { FilesStep } from './schema.ts';

type FileInRoot = RootedPath & { readonly root: string };
/** `current_sha256` is null where there is no file yet. */
type ChangedFile = FileInRoot & { readonly current_sha256: string | null };

export type ReadRequest = FileInRoot & {
  readonly operation: 'read';
  readonly encoding: 'text' | 'base64' | 'none';
};
export type ListRequest = FileInRoot & { readonly operation: 'list' };
export type WriteRequest = ChangedFile & {
  readonly operation: 'write';
  readonly encoding: 'text' | 'base64';
  readonly content: string;
};
type DeleteRequest = ChangedFile & { readonly operation: 'delete' };
export type MoveRequest = ChangedFile & { readonly operation: 'move'; readonly to: RootedPath };
export type ChangeRequest = WriteRequest | DeleteRequest | MoveRequest;
export type FilesRequest = ReadRequest | ListRequest | ChangeRequest;

export interface Workspace {
  /** The real path of the root. */
  readonly root: string;
  /** The root as a request shows it. */
  readonly shownRoot: string;
  readonly maxSizeBytes: number;
  readonly signal: AbortSignal;
}

export const bytesOf = ({ content, encoding }: Pick<WriteRequest, 'content' | 'encoding'>): Buffer =>
  Buffer.from(content, encoding === 'text' ? 'utf8' : 'base64');

/** Follows a file through a move and changes when it is replaced, which lets `confirm` recognise our work. */
export const identityOf = (state: FileState | undefined): string | null =>
  state ? String(state.stats.ino) : null;

function renderContent(step: FilesStep, render: Renderer, maxSizeBytes: number) {
  const encoding = step.encoding === 'base64' ? 'base64' : 'text';
  const content = render.text(step.content ?? '');
  const bytes = bytesOf({ content, encoding });
  if (bytes.length > maxSizeBytes) throw new InputError(`The content is larger than ${maxSizeBytes} bytes.`);
  if (encoding === 'base64' && bytes.toString('base64') !== content) {
    throw new InputError('The content is not base64, with padding and on one line.');
  }
  if (!isWellFormed(content)) throw new InputError('The content is not valid Unicode text.');
  return { encoding, content } as const;
}

/** Refuses a symlink, because a reviewer could not tell whether the link or the file behind it would be removed. */
async function requireOwnName(root: string, { path }: RootedPath): Promise<void> {
  if ((await lstat(join(root, path))).isSymbolicLink()) {
    throw new InputError('The path is a symlink. Only regular files are moved or deleted.');
  }
}

export async function prepareFiles(
  step: FilesStep,
  render: Renderer,
  { root, shownRoot, maxSizeBytes, signal }: Workspace,
): Promise<Prepared<FilesRequest>> {
  const find = (template = ''): Promise<RootedPath> => {
    const path = canonicalPath(render.parts(template));
    // Listings leave such names out, so a file could hide under one.
    if (path.split('/').some(isDraftName)) throw new InputError('That name is kept for unfinished writes.');
    return locate(root, path);
  };
  const place = {
    root: shownRoot,
    ...(await find(step.read ?? step.list ?? step.write ?? step.delete ?? step.move)),
  };
  const aliases = aliasesOf([place]);
  if (step.list !== undefined) return { request: { operation: 'list', ...place }, aliases };
  if (step.read !== undefined) {
    return { request: { operation: 'read', ...place, encoding: step.encoding ?? 'text' }, aliases };
  }

  const current = await readState(join(root, place.real_path), signal);
  const changing = { ...place, current_sha256: current?.sha256 ?? null };
  const precondition = identityOf(current);
  if (step.write !== undefined) {
    const request = {
      operation: 'write',
      ...changing,
      ...renderContent(step, render, maxSizeBytes),
    } as const;
    // A file system can refuse a name that exists, but it cannot compare content as it replaces.
    return { request, aliases, precondition, conditional: current === undefined };
  }

  if (current === undefined) throw new InputError('There is no file at the path.');
  await requireOwnName(root, place);
  if (step.delete !== undefined) return { request: { operation: 'delete', ...changing }, aliases };

  const to = await find(step.to);
  if (await unlessAbsent(lstat(join(root, to.real_path)))) {
    throw new InputError('Something is already at the destination, and a move never overwrites.');
  }
  return { request: { operation: 'move', ...changing, to }, aliases: aliasesOf([place, to]), precondition };
}
