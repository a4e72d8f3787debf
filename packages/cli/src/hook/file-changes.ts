import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { VersionOf } from './fields.ts';
import type { FileEdit } from './intent.ts';
import { holdsSecret, maskEdit } from './masked-edit.ts';
import { locate, placeOf, type Place, type Surroundings } from './paths.ts';
import { Refusal } from './refusal.ts';
import { secrecyOf, strictestOf, type Secrecy } from './secrecy.ts';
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

/** The hidden text from which an edit's `after` was made. */
interface Source {
  readonly text: string | null;
  readonly secrecy: Secrecy;
}

function masked(change: FileChange, { text: source, secrecy }: Source, versionOf: VersionOf): FileChange {
  const { path, part, before, after } = change;
  if (!before && !source && !holdsSecret(after)) return change;
  // Nobody needs to read a file to judge that it goes.
  const removed = () => maskEdit(before, null, 'secrets').before;
  const shown = after === null ? undefined : maskEdit(source, after, secrecy);
  const old = shown && source === before ? shown.before : removed();
  return {
    ...change,
    part: part === undefined ? MASKED : `${part}, ${MASKED}`,
    before: before && (shown ? old : shortened({ ...change, before: old }).before),
    after: after && (shown?.after ?? null),
    ...(after !== null && { after_version: versionOf(path, after) }),
  };
}

function openFile(spelling: string, cwd: string, surroundings: Surroundings) {
  const where = locate(spelling, cwd, surroundings);
  const secrecy = secrecyOf(resolve(cwd, spelling), where.path, surroundings);
  return { where, secrecy, ...readState(where.path, surroundings.versionOf) };
}

type OpenFile = ReturnType<typeof openFile>;

const asSource = ({ text, secrecy }: OpenFile): Source | undefined => secrecy && { text, secrecy };

function changeTo(file: OpenFile, after: string | null, versionOf: VersionOf, from?: Source): FileChange {
  const { where, version, text: before, opaque } = file;
  const change = { ...where, version, before, after, ...(opaque && { part: `in place of ${opaque}` }) };
  const secrecy = strictestOf(file.secrecy, from?.secrecy);
  return secrecy
    ? masked(change, { text: from ? from.text : before, secrecy }, versionOf)
    : shortened(change);
}

const isLink = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;

/** Removing a link leaves the file that it points to. */
function removalOf(spelling: string, cwd: string, surroundings: Surroundings): FileChange {
  if (!isLink(resolve(cwd, spelling)))
    return changeTo(openFile(spelling, cwd, surroundings), null, surroundings.versionOf);
  const path = join(locate(dirname(spelling), cwd, surroundings).path, basename(spelling));
  const [place, before] = [placeOf(path, surroundings), readlinkSync(path)];
  const version = surroundings.versionOf(path, before);
  return { path, place, version, part: 'a symbolic link', before, after: null };
}

/** A patch may rename a file by deleting it and adding another, which then holds its secrets. */
function deletedSecretsOf(
  edits: readonly FileEdit[],
  cwd: string,
  surroundings: Surroundings,
): Source | undefined {
  const text = edits
    .filter(
      ({ kind, path }) =>
        kind === 'delete' && statSync(resolve(cwd, path), { throwIfNoEntry: false })?.isFile(),
    )
    .map(({ path }) => openFile(path, cwd, surroundings))
    .flatMap((file) => (file.secrecy === 'secrets' && file.text ? [file.text] : []))
    .join('\n');
  return text ? { text, secrecy: 'secrets' } : undefined;
}

function changesOf(edit: FileEdit, cwd: string, surroundings: Surroundings, deleted?: Source): FileChange[] {
  if (edit.kind === 'delete') return [removalOf(edit.path, cwd, surroundings)];
  const { versionOf } = surroundings;
  const file = openFile(edit.path, cwd, surroundings);
  if (edit.kind === 'write') {
    const after = edit.fit?.(edit.content, file.text ?? '') ?? edit.content;
    return [changeTo(file, after, versionOf, file.secrecy && file.text === null ? deleted : undefined)];
  }
  if (file.opaque)
    throw new Refusal(`It holds ${file.opaque}, so the change cannot be shown. Make it with a command.`);
  if (edit.kind === 'part') {
    const change = { ...file.where, version: file.version, ...edit.show(file.text ?? '') };
    return [
      file.secrecy ? masked(change, { text: change.before, secrecy: file.secrecy }, versionOf) : change,
    ];
  }
  const after = edit.change(file.text);
  if (edit.moveTo === undefined) return [changeTo(file, after, versionOf)];
  return [
    removalOf(edit.path, cwd, surroundings),
    changeTo(openFile(edit.moveTo, cwd, surroundings), after, versionOf, asSource(file)),
  ];
}

/** Works out from the disk what the edits would leave. */
export function fileChangesOf(
  edits: readonly FileEdit[],
  cwd: string,
  surroundings: Surroundings,
): FileChange[] {
  const changes = new Map<string, FileChange>();
  const deleted = deletedSecretsOf(edits, cwd, surroundings);
  for (const edit of edits) {
    try {
      for (const change of changesOf(edit, cwd, surroundings, deleted)) {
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
