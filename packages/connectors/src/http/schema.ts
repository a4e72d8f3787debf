import * as z from 'zod';
import { credentialKeys, routeKeys } from '../access/schema.ts';
import { addressSchema } from '../address.ts';
import { sizeSchema } from '../size.ts';
import { guaranteeKeys, jsonSchema } from '../steps.ts';
import { STYLES } from './fields.ts';
import { plainHeadersSchema } from './headers.ts';

export const settingsSchema = z.strictObject({
  url: addressSchema.describe('The address of the API, with a base path if it has one.'),
  headers: plainHeadersSchema.optional().describe('Headers for every request. Reviewers see them.'),
  max_reply: sizeSchema.default('8MiB').describe('The largest reply that is read.'),
  ...routeKeys,
});

export const credentialSchema = z.strictObject({
  ...credentialKeys,
  query: z
    .record(z.string().min(1), z.string())
    .optional()
    .describe('Query parameters that authenticate. They are never shown or recorded.'),
});

const path = (method: string) =>
  z.string().optional().describe(`The path to ${method}. Each expression in it is one segment.`);

const styles = (of: string) =>
  z
    .record(z.string(), z.enum(STYLES))
    .optional()
    .describe(`How lists and maps in ${of} are written, by field.`);

export const stepSchema = z.strictObject({
  get: path('GET'),
  post: path('POST'),
  put: path('PUT'),
  patch: path('PATCH'),
  delete: path('DELETE'),
  query: z
    .record(z.string(), jsonSchema)
    .optional()
    .describe('Query parameters. A list repeats its name, a map nests in brackets, and null is left out.'),
  query_styles: styles('query'),
  headers: plainHeadersSchema.optional().describe('Headers for this request. Reviewers see them.'),
  body: jsonSchema.optional().describe('The body, sent as JSON.'),
  form: z
    .union([
      z.record(z.string(), jsonSchema),
      z.string().regex(/^\{\{.*\}\}$/s, 'must be a map of fields, or one expression that gives one.'),
    ])
    .optional()
    .describe('The body, sent as a URL-encoded form.'),
  form_styles: styles('form'),
  numbers: z
    .array(z.string().min(1))
    .optional()
    .describe('Fields of the body whose digits are sent as a JSON number, such as a 64-bit id.'),
  one_page: z.boolean().optional().describe('The first page of a list is enough.'),
  ...guaranteeKeys,
  key_header: z.string().optional().describe('Another header that carries the idempotency key.'),
  key_format: z.literal('uuid').optional().describe('Writes the idempotency key as a UUID.'),
});

export type HttpSettings = z.infer<typeof settingsSchema>;
export type HttpCredential = z.infer<typeof credentialSchema>;
export type HttpStep = z.infer<typeof stepSchema>;
