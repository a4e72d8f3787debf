import { InputError, isExactNumber, isJsonArray, type Json } from '@countersign/core';
import type { Observation } from '../connector.ts';

export type LongNumber = NonNullable<Observation['longNumbers']>[number];

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const MAY_HOLD_LONG_NUMBER = /[\d.]{16}|\d[eE][+-]?\d{2}/;

interface NumericString {
  readonly digits: string;
  /** Every key and index on the way to it. */
  readonly route: readonly (string | number)[];
}

/** The strings that spell a number. */
function digitsIn(value: Json, route: NumericString['route'] = []): NumericString[] {
  if (typeof value === 'string') return NUMBER.test(value) ? [{ digits: value, route }] : [];
  if (typeof value !== 'object' || value === null) return [];
  const entries = isJsonArray(value) ? [...value.entries()] : Object.entries(value);
  return entries.flatMap(([key, item]) => digitsIn(item, [...route, key]));
}

const namesOn = ({ route }: NumericString) => route.filter((key) => typeof key === 'string');
const step = (pointer: string, key: string | number) =>
  `${pointer}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;
const pointerTo = ({ route }: NumericString) => route.reduce<string>(step, '');

/** The numbers in a reply's text that `parseReplyJson` turned into strings. */
export function findLongNumbers(text: string, value: Json): LongNumber[] {
  if (!MAY_HOLD_LONG_NUMBER.test(text)) return [];
  const long = digitsIn(value).filter(({ digits }) => !isExactNumber(digits));
  if (long.length === 0) return [];
  const asSent = digitsIn(JSON.parse(text) as Json);
  const [textPlaces, texts] = [new Set(asSent.map(pointerTo)), new Set(asSent.map(({ digits }) => digits))];
  return long
    .filter((found) => !textPlaces.has(pointerTo(found)))
    .map((found) => ({
      name: namesOn(found).at(-1) ?? '',
      digits: found.digits,
      isAlsoText: texts.has(found.digits),
    }));
}

/**
 * Returns JSON Pointers to the strings in a body that must be sent as numbers: the fields that the step lists, and
 * digits that an observation read as a number. If the observation also had the same digits as text, as with `id`
 * and `id_str`, the field's name decides.
 */
export function findNumbersIn(
  body: Json,
  fields: readonly string[],
  observed: readonly LongNumber[],
): string[] {
  if (fields.length === 0 && observed.length === 0) return [];
  const known = new Set(
    observed.map(({ name, digits, isAlsoText }) => (isAlsoText ? `${digits} ${name}` : digits)),
  );
  fields.forEach((field) => requireNumberAt(body, field));
  return digitsIn(body)
    .filter((found) => {
      const names = namesOn(found);
      return (
        fields.includes(names.join('.')) ||
        known.has(found.digits) ||
        known.has(`${found.digits} ${names.at(-1) ?? ''}`)
      );
    })
    .map(pointerTo);
}

function requireNumberAt(value: Json, field: string, names: readonly string[] = []): void {
  if (isJsonArray(value)) value.forEach((item) => requireNumberAt(item, field, names));
  else if (typeof value === 'object' && value !== null) {
    for (const [key, item] of Object.entries(value)) requireNumberAt(item, field, [...names, key]);
  } else if (typeof value === 'string' && names.join('.') === field && !NUMBER.test(value)) {
    throw new InputError(`The field "${field}" must be a number, or the digits of one.`);
  }
}

export function stringifyWithNumbers(body: Json, numbers: readonly string[] | undefined): string {
  if (numbers === undefined) return JSON.stringify(body);
  const pointers = new Set(numbers);
  const write = (value: Json, pointer: string): string => {
    if (typeof value === 'string' && pointers.has(pointer) && NUMBER.test(value)) return value;
    if (typeof value !== 'object' || value === null) return JSON.stringify(value);
    if (isJsonArray(value))
      return `[${value.map((item, index) => write(item, step(pointer, index))).join(',')}]`;
    const members = Object.entries(value).map(
      ([key, item]) => `${JSON.stringify(key)}:${write(item, step(pointer, key))}`,
    );
    return `{${members.join(',')}}`;
  };
  return write(body, '');
}
