import { parseShape } from '@countersign/config';
import { decodeUtf8, InputError, isJsonObject, parseJson, type Json } from '@countersign/core';
import type { z } from 'zod';
import { FieldsError, findFieldFaults } from './field-faults.ts';

const MAX_REPORTED_FAULTS = 5;
const MAX_FAULT_LENGTH = 300;
/** For a list that is a field of the request itself. Arguments and evidence may hold longer ones. */
const MAX_FIELD_ITEMS = 1000;

const isLongList = (value: unknown) => Array.isArray(value) && value.length > MAX_FIELD_ITEMS;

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
  // The schema would describe a fault in every item before it counted them.
  const long = isJsonObject(value) ? Object.keys(value).find((key) => isLongList(value[key])) : undefined;
  if (long !== undefined)
    throw new InputError(
      `${what}.${long.slice(0, MAX_FAULT_LENGTH)}: may have at most ${MAX_FIELD_ITEMS} items.`,
    );
  const parsed = parseShape(schema, value);
  if (parsed.ok) return parsed.value;
  const faults = parsed.reason
    .slice(0, MAX_REPORTED_FAULTS)
    .map(({ path, message }) => `${[what, ...path].join('.')}: ${message}`.slice(0, MAX_FAULT_LENGTH));
  throw new FieldsError(faults.join(' '), findFieldFaults(schema, value, MAX_REPORTED_FAULTS));
}
