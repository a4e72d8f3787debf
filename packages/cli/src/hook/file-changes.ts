import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { VersionOf } from './fields.ts';
import type { FileEdit } from './intent.ts';
import { holdsSecret, maskEdit } from './masked-edit.ts';
import { mayHoldSecrets, locate, placeOf, type Place, type Surroundings } from './paths.ts';
import { Refusal } from './refusal.ts';
import { excerptOf } from './text-edits.ts';

/** What the reviewer sees of one file. A side is null where there is no file. */
export interface FileChange {
  readonly path: string;
  readonly place: Place;
  /** Of the whole file as it is now, so that any change to it makes the proposal stale. */
  readonly version: string | null;
  /** Says what the two sides hold, unless that is the whole text. */
  readonly part?: string;
  readonly before: string | null;
  readonly after: string | null;
  /** Is there if `after` is masked, and binds the approval to the text that it stands for. */
  readonly after_version?: string;
}

/** The `part` of a hidden file whose sides stand for its whole text. */
export const MASKED = 'masked';

const MAX_READ_BYTES = 32 * 1024 * 1024;
/** Each edit is kept in the log, so of a longer file only the changed stretch is sent. */
const MAX_WHOLE_CHARACTERS = 64 * 1024;

/** Differs after any write, even one that leaves the same content. */
export function stampOf(path: string): string {
  const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.ino}:${stats.size}:${stats.ctimeNs}` : 'absent';
}

/** `opaque` describes content that cannot be shown as text. */
function readState(
  path: string,
  versionOf: VersionOf,
): { version: string | null; text: string | null; opaque?: string } {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return { version: null, text: null };
  if (!stats.isFile()) throw new Refusal('It is not an ordinary file.');
  if (stats.size > MAX_READ_BYTES) return { version: stampOf(path), text: '', opaque: `${stats.size} bytes` };
  const bytes = readFileSync(path);
  const version = versionOf(path, bytes);
  if (isUtf8(bytes) && !bytes.includes(0)) return { version, text: bytes.toString() };
  return { version, text: '', opaque: `${bytes.length} bytes that are not UTF-8 text` };
}

export function versionAt(path: string, versionOf: VersionOf): string | null {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) return versionOf(path, readlinkSync(path));
  return stats && !stats.isFile() ? stampOf(path) : readState(path, versionOf).version;
}

/** Cuts the sides of a long file down to the changed stretch. */
function shortened(change: FileChange): FileChange {
  const { before, after } = change;
  if (before === null || before.length <= MAX_WHOLE_CHARACTERS) return change;
  if (after !== null) return { ...change, ...excerptOf(before, after) };
  const beginning = Buffer.from(before.slice(0, MAX_WHOLE_CHARACTERS)).toString();
  return { ...change, part: `the first of ${before.length} characters`, before: beginning };
}

/** `source` is the hidden text from which `after` was made. */
function masked(change: FileChange, versionOf: VersionOf, source = change.before): FileChange {
  const { path, part, before, after } = change;
  if (!before && !source && !holdsSecret(after)) return change;
  const shown = maskEdit(source, after);
  const old = source === before ? shown.before : maskEdit(before, null).before;
  return {
    ...change,
    part: part === undefined ? MASKED : `${part}, ${MASKED}`,
    before: before && (after === null ? shortened({ ...change, before: old }).before : old),
    after: after && shown.after,
    ...(after !== null && { after_version: versionOf(path, after) }),
  };
}

function changeTo(
  where: { path: string; place: Place },
  after: string | null,
  surroundings: Surroundings,
  { version, text: before, opaque } = readState(where.path, surroundings.versionOf),
  hiddenSource?: string | null,
): FileChange {
  const change = { ...where, version, before, after, ...(opaque && { part: `in place of ${opaque}` }) };
  const isHidden = hiddenSource !== undefined || mayHoldSecrets(where.path, surroundings);
  return isHidden ? masked(change, surroundings.versionOf, hiddenSource) : shortened(change);
}

/** Removing a link leaves the file that it points to. */
function removalOf(spelling: string, cwd: string, surroundings: Surroundings): FileChange {
  const path = join(locate(dirname(spelling), cwd, surroundings).path, basename(spelling));
  if (!lstatSync(resolve(cwd, spelling), { throwIfNoEntry: false })?.isSymbolicLink())
    return changeTo(locate(spelling, cwd, surroundings), null, surroundings);
  const [place, before] = [placeOf(path, surroundings), readlinkSync(path)];
  const version = surroundings.versionOf(path, before);
  return { path, place, version, part: 'a symbolic link', before, after: null };
}

function changesOf(edit: FileEdit, cwd: string, surroundings: Surroundings): FileChange[] {
  if (edit.kind === 'delete') return [removalOf(edit.path, cwd, surroundings)];
  const { versionOf } = surroundings;
  const where = locate(edit.path, cwd, surroundings);
  const state = readState(where.path, versionOf);
  if (edit.kind === 'write')
    return [changeTo(where, edit.fit?.(edit.content, state.text ?? '') ?? edit.content, surroundings, state)];
  if (state.opaque)
    throw new Refusal(`It holds ${state.opaque}, so the change cannot be shown. Make it with a command.`);
  const isHidden = mayHoldSecrets(where.path, surroundings);
  if (edit.kind === 'part') {
    const change = { ...where, version: state.version, ...edit.show(state.text ?? '') };
    return [isHidden ? masked(change, versionOf) : change];
  }
  const after = edit.change(state.text);
  if (edit.moveTo === undefined) return [changeTo(where, after, surroundings, state)];
  const destination = locate(edit.moveTo, cwd, surroundings);
  return [
    removalOf(edit.path, cwd, surroundings),
    changeTo(destination, after, surroundings, undefined, isHidden ? state.text : undefined),
  ];
}

/** Works out from the disk what the edits would leave. */
export function fileChangesOf(
  edits: readonly FileEdit[],
  cwd: string,
  surroundings: Surroundings,
): FileChange[] {
  const changes = new Map<string, FileChange>();
  for (const edit of edits) {
    try {
      for (const change of changesOf(edit, cwd, surroundings)) {
        const earlier = changes.get(change.path);
        // Deleting a file and adding it again is how a patch rewrites it.
        if (earlier && (earlier.after !== null || edit.kind !== 'write'))
          throw new Refusal('It is changed twice. Put all its changes in one place.');
        changes.set(change.path, change);
      }
    } catch (error) {
      throw error instanceof Refusal ? new Refusal(`${edit.path}: ${error.message}`) : error;
    }
  }
  return [...changes.values()];
}
