// An edit of a hidden file as it may be recorded. What the file holds already is given by line number, whatever it
// looks like. What the agent adds is shown, since that is what the reviewer must judge.
import { Refusal } from './refusal.ts';
import { nameIn, secretsIn } from './secret-shapes.ts';

/** So many characters in a row from the old text are taken for a copy of it. */
const COPY_LENGTH = 6;
const MAX_COMPARED_CHARACTERS = 1024 * 1024;
const WORD = /[\p{L}\p{N}]+/gu;
const NEW_SECRET = '[new secret]';

/** For each new line, the index of the old line that it repeats, if any. */
type Origins = readonly (number | undefined)[];

const linesOf = (text: string | null) => (text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : []);

const valueIn = (line: string) => line.slice(nameIn(line).length).trim();

const unquoted = (value: string) => value.replace(/^["']|["']?,?$/g, '');

function originsOf(old: readonly string[], next: readonly string[]): Origins {
  const shorter = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === next[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const places = new Map(old.map((line, index) => [line, index]));
  let last = head - 1;
  return next.map((line, index) => {
    if (index < head) return index;
    if (index >= next.length - tail) return index + old.length - next.length;
    const origin = old[last + 1] === line ? last + 1 : line.trim() ? places.get(line) : undefined;
    last = origin ?? last;
    return origin;
  });
}

/** Pieces of the old text that an added line must not give away, each with the index of its line. */
function piecesOf(old: readonly string[], kept: ReadonlySet<number | undefined>) {
  const stretches = new Map<string, number>();
  const words = new Map<string, number>();
  const values = new Map<string, number>();
  let room = MAX_COMPARED_CHARACTERS;
  for (const [index, line] of old.entries()) {
    const value = valueIn(line);
    if (value.length >= COPY_LENGTH) values.set(unquoted(value), index);
    // A changed line comes back as an added one, with all of it that the edit did not touch.
    const guarded = kept.has(index) ? secretsIn(line).map((span) => line.slice(...span)) : [value];
    for (const text of guarded) {
      room -= text.length;
      if (room < 0)
        throw new Refusal('It changes too much of a hidden file to review. Make it in smaller steps.');
      for (let at = 0; at + COPY_LENGTH <= text.length; at++)
        stretches.set(text.slice(at, at + COPY_LENGTH), index);
      for (const [word] of text.matchAll(WORD)) words.set(word, index);
    }
  }
  return { stretches, words, values };
}

function showAdded(line: string, { stretches, words, values }: ReturnType<typeof piecesOf>): string {
  const masks = new Array<string | undefined>(line.length).fill(undefined);
  const maskCopy = (origin: number | undefined, from: number, length: number) =>
    origin !== undefined && masks.fill(`[from line ${origin + 1}]`, from, from + length);
  for (const { 0: word, index } of line.matchAll(WORD)) maskCopy(words.get(word), index, word.length);
  for (let at = 0; at + COPY_LENGTH <= line.length; at++)
    maskCopy(stretches.get(line.slice(at, at + COPY_LENGTH)), at, COPY_LENGTH);
  const value = unquoted(valueIn(line));
  maskCopy(values.get(value), line.lastIndexOf(value), value.length);
  for (const span of secretsIn(line))
    if (masks.slice(...span).includes(undefined)) masks.fill(NEW_SECRET, ...span);
  return masks
    .map((mask, at) => (mask === undefined ? line[at] : mask === masks[at - 1] ? '' : mask))
    .join('');
}

/** `rows` are lines to show, or the indexes of old lines. Both sides break their runs at `cuts`, so that they line up. */
function render(rows: readonly (string | number)[], cuts: ReadonlySet<number>): string {
  let [text, first] = ['', -1];
  for (const [at, row] of rows.entries()) {
    if (typeof row === 'string') {
      text += `${row}\n`;
      continue;
    }
    if (first < 0) first = row;
    if (rows[at + 1] === row + 1 && !cuts.has(row + 1)) continue;
    text += first === row ? `[line ${row + 1}]\n` : `[lines ${first + 1} to ${row + 1}]\n`;
    first = -1;
  }
  return text;
}

export function maskEdit(before: string | null, after: string | null): { before: string; after: string } {
  const [old, next] = [linesOf(before), linesOf(after)];
  const origins = originsOf(old, next);
  const kept = new Set(origins);
  const pieces = piecesOf(kept.has(undefined) ? old : [], kept);
  const cuts = new Set<number>();
  for (const [at, origin] of origins.entries()) {
    if (origin === undefined) continue;
    if (origins[at - 1] !== origin - 1) cuts.add(origin);
    if (origins[at + 1] !== origin + 1) cuts.add(origin + 1);
  }
  const showRemoved = (line: string, index: number) =>
    valueIn(line) === '' ? line : `${nameIn(line)}[from line ${index + 1}]`;
  return {
    before: render(
      old.map((line, index) => (kept.has(index) ? index : showRemoved(line, index))),
      cuts,
    ),
    after: render(
      next.map((line, at) => origins[at] ?? showAdded(line, pieces)),
      cuts,
    ),
  };
}

export const holdsSecret = (text: string | null): boolean =>
  linesOf(text).some((line) => secretsIn(line).length > 0);
