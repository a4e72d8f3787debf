import { InputError, isJsonArray, isJsonObject, type Json, type JsonObject } from '@countersign/core';
import { encodeValue } from './url.ts';

export const STYLES = ['comma', 'space', 'pipe', 'brackets', 'flat', 'json'] as const;

export type Style = (typeof STYLES)[number];
export type Styles = Readonly<Record<string, Style>>;

const SEPARATORS = {
  comma: { sign: ',', encoded: ',' },
  space: { sign: ' ', encoded: '%20' },
  pipe: { sign: '|', encoded: '%7C' },
};

const isCollection = (value: Json) => isJsonArray(value) || isJsonObject(value);

function nestedPairs(name: string, value: Json): string[] {
  if (value === null) return [];
  if (typeof value !== 'object') return [`${encodeValue(name)}=${encodeValue(String(value))}`];
  return Object.entries(value).flatMap(([key, item]) => {
    // The target would read such a key as another field, or as a list.
    if (!/^[^[\]]+$/.test(key)) {
      throw new InputError(`A key inside the field "${name}" is empty or holds a square bracket.`);
    }
    return nestedPairs(`${name}[${key}]`, item);
  });
}

function defaultPairs(name: string, value: Json): string[] {
  if (!isJsonArray(value)) return nestedPairs(name, value);
  return value.some(isCollection)
    ? nestedPairs(name.replace(/\[\]$/, ''), value)
    : value.flatMap((item) => nestedPairs(name, item));
}

function joinedPair(name: string, value: Json, style: keyof typeof SEPARATORS): string[] {
  const { sign, encoded } = SEPARATORS[style];
  const items = isJsonObject(value) ? Object.entries(value).flat() : (value as readonly Json[]);
  const texts = items.map((item) => {
    // Most targets decode before they split, and would see two items where the rules saw one.
    if (typeof item === 'object' || String(item).includes(sign)) {
      throw new InputError(`Each item of the field "${name}" must be a plain value without a ${style}.`);
    }
    return encodeValue(String(item));
  });
  return texts.length > 0 ? [`${encodeValue(name)}=${texts.join(encoded)}`] : [];
}

function pairsOf(name: string, value: Json, style: Style | undefined): string[] {
  if (style === 'json') return nestedPairs(name, JSON.stringify(value));
  if (style === undefined || !isCollection(value)) return defaultPairs(name, value);
  if (style === 'brackets') return nestedPairs(name.replace(/\[\]$/, ''), value);
  if (style !== 'flat') return joinedPair(name, value, style);
  return isJsonObject(value)
    ? Object.entries(value).flatMap(([key, item]) => defaultPairs(key, item))
    : defaultPairs(name, value);
}

const styleOf = (styles: Styles, name: string) => (Object.hasOwn(styles, name) ? styles[name] : undefined);

/**
 * Encodes a query or a form. Unless a field has a style, a list of plain values repeats its name, and null is left
 * out. Anything deeper nests as Stripe takes it: `metadata[order]` and `items[0][price]`.
 */
export const encodeFields = (fields: JsonObject, styles: Styles = {}): string =>
  Object.entries(fields)
    .flatMap(([name, value]) => pairsOf(name, value, styleOf(styles, name)))
    .join('&');

/** The keys of a flat map become fields, so they could replace one of `others`, which rules may have judged. */
export function refuseFlatClashes(fields: JsonObject, styles: Styles, others: readonly string[]): void {
  const stemOf = (name: string) => name.replace(/\[.*/s, '').toLowerCase();
  const flat = Object.keys(fields).filter((name) => styleOf(styles, name) === 'flat');
  const taken = new Set(others.filter((name) => !flat.includes(name)).map(stemOf));
  for (const name of flat) {
    const keys = isJsonObject(fields[name]) ? Object.keys(fields[name]) : [];
    const clash = keys.find((key) => taken.has(stemOf(key)));
    if (clash !== undefined)
      throw new InputError(`The key "${clash}" inside the field "${name}" is the name of another field.`);
    for (const key of keys) taken.add(stemOf(key));
  }
}
