// CEL counts code points, where JavaScript counts UTF-16 units: two for an emoji.
import { keysOf, spend, STEPS } from './budget.ts';
import { ExpressionError } from './errors.ts';
import { indexOf, lastIndexOf } from './search.ts';
import { asInteger, asList, asString, kindOf, type Implementation, type Value } from './values.ts';

const WHITE_SPACE = /\p{White_Space}/u;
const STEPS_PER_SPACE = 4;
const STEPS_PER_PIECE = 16;

const widthAt = (text: string, unit: number): number => ((text.codePointAt(unit) ?? 0) > 0xffff ? 2 : 1);

/** How many code points come before a unit. */
export function countCodePoints(text: string, endUnit = text.length): number {
  spend(endUnit * STEPS.readChar);
  let count = 0;
  for (let unit = 0; unit < endUnit; unit += widthAt(text, unit)) count++;
  return count;
}

/** The unit at which a code point starts. The position just past the last one is allowed too. */
function unitOf(text: string, position: Value, usedBy: string): number {
  let left = asInteger(position, usedBy);
  let unit = 0;
  for (; left > 0 && unit < text.length; left--) unit += widthAt(text, unit);
  spend(unit * STEPS.readChar);
  if (left !== 0) throw new ExpressionError(`${usedBy} got a position that is out of range`);
  return unit;
}

/** Negative if `left` comes first. JavaScript's `<` puts an emoji before U+FFFD. */
export function compareText(left: string, right: string): number {
  let unit = 0;
  while (unit < left.length && left.charCodeAt(unit) === right.charCodeAt(unit)) unit++;
  spend(2 + unit * STEPS.readChar);
  return (left.codePointAt(unit) ?? -1) - (right.codePointAt(unit) ?? -1);
}

/** In the order of `compareText`. */
export function sortedKeysOf(map: object): string[] {
  const keys = keysOf(map);
  const chars = keys.reduce((sum, key) => sum + key.length, 0);
  spend(chars + (4 * keys.length + chars / 8) * Math.ceil(Math.log2(keys.length + 1)));
  // The engine's order is the same, unless a character takes two units.
  return keys.some((key) => /[\ud800-\udfff]/.test(key)) ? keys.sort(compareText) : keys.sort();
}

function substring(text: string, start: Value, end?: Value): string {
  const from = unitOf(text, start, 'substring()');
  const to = end === undefined ? text.length : unitOf(text, end, 'substring()');
  if (to < from) throw new ExpressionError('substring() got an end that is before its start');
  return text.slice(from, to);
}

function charAt(text: string, position: Value): string {
  const unit = unitOf(text, position, 'charAt()');
  return text.slice(unit, unit + widthAt(text, unit));
}

const finder = (usedBy: string, find: typeof indexOf) => (text: string, part: Value, from?: Value) => {
  const unit = find(
    text,
    asString(part, usedBy),
    from === undefined ? undefined : unitOf(text, from, usedBy),
  );
  return unit < 0 ? -1 : countCodePoints(text, unit);
};

/** Cuts at each separator, or between code points if it is empty. A negative number of cuts is no limit. */
function cut(text: string, separator: string, maxCuts: number): string[] {
  const pieces: string[] = [];
  let from = 0;
  while (pieces.length !== maxCuts) {
    const end = separator === '' ? from + widthAt(text, from) : indexOf(text, separator, from);
    if (end < 0 || end >= text.length) break;
    spend(STEPS_PER_PIECE);
    pieces.push(text.slice(from, end));
    from = end + separator.length;
  }
  pieces.push(text.slice(from));
  return pieces;
}

/** The last piece keeps the rest of the text. A negative limit is none. */
function split(text: string, at: Value, limit: Value = -1): string[] {
  const [separator, count] = [asString(at, 'split()'), asInteger(limit, 'split()')];
  return count === 0 || (text === '' && separator === '') ? [] : cut(text, separator, count - 1);
}

/** It is charged before it is built, since a long separator is repeated for each piece. */
export function joinTexts(pieces: readonly string[], separator: string): string {
  const chars = pieces.reduce((sum, piece) => sum + piece.length + separator.length, 0);
  spend(4 * pieces.length + chars * STEPS.builtChar);
  return pieces.join(separator);
}

function replace(text: string, old: Value, replacement: Value, limit: Value = -1): string {
  const [part, count] = [asString(old, 'replace()'), asInteger(limit, 'replace()')];
  const separator = asString(replacement, 'replace()');
  if (part !== '' || count === 0) return joinTexts(cut(text, part, count), separator);
  // The empty text is also found at both ends.
  const inner = text === '' ? [] : cut(text, '', count - 1);
  const reachesEnd = count < 0 || count > inner.length;
  return joinTexts([''].concat(inner, reachesEnd ? [''] : []), separator);
}

function isSpaceAt(text: string, unit: number): boolean {
  spend(STEPS_PER_SPACE);
  return WHITE_SPACE.test(text.charAt(unit));
}

/** JavaScript's own `trim` keeps U+0085 and drops U+FEFF. A pattern for the end would take quadratic time. */
function trim(text: string): string {
  let [from, to] = [0, text.length];
  while (from < to && isSpaceAt(text, from)) from++;
  while (from < to && isSpaceAt(text, to - 1)) to--;
  return text.slice(from, to);
}

const changeAscii = (letters: RegExp, change: (text: string) => string) => (text: string) => {
  spend(text.length * STEPS.builtChar);
  if (!/[\u0080-\uffff]/.test(text)) return change(text);
  spend(6 * text.length);
  return text.replace(letters, change);
};

const affixTest = (name: 'startsWith' | 'endsWith') => (text: string, part: Value) => {
  const affix = asString(part, `${name}()`);
  spend(affix.length * STEPS.readChar);
  return text[name](affix);
};

const join: Implementation = (list, separator = '') =>
  joinTexts(
    asList(list, 'join()').map((item) => asString(item, 'join()')),
    asString(separator, 'join()'),
  );

/** Each with the numbers of arguments that it takes. */
const METHODS: Record<string, [(text: string, ...operands: Value[]) => Value, ...number[]]> = {
  contains: [(text, part) => indexOf(text, asString(part, 'contains()')) >= 0, 1],
  startsWith: [affixTest('startsWith'), 1],
  endsWith: [affixTest('endsWith'), 1],
  lowerAscii: [changeAscii(/[A-Z]+/g, (letters) => letters.toLowerCase()), 0],
  upperAscii: [changeAscii(/[a-z]+/g, (letters) => letters.toUpperCase()), 0],
  trim: [trim, 0],
  charAt: [charAt, 1],
  substring: [substring, 1, 2],
  indexOf: [finder('indexOf()', indexOf), 1, 2],
  lastIndexOf: [finder('lastIndexOf()', lastIndexOf), 1, 2],
  split: [split, 1, 2],
  replace: [replace, 2, 3],
};

const methods = Object.entries(METHODS).flatMap(([name, [run, ...counts]]) => {
  const method: Implementation = (text, ...operands) => {
    if (typeof text !== 'string') throw new ExpressionError(`${name}() cannot take ${kindOf(text)}`);
    return run(text, ...operands);
  };
  return counts.map((count) => [`.${name}/${count + 1}`, method] as const);
});

export const stringFunctions: Record<string, Implementation> = {
  ...Object.fromEntries(methods),
  '.join/1': join,
  '.join/2': join,
};
