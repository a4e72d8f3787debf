import { isUtf8 } from 'node:buffer';
import { countValues, InputError, parseJson } from '@countersign/core';
import { spend, STEPS } from './budget.ts';
import { ExpressionError } from './errors.ts';
import { asInteger, asString, mismatch, type Implementation, type Value } from './values.ts';

const STEPS_PER_BUFFER = 40;
const STEPS_PER_PARSED_VALUE = 100;

function asBytes(value: Value, usedBy: string): Buffer {
  if (!(value instanceof Uint8Array)) throw mismatch(usedBy, 'bytes', value);
  return Buffer.from(value.buffer, value.byteOffset, value.length);
}

/** For a caller that makes text of all of them. */
function asBytesToWrite(value: Value, usedBy: string): Buffer {
  const bytes = asBytes(value, usedBy);
  spend(STEPS_PER_BUFFER + 2 * bytes.length * STEPS.builtChar);
  return bytes;
}

function toBytes(value: Value): Uint8Array {
  if (value instanceof Uint8Array) return value;
  const text = asString(value, 'bytes()');
  spend(STEPS_PER_BUFFER + text.length * STEPS.builtChar);
  return Buffer.from(text);
}

export function bytesAsText(value: Value, usedBy: string): string {
  const bytes = asBytesToWrite(value, usedBy);
  if (!isUtf8(bytes)) throw new ExpressionError(`${usedBy} needs bytes that are UTF-8`);
  return bytes.toString();
}

function json(value: Value): Value {
  const text = bytesAsText(value, 'json()');
  spend(countValues(text) * STEPS_PER_PARSED_VALUE);
  try {
    return parseJson(text, Infinity);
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
  'bytes/1': toBytes,
  '.string/1': (value) => bytesAsText(value, 'string()'),
  '.hex/1': (value) => asBytesToWrite(value, 'hex()').toString('hex'),
  '.base64/1': (value) => asBytesToWrite(value, 'base64()').toString('base64'),
  '.json/1': json,
  '.at/2': at,
};
