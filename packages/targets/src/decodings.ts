// The inverse of `spellings.ts`, for where a secret is known only by its print, or has too many spellings to list.
import { HTML_NAMES } from './spellings.ts';

/** What a part of a text may stand for. */
export interface Decoding {
  readonly text: string;
  /** Where a place in this is in the original. `round` settles a place that falls within a character. */
  readonly placeOf: (at: number, round: (place: number) => number) => number;
}

const SIGNS_BY_NAME = new Map(Object.entries(HTML_NAMES).map(([sign, name]) => [name, sign]));
const LINE_END = String.raw`(?:\r?\n|(?:\\{1,8}r)?\\{1,8}n)`;
/** Base64 and hex are often wrapped, at 60 columns or more. The break counts as an escape of the digit after it. */
export const WRAPPED = new RegExp(String.raw`${LINE_END}(?<=[\w+/-]{60}${LINE_END}) {0,16}([\w+/-])`);
const ESCAPED =
  /%([\da-f]{2})|\\{1,8}u([\da-f]{4})|&#x([\da-f]{1,5});|&#(\d{1,6});|&(amp|lt|gt|quot|apos);|\\{1,15}(["/])/;
const ESCAPE = new RegExp(`${ESCAPED.source}|${WRAPPED.source}`, 'gi');

function signOf(
  _escape: string,
  ...[percent, unit, hex, decimal, name = '', quoted, wrapped]: (string | undefined)[]
) {
  const digits = percent ?? unit ?? hex;
  if (digits ?? decimal) return String.fromCharCode(digits ? Number.parseInt(digits, 16) : Number(decimal));
  return quoted ?? wrapped ?? SIGNS_BY_NAME.get(name) ?? '?';
}

/** For each place in the unescaped text, the place in the original. */
function placesIn(text: string, length: number): Uint32Array {
  const places = new Uint32Array(length + 1);
  let [at, skipped] = [0, 0];
  for (const { index, 0: escape } of text.matchAll(ESCAPE)) {
    for (; at + skipped <= index; at++) places[at] = at + skipped;
    skipped += escape.length - 1;
  }
  for (; at <= length; at++) places[at] = at + skipped;
  return places;
}

export function unescaped(original: string): Decoding[] {
  const text = original.replace(ESCAPE, signOf);
  // Most texts hold no secret, and nobody asks for a place in them.
  let places: Uint32Array | undefined;
  const placeOf = (at: number) => (places ??= placesIn(original, text.length))[at] ?? original.length;
  return text.length < original.length ? [{ text, placeOf }] : [];
}

/** An encoded secret may begin anywhere in a run, so each run is decoded from each place within a group. */
const ENCODINGS = [
  { encoding: 'base64', run: /[\w+/-]{22}[\w+/-]*/g, starts: [0, 1, 2, 3], bits: 6 },
  { encoding: 'hex', run: /[\da-f]{32}[\da-f]*/gi, starts: [0, 1], bits: 4 },
] as const;

/** A text as it is, without the escapes of URLs, JSON and HTML, and out of base64 and hex. */
export function* decodingsOf(text: string): Generator<Decoding> {
  const itself: Decoding = { text, placeOf: (at) => at };
  for (const outer of [itself, ...unescaped(text)]) {
    yield outer;
    for (const { encoding, run, starts, bits } of ENCODINGS)
      for (const { index, 0: digits } of outer.text.matchAll(run))
        for (const start of starts)
          yield {
            text: Buffer.from(digits.slice(start), encoding).toString('latin1'),
            placeOf: (at, round) => outer.placeOf(index + start + round((at * 8) / bits), round),
          };
  }
}
