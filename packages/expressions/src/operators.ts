import { isUuid } from '@countersign/core';
import type { BinaryOperator } from '@marcbachmann/cel-js';
import { ExpressionError } from './errors.ts';
import type { LooseNames } from './loose-names.ts';
import { compareText } from './strings.ts';
import { Duration, Timestamp } from './time.ts';
import { asKey, exact, isList, isMap, isOpaque, kindOf, lookUp, mismatch } from './values.ts';
import type { Value, ValueMap } from './values.ts';

type Operator = (left: Value, right: Value, names?: LooseNames) => Value;

const wrongOperands = (symbol: string, left: Value, right: Value) =>
  new ExpressionError(`"${symbol}" cannot take ${kindOf(left)} and ${kindOf(right)}`);

/** Negative if `left` comes first. Undefined if the two cannot be ordered. */
function compare(left: Value, right: Value): number | undefined {
  if (typeof left === 'number' && typeof right === 'number') return left - right;
  if (typeof left === 'string' && typeof right === 'string') return compareText(left, right);
  if (typeof left === 'boolean' && typeof right === 'boolean') return Number(left) - Number(right);
  if (left instanceof Timestamp && right instanceof Timestamp) return Number(left.nanos - right.nanos);
  if (left instanceof Duration && right instanceof Duration) return Number(left.nanos - right.nanos);
  if (left instanceof Uint8Array && right instanceof Uint8Array) return Buffer.compare(left, right);
  return undefined;
}

/** A `format: uuid` argument is put in small letters, and must still equal a target's own capitals. */
function equalsText(text: string, names: LooseNames | undefined): (other: Value | undefined) => boolean {
  const uuid = isUuid(text) ? text.toLowerCase() : undefined;
  const isSpelling = names?.spellingsOf(text);
  return (other) =>
    other === text ||
    (typeof other === 'string' &&
      ((uuid !== undefined && isUuid(other) && other.toLowerCase() === uuid) ||
        isSpelling?.(other) === true));
}

function equals(left: Value, right: Value | undefined, names?: LooseNames): boolean {
  if (left === right) return true;
  if (typeof left === 'string') return equalsText(left, names)(right);
  if (typeof left !== 'object' || typeof right !== 'object' || left === null || right === null) return false;
  if (isList(left)) {
    return (
      isList(right) &&
      left.length === right.length &&
      left.every((item, at) => equals(item, right[at], names))
    );
  }
  if (isOpaque(left)) return compare(left, right) === 0;
  if (!isMap(right)) return false;
  const entries = Object.entries(left);
  return (
    entries.length === Object.keys(right).length &&
    entries.every(([key, item]) => equals(item, lookUp(right, key), names))
  );
}

function contains(item: Value, collection: Value, names?: LooseNames): boolean {
  if (isList(collection)) {
    return collection.some(
      typeof item === 'string' ? equalsText(item, names) : (candidate) => equals(item, candidate, names),
    );
  }
  if (isMap(collection)) return entryOf(collection, asKey(item), names) !== undefined;
  throw mismatch('"in"', 'a list or a map on its right', collection);
}

/** A map's value under a key, or else under a key that equals it. */
export function entryOf(map: ValueMap, key: string, names: LooseNames | undefined): Value | undefined {
  const value = lookUp(map, key);
  if (value !== undefined || !(isUuid(key) || names?.spellingsOf(key))) return value;
  const found = Object.keys(map).find(equalsText(key, names));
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
  if (typeof left === 'string' && typeof right === 'string') return left + right;
  if (isList(left) && isList(right)) return [...left, ...right];
  if (left instanceof Uint8Array && right instanceof Uint8Array) return Buffer.concat([left, right]);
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
