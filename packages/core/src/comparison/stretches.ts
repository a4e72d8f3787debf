// Narrows the difference between two texts in passes: to lines, and then to words.
import { align } from './align.ts';
import { spend, type Effort } from './effort.ts';

export interface Replacement {
  readonly before: string;
  readonly after: string;
}

/** A string is a stretch that both texts have. */
export type Stretch = string | Replacement;

/** Longer texts are first narrowed by passages, so that no list of all their lines or words is made. */
const MAX_LENGTH_BY_LINES = 400_000;
const MAX_LENGTH_BY_WORDS = 40_000;
/** What a pass costs before it has compared anything. */
const STEPS_PER_PASS = 30;
const MAX_PIECES = 400_000;

/** Chinese and Japanese have no spaces, so each of their characters counts as a word. A decimal is one word. */
const WORD = new RegExp(
  String.raw`\d{1,30}\.\d{1,30}|[[\p{L}\p{M}\p{N}_]--[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]]{1,200}| {1,200}|.\p{M}{0,9}`,
  'gsv',
);
const LINE = /[^\n]*\n|[^\n]+/g;

type Cutter = (text: string) => string[] | undefined;

/** Gives up on a text with too many pieces. */
const cutterOf =
  (piece: RegExp): Cutter =>
  (text) => {
    if (text.length <= MAX_PIECES) return text.match(piece) ?? [];
    const pieces: string[] = [];
    for (const [found] of text.matchAll(piece)) if (pieces.push(found) > MAX_PIECES) return undefined;
    return pieces;
  };
const [wordsOf, linesOf] = [cutterOf(WORD), cutterOf(LINE)];

const isLineEnd = (code: number) => code === 0x0a;
/** White space, most punctuation, and Chinese and Japanese characters. */
const isWordEnd = (code: number) =>
  code <= 0x2d || code === 0x2f || code === 0x3b || (code >= 0x3000 && code <= 0x9fff);

const PASSAGE = { minLength: 64, maxLength: 4096 };

/**
 * Cuts where a hash of the last few characters says, about every 300. So after an insertion both texts are soon cut at
 * the same places again.
 */
const passagesEndingAt =
  (isEnd: (code: number) => boolean): Cutter =>
  (text) => {
    const passages: string[] = [];
    let [start, hash, isDue] = [0, 0, false];
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      hash = ((hash << 1) + Math.imul(code, 0x9e3779b1)) | 0;
      isDue ||= (hash >>> 24 === 0 && at - start >= PASSAGE.minLength) || at - start >= PASSAGE.maxLength;
      if (!isDue || !isEnd(code)) continue;
      passages.push(text.slice(start, at + 1));
      [start, isDue] = [at + 1, false];
    }
    return start < text.length ? [...passages, text.slice(start)] : passages;
  };

const lengthOf = ({ before, after }: Replacement) => before.length + after.length;

function narrow(change: Replacement, cut: Cutter, effort: Effort): Stretch[] {
  if (!change.before || !change.after) return [change];
  if (!spend(effort, 'steps', STEPS_PER_PASS + (lengthOf(change) >> 4))) return [change];
  const [before, after] = [cut(change.before), cut(change.after)];
  if (!before || !after) {
    effort.isCoarse = true;
    return [change];
  }
  return align(before, after, effort).map(({ isSame, beforeStart, beforeEnd, afterStart, afterEnd }) => {
    const text = before.slice(beforeStart, beforeEnd).join('');
    return isSame ? text : { before: text, after: after.slice(afterStart, afterEnd).join('') };
  });
}

/** Joins neighbours of one kind, and drops empty stretches. */
export function joinStretches(stretches: readonly Stretch[]): Stretch[] {
  const joined: Stretch[] = [];
  for (const stretch of stretches) {
    if (typeof stretch === 'string' ? !stretch : lengthOf(stretch) === 0) continue;
    const last = joined.at(-1);
    if (typeof last === 'string' && typeof stretch === 'string') joined[joined.length - 1] = last + stretch;
    else if (typeof last === 'object' && typeof stretch === 'object')
      joined[joined.length - 1] = { before: last.before + stretch.before, after: last.after + stretch.after };
    else joined.push(stretch);
  }
  return joined;
}

const refine = (stretches: readonly Stretch[], pass: (change: Replacement) => Stretch[]) =>
  joinStretches(stretches.flatMap((stretch) => (typeof stretch === 'string' ? stretch : pass(stretch))));

const MAX_GLUE_LENGTH = 2;

/** Two changed words with only a space between them read better as one change. */
const withoutGlue = (stretches: readonly Stretch[]) =>
  joinStretches(
    stretches.map((stretch, index) => {
      const isInner = index > 0 && index < stretches.length - 1;
      const isGlue = typeof stretch === 'string' && stretch.length <= MAX_GLUE_LENGTH && /^ +$/.test(stretch);
      return isInner && isGlue ? { before: stretch, after: stretch } : stretch;
    }),
  );

/** Every stretch is made of whole lines. */
export function changedLines(change: Replacement, effort: Effort): Stretch[] {
  const rough =
    lengthOf(change) > MAX_LENGTH_BY_LINES ? narrow(change, passagesEndingAt(isLineEnd), effort) : [change];
  return refine(rough, (passage) => narrow(passage, linesOf, effort));
}

/** In a longer word, such as a hash or base64, the characters that changed are marked and not all of it. */
const MAX_WHOLE_WORD_LENGTH = 40;
const isSurrogate = (code: number) => code >= 0xd800 && code <= 0xdfff;

/** How much of two texts is the same, in whole words, when `codeAt` reads both from one end. */
function sharedLength(
  { before, after }: Replacement,
  most: number,
  codeAt: (text: string, at: number) => number,
): number {
  let [length, inWord] = [0, 0];
  for (let at = 0; at < most && codeAt(before, at) === codeAt(after, at); at++) {
    const code = codeAt(before, at);
    inWord = isWordEnd(code) ? 0 : inWord + 1;
    if (inWord === 0 || (inWord > MAX_WHOLE_WORD_LENGTH && !isSurrogate(code))) length = at + 1;
  }
  return length;
}

/** Takes off what both sides begin and end with. This costs next to nothing. */
function trimmed(change: Replacement): Stretch[] {
  const { before, after } = change;
  const most = Math.min(before.length, after.length);
  const head = sharedLength(change, most, (text, at) => text.charCodeAt(at));
  const tail = sharedLength(change, most - head, (text, at) => text.charCodeAt(text.length - 1 - at));
  const middleOf = (text: string) => text.slice(head, text.length - tail);
  const middle = { before: middleOf(before), after: middleOf(after) };
  return [before.slice(0, head), middle, before.slice(before.length - tail)];
}

/** A long block in which as many lines came as went is most likely each line changed in its place. */
function lineByLine(change: Replacement, effort: Effort): Stretch[] {
  if (!spend(effort, 'steps', lengthOf(change) >> 4)) return [change];
  const [before, after] = [linesOf(change.before), linesOf(change.after)];
  if (!before || before.length !== after?.length) return [change];
  if (!spend(effort, 'steps', STEPS_PER_PASS * before.length)) return [change];
  return before.flatMap((line, index) => trimmed({ before: line, after: after[index] as string }));
}

export function changedWords(change: Replacement, effort: Effort): Stretch[] {
  const ifLong = (pass: (change: Replacement) => Stretch[]) => (part: Replacement) =>
    lengthOf(part) > MAX_LENGTH_BY_WORDS ? pass(part) : [part];
  const passes = [
    ifLong((part) => lineByLine(part, effort)),
    trimmed,
    ifLong((part) => narrow(part, passagesEndingAt(isWordEnd), effort)),
    (part: Replacement) => narrow(part, wordsOf, effort),
    trimmed,
  ];
  return withoutGlue(passes.reduce<Stretch[]>(refine, [change]));
}
