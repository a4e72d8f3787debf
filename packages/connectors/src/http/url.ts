import {
  InputError,
  isJsonArray,
  isJsonObject,
  messageOf,
  type Json,
  type JsonObject,
} from '@countersign/core';
import { compileTemplate, type RenderedPart } from '@countersign/expressions';

export const MAX_URL_LENGTH = 16_384;

const DOT_SEGMENT = /^(\.|%2e){1,2}$/i;
/** Some proxies decode an encoded slash before they resolve dots, so `..%2Fadmin` is not safe either. */
const SEPARATOR_ONCE_DECODED = /%2f|%5c/i;

function encodeValue(text: string): string {
  try {
    return encodeURIComponent(text);
  } catch {
    throw new InputError('A value in the request is not valid Unicode text.');
  }
}

/** Escapes that configuration wrote by hand are kept. */
const encodeLiteral = (text: string): string => encodeURI(text).replace(/%25(?=[\da-f]{2})/gi, '%');

function checkSegment(segment: string): void {
  if (segment === '' || segment.split(SEPARATOR_ONCE_DECODED).some((name) => DOT_SEGMENT.test(name))) {
    throw new InputError('A value in the path is empty or has "." or ".." as a name. Give a real name.');
  }
}

/** Joins a path and its query so that only the literal parts give it structure. */
export function encodePath(parts: readonly RenderedPart[]): string {
  const [first] = parts;
  if (first === undefined || first.fromExpression || !first.text.startsWith('/')) {
    throw new Error('Begin the path with "/". The connection gives the address.');
  }
  let encoded = '';
  const filledSegments: number[] = [];
  for (const { text, fromExpression } of parts) {
    if (!fromExpression) {
      if (text.includes('#')) throw new Error('A path has no fragment. Write "#" as %23.');
      encoded += encodeLiteral(text);
      continue;
    }
    if (!encoded.includes('?')) filledSegments.push(encoded.split('/').length - 1);
    else if (encoded.lastIndexOf('=') < Math.max(encoded.indexOf('?'), encoded.lastIndexOf('&'))) {
      throw new Error('After "?" an expression may only be a value. Write name={{ … }}.');
    }
    encoded += encodeValue(text);
  }
  const [path = ''] = encoded.split('?', 1);
  path.split('/').forEach((segment, index) => {
    if (filledSegments.includes(index)) checkSegment(segment);
    else if (DOT_SEGMENT.test(segment)) throw new Error('Remove "." and ".." from the path.');
  });
  return encoded;
}

/** What is wrong with a path template whatever its expressions yield. */
export function reasonToRefusePath(template: string): string | undefined {
  let parts;
  try {
    parts = compileTemplate(template);
  } catch {
    // The loader checks every template and reports this one with its position.
    return undefined;
  }
  try {
    encodePath(
      parts.map((part) =>
        part.kind === 'literal'
          ? { text: part.literal, fromExpression: false }
          : { text: 'x', fromExpression: true },
      ),
    );
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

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

/**
 * Encodes a query or a form. A list of plain values repeats its name, and null is left out. Anything deeper nests
 * as Stripe takes it: `metadata[order]` and `items[0][price]`.
 */
export function encodeFields(fields: JsonObject): string {
  return Object.entries(fields)
    .flatMap(([name, value]) => {
      if (!isJsonArray(value)) return nestedPairs(name, value);
      return value.some((item) => isJsonObject(item) || isJsonArray(item))
        ? nestedPairs(name.replace(/\[\]$/, ''), value)
        : value.flatMap((item) => nestedPairs(name, item));
    })
    .join('&');
}
