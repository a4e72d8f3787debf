import type { Json, JsonObject } from '@countersign/core';
import * as z from 'zod';
import { guaranteeKeys, jsonSchema } from '../steps.ts';

export const settingsSchema = z.strictObject({
  path: z
    .string()
    .regex(/^(?!.*\$\{).+\.m?[jt]s$/, 'Name a .js, .mjs, .ts or .mts file, without ${NAME}.')
    .describe('The JavaScript or TypeScript file that exports observe and apply.'),
  options: z
    .record(z.string(), jsonSchema)
    .optional()
    .describe('Values that every function gets. Reviewers see them.'),
});

export const credentialSchema = z
  .record(z.string(), z.string())
  .describe('Secrets that the functions get, by name.');

export const stepSchema = z.strictObject({
  call: z
    .string()
    .regex(/^[\w$.-]+$/, 'Write the name of a function. It cannot be an expression.')
    .describe("A function in the module's apply export for a write, otherwise in its observe export."),
  input: jsonSchema.optional().describe("The function's first argument."),
  one_page: z.boolean().optional().describe('The first page of a list is enough.'),
  ...guaranteeKeys,
});

export type ModuleSettings = z.infer<typeof settingsSchema>;
export type ModuleCredential = z.infer<typeof credentialSchema>;
export type ModuleStep = z.infer<typeof stepSchema>;
export type ModuleRequest = {
  readonly module: string;
  readonly call: string;
  readonly input: Json;
  readonly options?: JsonObject;
  readonly one_page?: boolean;
};
