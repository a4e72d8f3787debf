import { isUtf8 } from 'node:buffer';
import { InputError, parseJson } from '@countersign/core';
import { ExpressionError } from './errors.ts';
import { asInteger, asString, mismatch, type Implementation, type Value } from './values.ts';

function asBytes(value: Value, usedBy: string): Buffer {
  if (!(value instanceof Uint8Array)) throw mismatch(usedBy, 'bytes', value);
  return Buffer.from(value.buffer, value.byteOffset, value.length);
}

export function bytesAsText(value: Value, usedBy: string): string {
  const bytes = asBytes(value, usedBy);
  if (!isUtf8(bytes)) throw new ExpressionError(`${usedBy} needs bytes that are UTF-8`);
  return bytes.toString();
}

function json(value: Value): Value {
  try {
    return parseJson(bytesAsText(value, 'json()'));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The cause may quote a key, which may be private.
    throw new ExpressionError(
      'json() needs valid JSON, with no repeated key and no number that would be rounded',
    );
  }
}

function at(value: Value, position: Value): number {
  const byte = asBytes(value, 'at()')[asInteger(position, 'at()')];
  if (byte === undefined) throw new ExpressionError('at() got a position that is out of range');
  return byte;
}

export const bytesFunctions: Record<string, Implementation> = {
  'bytes/1': (value) => (value instanceof Uint8Array ? value : Buffer.from(asString(value, 'bytes()'))),
  '.string/1': (value) => bytesAsText(value, 'string()'),
  '.hex/1': (value) => asBytes(value, 'hex()').toString('hex'),
  '.base64/1': (value) => asBytes(value, 'base64()').toString('base64'),
  '.json/1': json,
  '.at/2': at,
};
