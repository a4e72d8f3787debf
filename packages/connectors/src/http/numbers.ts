import { InputError, isJsonArray, isJsonObject, type Json, type JsonObject } from '@countersign/core';
import type { Observation } from '../connector.ts';

export type LongNumber = NonNullable<Observation['longNumbers']>[number];

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const MAY_HOLD_LONG_NUMBER = /[\d.]{16}|\d[eE][+-]?\d{2}/;

/** Each pointer repeats every key on its way, so their size could be the square of the body's. */
const MAX_POINTER_CHARS = 4_000_000;

const step = (pointer: string, key: string | number) =>
  `${pointer}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;

/** Where a value is: its JSON Pointer, its keys with dots between, and the last of those keys. */
interface Place {
  readonly pointer: string;
  readonly field: string | undefined;
  readonly name: string;
}

const TOP: Place = { pointer: '', field: undefined, name: '' };

function forEachString(value: Json, visit: (text: string, place: Place) => void, place = TOP): void {
  if (typeof value === 'string') visit(value, place);
  else if (isJsonArray(value)) {
    value.forEach((item, index) =>
      forEachString(item, visit, { ...place, pointer: `${place.pointer}/${index}` }),
    );
  } else if (isJsonObject(value)) {
    for (const [name, item] of Object.entries(value)) {
      const field = place.field === undefined ? name : `${place.field}.${name}`;
      forEachString(item, visit, { pointer: step(place.pointer, name), field, name });
    }
  }
}

/** The numbers in a reply's text that `parseReplyJson` turned into strings. */
export function findLongNumbers(text: string, value: Json): LongNumber[] {
  if (!MAY_HOLD_LONG_NUMBER.test(text)) return [];
  const numbers: Omit<LongNumber, 'isAlsoText'>[] = [];
  const texts = new Set<string>();
  function compare(read: Json, asSent: Json | undefined, name: string): void {
    if (typeof read === 'string') {
      if (typeof asSent === 'number') numbers.push({ name, digits: read });
      else if (NUMBER.test(read)) texts.add(read);
    } else if (isJsonArray(read)) {
      read.forEach((item, index) => compare(item, (asSent as readonly Json[])[index], name));
    } else if (isJsonObject(read)) {
      for (const [key, item] of Object.entries(read)) compare(item, (asSent as JsonObject)[key], key);
    }
  }
  compare(value, JSON.parse(text) as Json, '');
  return numbers.map((number) => ({ ...number, isAlsoText: texts.has(number.digits) }));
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
  const underAnyName = new Set(observed.flatMap(({ digits, isAlsoText }) => (isAlsoText ? [] : digits)));
  const namesByDigits = new Map<string, Set<string>>();
  for (const { name, digits } of observed)
    namesByDigits.set(digits, (namesByDigits.get(digits) ?? new Set<string>()).add(name));
  const pointers: string[] = [];
  let chars = 0;
  forEachString(body, (text, { pointer, field = '', name }) => {
    const isListed = fields.includes(field);
    if (isListed && !NUMBER.test(text))
      throw new InputError(`The field "${field}" must be a number, or the digits of one.`);
    if (!isListed && !underAnyName.has(text) && !namesByDigits.get(text)?.has(name)) return;
    if ((chars += pointer.length) > MAX_POINTER_CHARS)
      throw new InputError('The body has too many long numbers.');
    pointers.push(pointer);
  });
  return pointers;
}

export function stringifyWithNumbers(body: Json, numbers: readonly string[] | undefined): string {
  if (numbers === undefined) return JSON.stringify(body);
  const pointers = new Set(numbers);
  // Looking a pointer up reads all of it, so its length is tried first.
  const lengths = new Set(numbers.map(({ length }) => length));
  const isListed = (pointer: string) => lengths.has(pointer.length) && pointers.has(pointer);
  const write = (value: Json, pointer: string): string => {
    if (typeof value === 'string' && NUMBER.test(value) && isListed(pointer)) return value;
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
