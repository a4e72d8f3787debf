import type { Json } from '@countersign/core';
import * as z from 'zod';

export const name = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,127}$/, 'must be letters, digits, `_`, `.` and `-`, at most 128 of them');

const PLAIN_NAME = /[\p{L}\p{N}][\p{L}\p{M}\p{N}_.+@|'-]{0,254}/u;
/** The signs that RFC 5322 allows before the `@` without quotes. None but `_` may come first, where it could pass for a flag. */
const ADDRESS = /[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.!#$%&'*+/=?^`{|}~-]{0,63}@[\p{L}\p{M}\p{N}.-]{1,190}/u;

export const personName = z
  .string()
  .regex(
    new RegExp(`^(?:${PLAIN_NAME.source}|${ADDRESS.source})$`, 'u'),
    'must be a name without spaces, or an email address',
  );

export const variableName = z
  .string()
  .regex(/^[A-Za-z]\w*$/, 'must be letters, digits and `_`, so that expressions can name it');

export const expression = z.string().min(1).describe('A CEL expression.');

export const template = z.string().describe('Text in which {{ }} holds a CEL expression.');

/** YAML that was read by the core schema is JSON already. */
export const json = z.unknown().nonoptional() as z.ZodType<Json>;

export const targetPattern = z
  .string()
  .regex(/^[^\p{Cc}]{1,1024}$/u, 'must be 1 to 1,024 characters, none of them a control character')
  .describe('A target name. * stops at a slash and ** does not.');

/** A heading with nothing under it reads as null in YAML, and means the same as no heading. */
export const section = <Schema extends z.ZodType>(schema: Schema, empty: z.input<Schema>) =>
  z.preprocess((value) => value ?? empty, schema).prefault(empty);
