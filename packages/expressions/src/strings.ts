// CEL counts code points, where JavaScript counts UTF-16 units: two for an emoji.
import { ExpressionError } from './errors.ts';
import { asInteger, asList, asString, kindOf, type Implementation, type Value } from './values.ts';

const WHITE_SPACE = /\p{White_Space}/u;

const widthAt = (text: string, unit: number): number => ((text.codePointAt(unit) ?? 0) > 0xffff ? 2 : 1);

/** How many code points come before a unit. */
export function countCodePoints(text: string, endUnit = text.length): number {
  let count = 0;
  for (let unit = 0; unit < endUnit; unit += widthAt(text, unit)) count++;
  return count;
}

/** The unit at which a code point starts. The position just past the last one is allowed too. */
function unitOf(text: string, position: Value, usedBy: string): number {
  let left = asInteger(position, usedBy);
  let unit = 0;
  for (; left > 0 && unit < text.length; left--) unit += widthAt(text, unit);
  if (left !== 0) throw new ExpressionError(`${usedBy} got a position that is out of range`);
  return unit;
}

/** Negative if `left` comes first. JavaScript's `<` puts an emoji before U+FFFD. */
export function compareText(left: string, right: string): number {
  let unit = 0;
  while (unit < left.length && left[unit] === right[unit]) unit++;
  return (left.codePointAt(unit) ?? -1) - (right.codePointAt(unit) ?? -1);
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

const finder = (name: 'indexOf' | 'lastIndexOf') => (text: string, part: Value, from?: Value) => {
  const usedBy = `${name}()`;
  const unit = text[name](
    asString(part, usedBy),
    from === undefined ? undefined : unitOf(text, from, usedBy),
  );
  return unit < 0 ? -1 : countCodePoints(text, unit);
};

/** The last piece keeps the rest of the text. A negative limit is none. */
function limitPieces(pieces: string[], separator: string, limit: number): string[] {
  if (limit < 0 || pieces.length <= limit) return pieces;
  return limit === 0 ? [] : [...pieces.slice(0, limit - 1), pieces.slice(limit - 1).join(separator)];
}

function split(text: string, at: Value, limit: Value = -1): string[] {
  const separator = asString(at, 'split()');
  const pieces = separator === '' ? Array.from(text) : text.split(separator);
  return limitPieces(pieces, separator, asInteger(limit, 'split()'));
}

function replace(text: string, old: Value, replacement: Value, limit: Value = -1): string {
  const [part, count] = [asString(old, 'replace()'), asInteger(limit, 'replace()')];
  const pieces = part === '' ? ['', ...Array.from(text), ''] : text.split(part);
  return limitPieces(pieces, part, count < 0 ? -1 : count + 1).join(asString(replacement, 'replace()'));
}

/** JavaScript's own `trim` keeps U+0085 and drops U+FEFF. A pattern for the end would take quadratic time. */
function trim(text: string): string {
  let [from, to] = [0, text.length];
  while (from < to && WHITE_SPACE.test(text.charAt(from))) from++;
  while (from < to && WHITE_SPACE.test(text.charAt(to - 1))) to--;
  return text.slice(from, to);
}

const join: Implementation = (list, separator = '') =>
  asList(list, 'join()')
    .map((item) => asString(item, 'join()'))
    .join(asString(separator, 'join()'));

/** Each with the numbers of arguments that it takes. */
const METHODS: Record<string, [(text: string, ...operands: Value[]) => Value, ...number[]]> = {
  contains: [(text, part) => text.includes(asString(part, 'contains()')), 1],
  startsWith: [(text, part) => text.startsWith(asString(part, 'startsWith()')), 1],
  endsWith: [(text, part) => text.endsWith(asString(part, 'endsWith()')), 1],
  lowerAscii: [(text) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()), 0],
  upperAscii: [(text) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase()), 0],
  trim: [trim, 0],
  charAt: [charAt, 1],
  substring: [substring, 1, 2],
  indexOf: [finder('indexOf'), 1, 2],
  lastIndexOf: [finder('lastIndexOf'), 1, 2],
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
