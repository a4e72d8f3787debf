import { parseShape } from '@countersign/config';
import { decodeUtf8, InputError, parseJson, type Json } from '@countersign/core';
import type { z } from 'zod';

const MAX_REPORTED_FAULTS = 5;
const MAX_FAULT_LENGTH = 300;

function decodeBody(bytes: Buffer): string {
  try {
    return decodeUtf8(bytes);
  } catch {
    throw new InputError('The request body is not UTF-8.');
  }
}

export const parseBody = (bytes: Buffer): Json | undefined =>
  bytes.length === 0 ? undefined : parseJson(decodeBody(bytes));

/** Throws an `InputError` that names each field at fault. */
export function parseInput<Output>(what: string, schema: z.ZodType<Output>, value: unknown): Output {
  const parsed = parseShape(schema, value);
  if (parsed.ok) return parsed.value;
  const faults = parsed.reason
    .slice(0, MAX_REPORTED_FAULTS)
    .map(({ path, message }) => `${[what, ...path].join('.')}: ${message}`.slice(0, MAX_FAULT_LENGTH));
  throw new InputError(faults.join(' '));
}
