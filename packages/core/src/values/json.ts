import { hash } from 'node:crypto';
import { configure } from 'safe-stable-stringify';

export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: Json;
}

export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isJsonArray = (value: unknown): value is readonly Json[] => Array.isArray(value);

// Sorted keys and JavaScript's own numbers and strings are all that RFC 8785 asks for.
const canonicalize = configure({ strict: true });

/** The RFC 8785 form: equal values give equal text, whatever the order of their keys. */
export const canonicalJson = (value: unknown): string => canonicalize(value) ?? 'null';

export const sha256 = (bytes: string | Uint8Array): string => hash('sha256', bytes, 'hex');

export const hashJson = (value: unknown): string => sha256(canonicalJson(value));

export const sameJson = (left: unknown, right: unknown): boolean =>
  canonicalJson(left) === canonicalJson(right);

export const mapValues = (object: JsonObject, map: (value: Json, key: string) => Json): JsonObject =>
  Object.fromEntries(Object.keys(object).map((key) => [key, map(object[key] as Json, key)]));

/** Replaces every string value at any depth, and every key if `mapKey` is given. */
export function mapStrings(
  value: Json,
  mapValue: (text: string) => Json,
  mapKey: (key: string) => string = (key) => key,
): Json {
  if (typeof value === 'string') return mapValue(value);
  if (isJsonArray(value)) return value.map((item) => mapStrings(item, mapValue, mapKey));
  if (!isJsonObject(value)) return value;
  const mapped: Record<string, Json> = {};
  for (const key of Object.keys(value)) {
    const [name, item] = [mapKey(key), mapStrings(value[key] as Json, mapValue, mapKey)];
    // Assigning this one name would change the object's prototype instead.
    if (name !== '__proto__') mapped[name] = item;
    else
      Object.defineProperty(mapped, name, {
        value: item,
        enumerable: true,
        writable: true,
        configurable: true,
      });
  }
  return mapped;
}
