import type { Json } from '@countersign/core';
import { keysOf, spend, STEPS } from './budget.ts';
import { ExpressionError } from './errors.ts';
import { Duration, Timestamp } from './time.ts';

/** What an expression computes with: JSON, and three kinds that exist only inside it. */
export type Value = null | boolean | number | string | Opaque | readonly Value[] | ValueMap;
type Opaque = Timestamp | Duration | Uint8Array;
export interface ValueMap {
  readonly [key: string]: Value;
}

export type Implementation = (...operands: Value[]) => Value;

export const isOpaque = (value: Value): value is Opaque =>
  value instanceof Timestamp || value instanceof Duration || value instanceof Uint8Array;

export const isList = (value: Value): value is readonly Value[] => Array.isArray(value);

export const isMap = (value: Value): value is ValueMap =>
  typeof value === 'object' && value !== null && !isList(value) && !isOpaque(value);

export function typeName(value: Value): string {
  if (value === null) return 'null_type';
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'number') return Number.isInteger(value) ? 'int' : 'double';
  if (value instanceof Timestamp) return 'timestamp';
  if (value instanceof Duration) return 'duration';
  if (value instanceof Uint8Array) return 'bytes';
  return isList(value) ? 'list' : 'map';
}

/** Names the kind of a value. Messages never hold the value itself, which may be private. */
export function kindOf(value: Value): string {
  if (value === null) return 'null';
  if (typeof value === 'number') return 'a number';
  return value instanceof Uint8Array ? 'bytes' : `a ${typeName(value)}`;
}

export const mismatch = (usedBy: string, wanted: string, value: Value): ExpressionError =>
  new ExpressionError(`${usedBy} needs ${wanted}, not ${kindOf(value)}`);

/** Refuses a number that may have been rounded, and turns -0 into 0. */
export function exact(value: number): number {
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value + 0;
  throw new ExpressionError(
    Number.isNaN(value) ? 'the result is not a number' : 'a number of 2^53 or more cannot be held exactly',
  );
}

export function asNumber(value: Value, usedBy: string): number {
  if (typeof value !== 'number') throw mismatch(usedBy, 'a number', value);
  return exact(value);
}

export function asInteger(value: Value, usedBy: string): number {
  const number = asNumber(value, usedBy);
  if (!Number.isInteger(number)) throw new ExpressionError(`${usedBy} needs a whole number, not a fraction`);
  return number;
}

export function asString(value: Value, usedBy: string): string {
  if (typeof value !== 'string') throw mismatch(usedBy, 'a string', value);
  return value;
}

export function asBoolean(value: Value, usedBy: string): boolean {
  if (typeof value !== 'boolean') throw mismatch(usedBy, 'true or false', value);
  return value;
}

/** The caller goes on to read every item. */
export function asList(value: Value, usedBy: string): readonly Value[] {
  if (!isList(value)) throw mismatch(usedBy, 'a list', value);
  spend(2 * value.length);
  return value;
}

export function asKey(value: Value): string {
  if (typeof value === 'object') throw mismatch('a map key', 'a string, number or bool', value);
  const key = String(value);
  spend(key.length * STEPS.readChar);
  return key;
}

/** Own keys only, so that `constructor` and `__proto__` are data like any other. */
export const lookUp = (map: ValueMap, key: string): Value | undefined =>
  Object.hasOwn(map, key) ? map[key] : undefined;

const STEPS_TO_WRITE_TIME = 150;

/** Text is charged wherever it stands, since a list may hold one long text many times and will be written out. */
export function toJson(value: Value): Json {
  if (typeof value === 'number') return exact(value);
  if (typeof value === 'string') spend(value.length * STEPS.builtChar);
  if (typeof value !== 'object' || value === null) return value;
  if (isList(value)) {
    spend((1 + value.length) * STEPS.builtItem);
    return value.map(toJson);
  }
  if (value instanceof Timestamp || value instanceof Duration) {
    spend(STEPS_TO_WRITE_TIME);
    return value.toString();
  }
  if (value instanceof Uint8Array) {
    spend(2 * value.length * STEPS.builtChar);
    return Buffer.from(value).toString('base64');
  }
  spend(STEPS.builtEntry);
  return Object.fromEntries(
    keysOf(value).map((key) => {
      spend(STEPS.builtEntry + key.length * STEPS.builtChar);
      return [key, toJson(value[key] as Value)];
    }),
  );
}

export function toText(value: Value, usedBy: string): string {
  const json = toJson(value);
  if (json === null) throw new ExpressionError(`${usedBy} is null, which cannot be written as text`);
  if (typeof json === 'string') return json;
  const text = JSON.stringify(json);
  spend(STEPS.builtItem + text.length * STEPS.builtChar);
  return text;
}
