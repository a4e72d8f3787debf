import type { FileEdit } from './intent.ts';
import { Refusal } from './refusal.ts';

interface Hunk {
  /** A line, such as a function's heading, after which to look. */
  readonly after?: string;
  readonly old: string[];
  readonly next: string[];
  isAtEnd?: boolean;
}

const FILE_HEADING = /^\*\*\* (Add|Update|Delete) File: (.+)$/s;
const MOVE = '*** Move to: ';

const unreadable = (line: string) =>
  new Refusal(`The patch cannot be read at ${JSON.stringify(line.slice(0, 80))}.`);

function hunksOf(lines: readonly string[]): Hunk[] {
  const hunks: Hunk[] = [];
  for (const line of lines) {
    if (line === '@@' || line.startsWith('@@ ')) {
      hunks.push({ after: line.slice(3) || undefined, old: [], next: [] });
      continue;
    }
    if (line === '' && (hunks.at(-1)?.isAtEnd ?? hunks.length === 0)) continue;
    if (hunks.length === 0) hunks.push({ old: [], next: [] });
    const [hunk, sign] = [hunks.at(-1) as Hunk, line[0] ?? ' '];
    if (line === '*** End of File') hunk.isAtEnd = true;
    else if (!' +-'.includes(sign) || hunk.isAtEnd) throw unreadable(line);
    else {
      if (sign !== '+') hunk.old.push(line.slice(1));
      if (sign !== '-') hunk.next.push(line.slice(1));
    }
  }
  return hunks;
}

/** Codex looks for the exact lines first, and then overlooks more and more white space. */
const COMPARISONS = [(line: string) => line, (line: string) => line.trimEnd(), (line: string) => line.trim()];

function find(lines: readonly string[], wanted: readonly string[], from: number, isAtEnd = false): number {
  const last = lines.length - wanted.length;
  for (const plain of COMPARISONS)
    for (let at = isAtEnd ? Math.max(last, from) : from; at <= last; at++)
      if (wanted.every((line, index) => plain(line) === plain(lines[at + index] ?? ''))) return at;
  return -1;
}

function applyHunks(before: string | null, hunks: readonly Hunk[]): string {
  if (before === null) throw new Refusal('There is no such file.');
  const saved = before.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const lines = saved.map((line) => line.replace(/\r?\n$/, ''));
  const notFound = (line = '') =>
    new Refusal(
      `The lines from ${JSON.stringify(line)} are not in the file. Read the file again, and copy them.`,
    );
  const [pieces, appended]: [string[][], string[][]] = [[], []];
  let [copied, from] = [0, 0];
  for (const { after, isAtEnd, ...hunk } of hunks) {
    if (after !== undefined) from = find(lines, [after], from) + 1;
    if (after !== undefined && from === 0) throw notFound(after);
    let { old, next } = hunk;
    if (old.length === 0) {
      appended.push(next);
      continue;
    }
    // A last empty line may stand for the file's final line ending.
    if (old.at(-1) === '' && find(lines, old, from, isAtEnd) < 0)
      [old, next] = [old.slice(0, -1), next.at(-1) === '' ? next.slice(0, -1) : next];
    const at = find(lines, old, from, isAtEnd);
    if (at < 0) throw notFound(old[0]);
    pieces.push(saved.slice(copied, at), next);
    copied = from = at + old.length;
  }
  // Untouched lines keep their endings, and the others get that of the first line.
  const ending = saved[0]?.endsWith('\r\n') ? '\r\n' : '\n';
  const result = [...pieces, saved.slice(copied), ...appended].flat();
  if (result.at(-1) === '') result.pop();
  return result.map((line) => (line.endsWith('\n') ? line : line + ending)).join('');
}

function editOf([heading = '', ...lines]: readonly string[]): FileEdit {
  const [, verb, path = ''] = FILE_HEADING.exec(heading.trim()) ?? [];
  if (verb === 'Update') {
    const moveTo = lines[0]?.startsWith(MOVE) ? lines.shift()?.slice(MOVE.length).trimEnd() : undefined;
    const hunks = hunksOf(lines);
    return { kind: 'change', path, moveTo, change: (before) => applyHunks(before, hunks) };
  }
  const stray = verb ? lines.find((line) => verb === 'Delete' || !line.startsWith('+')) : heading;
  if (stray !== undefined) throw unreadable(stray);
  if (verb === 'Delete') return { kind: 'delete', path };
  return { kind: 'write', path, content: lines.map((line) => `${line.slice(1)}\n`).join('') };
}

/** Reads the text of Codex's apply_patch. Whatever is not understood is refused, so that no change goes unshown. */
export function editsOfPatch(patch: string): FileEdit[] {
  const lines = patch.trim().split(/\r?\n/);
  if (lines.shift()?.trim() !== '*** Begin Patch' || lines.pop()?.trim() !== '*** End Patch')
    throw new Refusal('A patch must begin with "*** Begin Patch" and end with "*** End Patch".');
  const files: string[][] = [];
  for (const line of lines) {
    // It could be a line of context, or a heading that Codex trims.
    if (/^\s+\*\*\* (\w+ File|Move to):/.test(line)) throw unreadable(line);
    if (FILE_HEADING.test(line) || files.length === 0) files.push([]);
    files.at(-1)?.push(line);
  }
  if (files.length === 0) throw new Refusal('The patch changes no file.');
  return files.map(editOf);
}
