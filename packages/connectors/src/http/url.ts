import { InputError, messageOf } from '@countersign/core';
import { compileTemplate, type RenderedPart } from '@countersign/expressions';

export const MAX_URL_LENGTH = 16_384;

const DOT_SEGMENT = /^(\.|%2e){1,2}$/i;
/** Some proxies decode an encoded slash before they resolve dots, so `..%2Fadmin` is not safe either. */
const SEPARATOR_ONCE_DECODED = /%2f|%5c/i;

export function encodeValue(text: string): string {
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
