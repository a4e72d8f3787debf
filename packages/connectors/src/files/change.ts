import { lstat, rename, rm, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError, messageOf, sha256, type Json } from '@countersign/core';
import { codeOf, failed, unsent } from '../answers.ts';
import type { Answer, Finding } from '../connector.ts';
import type { Departure } from '../departure.ts';
import { readState, type FileState } from '../file-state.ts';
import { existingPart, locate, unlessAbsent, type Place } from '../paths.ts';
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

/** Those after which the same call may work later. */
const PASSING = new Set(['ENOSPC', 'EDQUOT', 'EBUSY', 'EAGAIN', 'EMFILE', 'ENFILE', 'ENOMEM']);

type Changing = Workspace & Pick<Departure, 'leave'>;

/** The files are not as the request says. */
export class Drift extends Error {
  constructor() {
    super('The file, or a symlink on its path, changed after it was checked.');
  }
}

/** A change that was begun and may be partly or wholly made. */
class Unfinished extends Error {}

/** What was acceptable when the request was made, and is refused now, has changed. */
function asDrift(error: unknown): never {
  throw error instanceof InputError ? new Drift() : error;
}

export async function recheckPlaces(request: FilesRequest, { root, shownRoot }: Workspace): Promise<void> {
  if (request.root !== shownRoot) throw new Drift();
  const places: Place[] = request.operation === 'move' ? [request, request.to] : [request];
  for (const { path, real_path } of places) {
    if ((await locate(root, path).catch(asDrift)).real_path !== real_path) throw new Drift();
  }
}

async function recheck(request: ChangeRequest, workspace: Workspace): Promise<FileState | undefined> {
  await recheckPlaces(request, workspace);
  const current = await readState(join(workspace.root, request.real_path), workspace.signal).catch(asDrift);
  if ((current?.sha256 ?? null) !== request.current_sha256) throw new Drift();
  workspace.signal.throwIfAborted();
  return current;
}

/** Makes the one call by which the change becomes visible. */
async function commit<Result>({ leave }: Changing, call: () => Promise<Result>): Promise<Result> {
  leave();
  try {
    return await call();
  } catch (error) {
    const code = codeOf(error) ?? '';
    if (code === 'EEXIST') throw new Drift();
    throw REFUSALS.has(code) ? error : new Unfinished(messageOf(error));
  }
}

async function write(request: WriteRequest, workspace: Changing): Promise<string[]> {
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

async function move(request: MoveRequest, workspace: Changing): Promise<string[]> {
  const from = join(workspace.root, request.real_path);
  const to = join(workspace.root, request.to.real_path);
  await recheck(request, workspace);
  const changed = await commit(workspace, () => linkWithFolders(from, to));
  try {
    await unlink(from);
  } catch (error) {
    throw new Unfinished(`The file has its new name, but still has the old one: ${messageOf(error)}`);
  }
  return [...changed, dirname(from)];
}

/** Makes the change, and returns the folders that it touched. */
async function perform(request: ChangeRequest, workspace: Changing): Promise<string[]> {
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
  if (error instanceof Drift) return { outcome: 'stale', message: error.message };
  if (error instanceof InputError) return failed('target_refused', error.message);
  const detail = messageOf(error);
  if (error instanceof Unfinished) {
    return { outcome: 'unknown', message: 'The file system failed while the change was being made.', detail };
  }
  const code = codeOf(error) ?? '';
  const message = `The file system did not carry out the request${code && ` (${code})`}.`;
  if (aborted || PASSING.has(code)) return { ...unsent(message), detail };
  const refusal = code === 'EACCES' || code === 'EPERM' ? 'target_unauthorized' : 'target_refused';
  return { ...failed(refusal, message), detail };
}

export async function applyChange(request: ChangeRequest, workspace: Changing): Promise<Answer> {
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
 * A write is proved by a new file with exactly the approved bytes, a move by the very same file under its
 * new name alone. Nothing proves who deleted a file, or that a change was not made and then undone.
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
