import { parseJson, type Json } from '@countersign/core';
import { LastingError } from '../answers.ts';

function isPlain(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object') return typeof value === 'string' || typeof value === 'boolean';
  if (value === null || Array.isArray(value)) return true;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || prototype === Object.prototype;
}

/**
 * A copy of plain JSON, with each bigint as a string of its digits. It throws where `JSON.stringify` would
 * quietly turn a Map into {} or NaN into null.
 */
export function copyPlainJson(value: unknown): Json {
  if (value === undefined) throw new LastingError('The function returned nothing. Return null for absent.');
  return parseJson(
    JSON.stringify(value, function (this: Record<string, unknown>, key) {
      const item = this[key];
      if (typeof item === 'bigint') return String(item);
      if (isPlain(item) || (item === undefined && !Array.isArray(this))) return item;
      throw new LastingError(`The function's result is not plain JSON${key === '' ? '' : ` at "${key}"`}.`);
    }),
  );
}
