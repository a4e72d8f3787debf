import { lstat, rename, rm, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError, messageOf, sha256, type Json } from '@countersign/core';
import { codeOf, failed, notSent } from '../answers.ts';
import type { Answer, Finding } from '../connector.ts';
import type { SendGuard } from '../send-guard.ts';
import { readState, type FileState } from '../file-state.ts';
import { existingPart, locate, unlessAbsent, type RootedPath } from '../paths.ts';
import { draftPathIn, linkWithFolders, syncFolders, writeDraft } from './disk.ts';
import {
  bytesOf,
  identityOf,
  type ChangeRequest,
  type FilesRequest,
  type MoveRequest,
  type Workspace,
  type WriteRequest,
} from './request.ts';

/** Errors by which a file system declines a call. After any other, the call may have been carried out. */
const REFUSALS = new Set([
  'EACCES',
  'EPERM',
  'EROFS',
  'ENOSPC',
  'EDQUOT',
  'EXDEV',
  'ENOTSUP',
  'EMLINK',
  'EBUSY',
  'ENOENT',
  'ENOTDIR',
  'EISDIR',
  'ENAMETOOLONG',
]);

/** Errors after which the same call may work later. */
const TRANSIENT_ERRORS = new Set(['ENOSPC', 'EDQUOT', 'EBUSY', 'EAGAIN', 'EMFILE', 'ENFILE', 'ENOMEM']);

type GuardedWorkspace = Workspace & Pick<SendGuard, 'beginSending'>;

/** The files are not as the request says. */
class FileChangedError extends Error {
  constructor() {
    super('The file, or a symlink on its path, changed after it was checked.');
  }
}

/** A change that was begun and may be partly or wholly made. */
class UnfinishedChangeError extends Error {}

/** The path was acceptable when the request was prepared. If it is refused now, it has changed. */
function rethrowAsChanged(error: unknown): never {
  throw error instanceof InputError ? new FileChangedError() : error;
}

export async function recheckPlaces(request: FilesRequest, { root, shownRoot }: Workspace): Promise<void> {
  if (request.root !== shownRoot) throw new FileChangedError();
  const places: RootedPath[] = request.operation === 'move' ? [request, request.to] : [request];
  for (const { path, real_path } of places) {
    if ((await locate(root, path).catch(rethrowAsChanged)).real_path !== real_path)
      throw new FileChangedError();
  }
}

async function recheck(request: ChangeRequest, workspace: Workspace): Promise<FileState | undefined> {
  await recheckPlaces(request, workspace);
  const current = await readState(join(workspace.root, request.real_path), workspace.signal).catch(
    rethrowAsChanged,
  );
  if ((current?.sha256 ?? null) !== request.current_sha256) throw new FileChangedError();
  workspace.signal.throwIfAborted();
  return current;
}

/** Makes the one call by which the change becomes visible. */
async function commit<Value>({ beginSending }: GuardedWorkspace, call: () => Promise<Value>): Promise<Value> {
  beginSending();
  try {
    return await call();
  } catch (error) {
    const code = codeOf(error) ?? '';
    if (code === 'EEXIST') throw new FileChangedError();
    throw REFUSALS.has(code) ? error : new UnfinishedChangeError(messageOf(error));
  }
}

async function write(request: WriteRequest, workspace: GuardedWorkspace): Promise<string[]> {
  const file = join(workspace.root, request.real_path);
  const current = await recheck(request, workspace);
  // Missing folders are made at the last moment, so that a write that is refused leaves none behind.
  const draft = draftPathIn(await existingPart(dirname(file)));
  try {
    await writeDraft(draft, bytesOf(request), current?.stats);
    await recheck(request, workspace);
    if (current === undefined) return await commit(workspace, () => linkWithFolders(draft, file));
    await commit(workspace, () => rename(draft, file));
    return [dirname(file)];
  } finally {
    await rm(draft, { force: true }).catch(() => undefined);
  }
}

async function move(request: MoveRequest, workspace: GuardedWorkspace): Promise<string[]> {
  const from = join(workspace.root, request.real_path);
  const to = join(workspace.root, request.to.real_path);
  await recheck(request, workspace);
  const changed = await commit(workspace, () => linkWithFolders(from, to));
  try {
    await unlink(from);
  } catch (error) {
    throw new UnfinishedChangeError(
      `The file has its new name, but still has the old one: ${messageOf(error)}`,
    );
  }
  return [...changed, dirname(from)];
}

/** Makes the change, and returns the folders that it touched. */
async function perform(request: ChangeRequest, workspace: GuardedWorkspace): Promise<string[]> {
  if (request.operation === 'write') return write(request, workspace);
  if (request.operation === 'move') return move(request, workspace);
  const file = join(workspace.root, request.real_path);
  await recheck(request, workspace);
  await commit(workspace, () => unlink(file));
  return [dirname(file)];
}

function resultOf(request: ChangeRequest): Json {
  const { path, real_path } = request.operation === 'move' ? request.to : request;
  if (request.operation !== 'write') return { path, real_path, sha256: request.current_sha256 };
  const bytes = bytesOf(request);
  return { path, real_path, sha256: sha256(bytes), size: bytes.length };
}

export function answerToError(error: unknown, { aborted }: AbortSignal): Answer {
  if (error instanceof FileChangedError) return { outcome: 'stale', message: error.message };
  if (error instanceof InputError) return failed('target_refused', error.message);
  const detail = messageOf(error);
  if (error instanceof UnfinishedChangeError) {
    return { outcome: 'unknown', message: 'The file system failed while the change was being made.', detail };
  }
  const code = codeOf(error) ?? '';
  const message = `The file system did not carry out the request${code && ` (${code})`}.`;
  if (aborted || TRANSIENT_ERRORS.has(code)) return { ...notSent(message), detail };
  const refusal = code === 'EACCES' || code === 'EPERM' ? 'target_unauthorized' : 'target_refused';
  return { ...failed(refusal, message), detail };
}

export async function applyChange(request: ChangeRequest, workspace: GuardedWorkspace): Promise<Answer> {
  const changedFolders = await perform(request, workspace);
  const done = { outcome: 'done', result: resultOf(request) } as const;
  try {
    await syncFolders(changedFolders);
    return done;
  } catch {
    return { ...done, warnings: ['The change was made, but could not be flushed to disk.'] };
  }
}

/**
 * Looks for proof that a change was made. For a write, that is a new file with exactly the approved bytes. For a
 * move, it is the same inode under the new name only. Nothing proves who deleted a file. Nor can a change be ruled
 * out, since it may have been made and then undone.
 */
export async function confirmChange(
  request: ChangeRequest,
  identityBefore: Json | undefined,
  workspace: Workspace,
): Promise<Finding> {
  const { root, signal } = workspace;
  await recheckPlaces(request, workspace);
  const file = join(root, request.real_path);
  let proved = false;
  if (request.operation === 'write') {
    const now = await readState(file, signal);
    proved = now?.sha256 === sha256(bytesOf(request)) && identityOf(now) !== identityBefore;
  } else if (request.operation === 'move' && !(await unlessAbsent(lstat(file)))) {
    const now = await readState(join(root, request.to.real_path), signal);
    proved = now?.sha256 === request.current_sha256 && identityOf(now) === identityBefore;
  }
  return proved ? { outcome: 'done', result: resultOf(request) } : { outcome: 'unknown' };
}
