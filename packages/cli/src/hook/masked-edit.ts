// An edit of a hidden file as it may be recorded. Lines that stay are given by number, whatever they look like. Of the
// others, as much is shown as can be, since that is what the reviewer must judge.
import { originsOf, withoutMoves } from './line-origins.ts';
import { Refusal } from './refusal.ts';
import type { Secrecy } from './secrecy.ts';
import { isSwitch, nameIn, secretsIn, type Span } from './secret-shapes.ts';

/** So many characters in a row from the old text are taken for a copy of it. */
const COPY_LENGTH = 6;
const MAX_COMPARED_CHARACTERS = 1024 * 1024;
const WORD = /[\p{L}\p{N}]+/gu;
/** Such as `"allow": [` or `[user]`. It tells where a change lies, and holds no value. */
const OUTLINE = /^[[\]{},]*$|^\[[\w. "-]+\]$/;

interface Line {
  readonly text: string;
  /** What must not be shown of it. */
  readonly secrets: readonly Span[];
}

function linesOf(text: string | null): Line[] {
  const texts = text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : [];
  return secretsIn(texts).map((secrets, at) => ({ text: texts[at] as string, secrets }));
}

const valueIn = (text: string) => text.slice(nameIn(text).length).trim();

const unquoted = (value: string) => value.replace(/^["']|["']?,?$/g, '');

const withValueSecret = ({ text }: Line): Line => ({
  text,
  secrets: isSwitch(valueIn(text)) ? [] : [[nameIn(text).length, text.length]],
});

/** Pieces of the old text that an added line must not give away, each with the index of its line. */
function piecesOf(old: readonly Line[], secrecy: Secrecy) {
  const stretches = new Map<string, number>();
  const words = new Map<string, number>();
  const values = new Map<string, number>();
  let room = MAX_COMPARED_CHARACTERS;
  for (const [index, { text, secrets }] of old.entries()) {
    const value = valueIn(text);
    if (secrecy === 'secrets' && value.length >= COPY_LENGTH && !isSwitch(value))
      values.set(unquoted(value), index);
    for (const secret of secrets.map((span) => text.slice(...span))) {
      room -= secret.length;
      if (room < 0)
        throw new Refusal('It changes too much of a hidden file to review. Make it in smaller steps.');
      for (let at = 0; at + COPY_LENGTH <= secret.length; at++)
        stretches.set(secret.slice(at, at + COPY_LENGTH), index);
      for (const [word] of secret.matchAll(WORD)) words.set(word, index);
    }
  }
  return { stretches, words, values };
}

/** `masks` has what stands for each character that is not shown. Copies come with it, and secrets are added. */
function show(
  { text, secrets }: Line,
  mark: string,
  masks = new Array<string | undefined>(text.length),
): string {
  for (const span of secrets) if (masks.slice(...span).includes(undefined)) masks.fill(mark, ...span);
  return Array.from(masks, (mask, at) =>
    mask === undefined ? text[at] : mask === masks[at - 1] ? '' : mask,
  ).join('');
}

function showAdded(line: Line, { stretches, words, values }: ReturnType<typeof piecesOf>): string {
  const { text } = line;
  const masks = new Array<string | undefined>(text.length);
  const maskCopy = (origin: number | undefined, from: number, length: number) =>
    origin !== undefined && masks.fill(`[from line ${origin + 1}]`, from, from + length);
  const value = unquoted(valueIn(text));
  for (const { 0: word, index } of text.matchAll(WORD)) maskCopy(words.get(word), index, word.length);
  for (let at = 0; at + COPY_LENGTH <= text.length; at++)
    maskCopy(stretches.get(text.slice(at, at + COPY_LENGTH)), at, COPY_LENGTH);
  maskCopy(values.get(value), text.lastIndexOf(value), value.length);
  return show(line, '[new secret]', masks);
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

export function maskEdit(
  before: string | null,
  after: string | null,
  secrecy: Secrecy,
): { before: string; after: string } {
  const [read, next] = [linesOf(before), linesOf(after)];
  const textsOf = (lines: readonly Line[]) => lines.map(({ text }) => text);
  const repeated = originsOf(textsOf(read), textsOf(next));
  const origins = secrecy === 'secrets' ? repeated : withoutMoves(repeated);
  const kept = new Set(origins);
  // A changed line comes back as an added one, with all of it that the edit did not touch.
  const old = read.map((line, index) =>
    secrecy === 'secrets' && !kept.has(index) ? withValueSecret(line) : line,
  );
  const pieces = piecesOf(kept.has(undefined) ? old : [], secrecy);
  const cuts = new Set<number>();
  for (const [at, origin] of origins.entries()) {
    if (origin === undefined) continue;
    if (origins[at - 1] !== origin - 1) cuts.add(origin);
    if (origins[at + 1] !== origin + 1) cuts.add(origin + 1);
  }
  const rowOfKept = ({ text, secrets }: Line, index: number) =>
    secrecy === 'settings' && secrets.length === 0 && /[[\]{}]/.test(text) && OUTLINE.test(valueIn(text))
      ? text
      : index;
  return {
    before: render(
      old.map((line, index) => (kept.has(index) ? rowOfKept(line, index) : show(line, '[old text]'))),
      cuts,
    ),
    after: render(
      next.map((line, at) =>
        origins[at] === undefined
          ? showAdded(line, pieces)
          : rowOfKept(old[origins[at]] as Line, origins[at]),
      ),
      cuts,
    ),
  };
}

export const holdsSecret = (text: string | null): boolean =>
  linesOf(text).some(({ secrets }) => secrets.length > 0);
