import { isUuid } from '@countersign/core';
import type { BinaryOperator } from '@marcbachmann/cel-js';
import { keysOf, spend, STEPS } from './budget.ts';
import { ExpressionError } from './errors.ts';
import type { LooseNames } from './loose-names.ts';
import { compareText } from './strings.ts';
import { Duration, Timestamp } from './time.ts';
import { asKey, exact, isList, isMap, isOpaque, kindOf, lookUp, mismatch } from './values.ts';
import type { Value, ValueMap } from './values.ts';

type Operator = (left: Value, right: Value, names?: LooseNames) => Value;

const STEPS_PER_COMPARISON = 2;
const STEPS_PER_UUID = 15;
/** Up to this length, comparing a text costs no more than comparing a number. */
const MAX_SHORT_CHARS = 64;

const wrongOperands = (symbol: string, left: Value, right: Value) =>
  new ExpressionError(`"${symbol}" cannot take ${kindOf(left)} and ${kindOf(right)}`);

/** Negative if `left` comes first. Undefined if the two cannot be ordered. */
export function compare(left: Value, right: Value): number | undefined {
  if (typeof left === 'number' && typeof right === 'number') return left - right;
  if (typeof left === 'string' && typeof right === 'string') return compareText(left, right);
  if (typeof left === 'boolean' && typeof right === 'boolean') return Number(left) - Number(right);
  if (left instanceof Timestamp && right instanceof Timestamp) return Number(left.nanos - right.nanos);
  if (left instanceof Duration && right instanceof Duration) return Number(left.nanos - right.nanos);
  if (!(left instanceof Uint8Array && right instanceof Uint8Array)) return undefined;
  spend(left.length * STEPS.comparedChar);
  return Buffer.compare(left, right);
}

/** A `format: uuid` argument is put in small letters, and must still equal a target's own capitals. */
function equalsText(text: string, names: LooseNames | undefined): (other: Value | undefined) => boolean {
  const uuid = isUuid(text) ? text.toLowerCase() : undefined;
  const isSpelling = names?.spellingsOf(text);
  const steps = uuid === undefined ? STEPS_PER_COMPARISON : STEPS_PER_UUID;
  return (other) => {
    if (typeof other !== 'string') return false;
    spend(steps + (other.length === text.length ? text.length * STEPS.comparedChar : 0));
    return (
      other === text ||
      (uuid !== undefined && isUuid(other) && other.toLowerCase() === uuid) ||
      isSpelling?.(other) === true
    );
  };
}

/** Even a list that is compared with itself is read, so that the cost does not depend on what is shared in memory. */
function equals(left: Value, right: Value | undefined, names?: LooseNames): boolean {
  spend(STEPS_PER_COMPARISON);
  if (typeof left === 'string') {
    if (typeof right !== 'string') return false;
    spend(Math.min(left.length, right.length) * STEPS.comparedChar);
    return left === right || equalsText(left, names)(right);
  }
  if (typeof left !== 'object' || typeof right !== 'object' || left === null || right === null)
    return left === right;
  if (isList(left)) {
    return (
      isList(right) &&
      left.length === right.length &&
      left.every((item, at) => equals(item, right[at], names))
    );
  }
  if (isOpaque(left)) return compare(left, right) === 0;
  if (!isMap(right)) return false;
  const keys = keysOf(left);
  if (keys.length !== keysOf(right).length) return false;
  // Every entry is compared, since the order of keys differs between a request and its record.
  return keys.filter((key) => !equals(left[key] as Value, lookUp(right, key), names)).length === 0;
}

function isInList(item: Value, list: readonly Value[], names?: LooseNames): boolean {
  const isShort = typeof item === 'string' ? item.length <= MAX_SHORT_CHARS : typeof item !== 'object';
  if (isShort) {
    const place = list.indexOf(item);
    spend(place < 0 ? list.length : place);
    if (place >= 0) return true;
    if (typeof item !== 'string' || !hasOtherSpellings(item, names)) return false;
  }
  if (typeof item !== 'string') return list.some((candidate) => equals(item, candidate, names));
  spend(list.length);
  return list.some(equalsText(item, names));
}

const hasOtherSpellings = (text: string, names: LooseNames | undefined): boolean =>
  isUuid(text) || names?.spellingsOf(text) !== undefined;

function contains(item: Value, collection: Value, names?: LooseNames): boolean {
  if (isList(collection)) return isInList(item, collection, names);
  if (isMap(collection)) return entryOf(collection, asKey(item), names) !== undefined;
  throw mismatch('"in"', 'a list or a map on its right', collection);
}

/** A map's value under a key, or else under a key that equals it. */
export function entryOf(map: ValueMap, key: string, names: LooseNames | undefined): Value | undefined {
  const value = lookUp(map, key);
  if (value !== undefined || !hasOtherSpellings(key, names)) return value;
  const [found] = keysOf(map).filter(equalsText(key, names));
  return found === undefined ? undefined : map[found];
}

const arithmetic =
  (symbol: string, compute: (left: number, right: number) => number): Operator =>
  (left, right) => {
    if (typeof left !== 'number' || typeof right !== 'number') throw wrongOperands(symbol, left, right);
    return exact(compute(exact(left), exact(right)));
  };

const ordering =
  (symbol: string, holds: (order: number) => boolean): Operator =>
  (left, right) => {
    const order = compare(left, right);
    if (order === undefined) throw wrongOperands(symbol, left, right);
    return holds(order);
  };

function divisor(value: number): number {
  if (value === 0) throw new ExpressionError('division by zero');
  return value;
}

const addNumbers = arithmetic('+', (left, right) => left + right);
const subtractNumbers = arithmetic('-', (left, right) => left - right);

function add(left: Value, right: Value): Value {
  if (typeof left === 'string' && typeof right === 'string') {
    spend((left.length + right.length) * STEPS.builtChar);
    return left + right;
  }
  if (isList(left) && isList(right)) {
    spend((left.length + right.length) * STEPS.builtItem);
    return left.concat(right);
  }
  if (left instanceof Uint8Array && right instanceof Uint8Array) {
    spend(STEPS.builtEntry + (left.length + right.length) * STEPS.builtChar);
    return Buffer.concat([left, right]);
  }
  if (left instanceof Duration && right instanceof Duration) return new Duration(left.nanos + right.nanos);
  if (left instanceof Timestamp && right instanceof Duration) return new Timestamp(left.nanos + right.nanos);
  if (left instanceof Duration && right instanceof Timestamp) return new Timestamp(left.nanos + right.nanos);
  return addNumbers(left, right);
}

function subtract(left: Value, right: Value): Value {
  if (left instanceof Duration && right instanceof Duration) return new Duration(left.nanos - right.nanos);
  if (left instanceof Timestamp && right instanceof Duration) return new Timestamp(left.nanos - right.nanos);
  if (left instanceof Timestamp && right instanceof Timestamp) return new Duration(left.nanos - right.nanos);
  return subtractNumbers(left, right);
}

export const operators: Readonly<Record<BinaryOperator, Operator>> = {
  '==': equals,
  '!=': (left, right, names) => !equals(left, right, names),
  in: contains,
  '+': add,
  '-': subtract,
  '*': arithmetic('*', (left, right) => left * right),
  '/': arithmetic('/', (left, right) => left / divisor(right)),
  '%': arithmetic('%', (left, right) => left % divisor(right)),
  '<': ordering('<', (order) => order < 0),
  '<=': ordering('<=', (order) => order <= 0),
  '>': ordering('>', (order) => order > 0),
  '>=': ordering('>=', (order) => order >= 0),
};
