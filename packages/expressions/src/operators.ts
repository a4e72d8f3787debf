import type { BinaryOperator } from '@marcbachmann/cel-js';
import { ExpressionError } from './errors.ts';
import { delegate } from './library.ts';
import { asKey, exact, isList, isMap, isOpaque, kindOf, lookUp, mismatch, typeName } from './values.ts';
import type { Value } from './values.ts';

type Operator = (left: Value, right: Value) => Value;

const opaqueEquals = delegate('"=="', 'v0 == v1');

function equals(left: Value, right: Value | undefined): boolean {
  if (left === right) return true;
  if (typeof left !== 'object' || typeof right !== 'object' || left === null || right === null) return false;
  if (isList(left)) {
    return isList(right) && left.length === right.length && left.every((item, at) => equals(item, right[at]));
  }
  if (isOpaque(left)) return typeName(left) === typeName(right) && opaqueEquals(left, right) === true;
  if (!isMap(right)) return false;
  const entries = Object.entries(left);
  return (
    entries.length === Object.keys(right).length &&
    entries.every(([key, item]) => equals(item, lookUp(right, key)))
  );
}

function contains(item: Value, collection: Value): boolean {
  if (isList(collection)) return collection.some((candidate) => equals(item, candidate));
  if (isMap(collection)) return lookUp(collection, asKey(item)) !== undefined;
  throw mismatch('"in"', 'a list or a map on its right', collection);
}

/** What is left once numbers and strings are dealt with: timestamps, durations, bytes and mistakes. */
function otherKinds(symbol: string): Operator {
  const run = delegate(`"${symbol}"`, `v0 ${symbol} v1`);
  return (left, right) => {
    if (isOpaque(left) || typeof left === 'boolean') return run(left, right);
    throw new ExpressionError(`"${symbol}" cannot take ${kindOf(left)} and ${kindOf(right)}`);
  };
}

function arithmetic(symbol: string, compute: (left: number, right: number) => number): Operator {
  const otherwise = otherKinds(symbol);
  return (left, right) =>
    typeof left === 'number' && typeof right === 'number'
      ? exact(compute(exact(left), exact(right)))
      : otherwise(left, right);
}

function ordering(
  symbol: string,
  compare: <T extends number | string>(left: T, right: T) => boolean,
): Operator {
  const otherwise = otherKinds(symbol);
  return (left, right) => {
    if (typeof left === 'number' && typeof right === 'number') return compare(left, right);
    if (typeof left === 'string' && typeof right === 'string') return compare(left, right);
    return otherwise(left, right);
  };
}

function divisor(value: number): number {
  if (value === 0) throw new ExpressionError('division by zero');
  return value;
}

const add = arithmetic('+', (left, right) => left + right);

export const operators: Readonly<Record<BinaryOperator, Operator>> = {
  '==': equals,
  '!=': (left, right) => !equals(left, right),
  in: contains,
  '+': (left, right) => {
    if (typeof left === 'string' && typeof right === 'string') return left + right;
    return isList(left) && isList(right) ? [...left, ...right] : add(left, right);
  },
  '-': arithmetic('-', (left, right) => left - right),
  '*': arithmetic('*', (left, right) => left * right),
  '/': arithmetic('/', (left, right) => left / divisor(right)),
  '%': arithmetic('%', (left, right) => left % divisor(right)),
  '<': ordering('<', (left, right) => left < right),
  '<=': ordering('<=', (left, right) => left <= right),
  '>': ordering('>', (left, right) => left > right),
  '>=': ordering('>=', (left, right) => left >= right),
};
