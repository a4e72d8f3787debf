import type { JsonObject } from '@countersign/core';
import * as z from 'zod';
import { credentialKeys, loginSchema, routeKeys } from '../access/schema.ts';
import { addressSchema } from '../address.ts';
import { plainHeadersSchema } from '../http/headers.ts';
import { environmentSchema } from '../processes.ts';
import { sizeSchema } from '../size.ts';
import { jsonSchema, keysIn } from '../steps.ts';

export const settingsSchema = z.strictObject({
  command: z.string().min(1).optional().describe('The program of a server that speaks over stdio.'),
  args: z.array(z.string()).optional().describe("The command's arguments. Reviewers see them."),
  cwd: z
    .string()
    .optional()
    .describe("The folder that the command runs in. The default is the configuration's."),
  env: environmentSchema.optional().describe("The command's environment variables. Reviewers see them."),
  url: addressSchema.optional().describe('The endpoint of a server that speaks Streamable HTTP.'),
  headers: plainHeadersSchema.optional().describe('Headers for every request to url. Reviewers see them.'),
  max_reply: sizeSchema.default('8MiB').describe('The largest message that is read.'),
  ...routeKeys,
});

export const credentialSchema = z.strictObject({
  env: environmentSchema.optional().describe('Secret environment variables for the command.'),
  ...credentialKeys,
  login: loginSchema.optional(),
});

export const stepSchema = z.strictObject({
  tool: z
    .string()
    .regex(/^[^{}]+$/, 'Write the name of a tool. It cannot be an expression.')
    .describe("The name of one of the server's tools."),
  arguments: z
    .union([z.record(z.string(), jsonSchema), z.string()])
    .optional()
    .describe('The arguments of the tool: a map, or one expression that yields one.'),
  absent_error: z
    .string()
    .min(1)
    .optional()
    .describe('A regular expression (RE2) for the error texts that mean that there is no such thing.'),
  no_effect_error: z
    .string()
    .min(1)
    .optional()
    .describe('A regular expression (RE2) for the error texts that prove that a write changed nothing.'),
  hold_after_error: z
    .boolean()
    .optional()
    .describe('With false, a write that the tool answers with an error stays unknown, but frees its target.'),
  numbers: z
    .array(z.string().min(1))
    .optional()
    .describe('Arguments whose digits are sent as a JSON number, such as a 64-bit id.'),
  one_page: z.boolean().optional().describe('The first page of a list is enough.'),
  lossy_text: z.boolean().optional().describe('An observation may hold U+FFFD, the mark of lost bytes.'),
});

export type McpSettings = z.infer<typeof settingsSchema>;
export type McpCredential = z.infer<typeof credentialSchema>;
export type McpStep = z.infer<typeof stepSchema>;
export type McpRequest = {
  readonly server: JsonObject;
  readonly tool: string;
  readonly definition_sha256: string;
  readonly arguments: JsonObject;
  readonly absent_error?: string;
  readonly no_effect_error?: string;
  readonly hold_after_error?: boolean;
  /** JSON Pointers to the strings of `arguments` that are sent as numbers. */
  readonly numbers?: readonly string[];
  readonly one_page?: boolean;
  readonly lossy_text?: boolean;
};

/** A tool as its server lists it. */
export interface McpTool {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
  readonly inputSchema: JsonObject;
  readonly outputSchema?: JsonObject;
  readonly annotations?: JsonObject;
  readonly execution?: { readonly taskSupport?: string };
}

export function reasonToRefuseSettings(settings: McpSettings): string | undefined {
  const [needed, other] = keysIn(settings, ['command', 'url']);
  if (needed === undefined || other !== undefined) return 'Give the mcp connection either command or url.';
  const [stray] = keysIn(
    settings,
    needed === 'url' ? ['args', 'cwd', 'env'] : ['headers', 'ca_file', 'proxy'],
  );
  return stray && `An mcp connection with ${needed} does not take ${stray}. Remove it.`;
}
