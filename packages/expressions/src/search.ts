// The engine's own searches can take the product of the two lengths: forwards for a long part, and backwards for any.
import { spend, STEPS } from './budget.ts';

const MAX_NATIVE_FORWARDS = 200;
const MAX_NATIVE_BACKWARDS = 4;

/** The Knuth-Morris-Pratt search. It gives the first or the last match between two places, or -1. */
function scan(text: string, part: string, from: number, to: number, which: 'first' | 'last'): number {
  if (part.length > to - from) return -1;
  spend(part.length);
  const fallback = new Int32Array(part.length + 1);
  const advance = (matched: number, unit: number): number => {
    while (matched > 0 && part.charCodeAt(matched) !== unit) matched = fallback[matched] as number;
    return part.charCodeAt(matched) === unit ? matched + 1 : 0;
  };
  for (let at = 1; at < part.length; at++)
    fallback[at + 1] = advance(fallback[at] as number, part.charCodeAt(at));
  let found = -1;
  for (let at = from, matched = 0; at < to; at++) {
    matched = advance(matched, text.charCodeAt(at));
    if (matched < part.length) continue;
    found = at + 1 - matched;
    if (which === 'first') break;
    matched = fallback[matched] as number;
  }
  return found;
}

/** As the engine's `indexOf`. It is charged for the text up to the match. */
export function indexOf(text: string, part: string, from = 0): number {
  const isShort = part.length <= MAX_NATIVE_FORWARDS;
  const found = isShort ? text.indexOf(part, from) : scan(text, part, from, text.length, 'first');
  spend(((found < 0 ? text.length : found + part.length) - from) * (isShort ? STEPS.readChar : 1));
  return found;
}

export function lastIndexOf(text: string, part: string, from = text.length): number {
  spend(from);
  if (part.length <= MAX_NATIVE_BACKWARDS) return text.lastIndexOf(part, from);
  return scan(text, part, 0, Math.min(text.length, from + part.length), 'last');
}
