import { messageOf, type JsonObject } from '@countersign/core';
import { RE2JS } from 're2js';
import { z } from 'zod';
import { addressSchema } from '../address.ts';
import type { ConfigFault, ConnectorType } from '../connector.ts';
import { credentialHeadersSchema, plainHeadersSchema } from '../http/headers.ts';
import { environmentSchema } from '../processes.ts';
import { sizeSchema } from '../size.ts';
import { fault, jsonSchema, keysIn, reviewReadOnly, reviewWriteOnly } from '../steps.ts';
import { mcpAddressing } from './addressing.ts';

const settings = z.strictObject({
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
});

const credential = z.strictObject({
  env: environmentSchema.optional().describe('Secret environment variables for the command.'),
  headers: credentialHeadersSchema.optional().describe('Headers that authenticate to url.'),
});

const step = z.strictObject({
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
  numbers: z
    .array(z.string().min(1))
    .optional()
    .describe('Arguments whose digits are sent as a JSON number, such as a 64-bit id.'),
  one_page: z.boolean().optional().describe('The first page of a list is enough.'),
  lossy_text: z.boolean().optional().describe('An observation may hold U+FFFD, the mark of lost bytes.'),
});

export type McpSettings = z.infer<typeof settings>;
export type McpCredential = z.infer<typeof credential>;
export type McpStep = z.infer<typeof step>;
export type McpRequest = {
  readonly server: JsonObject;
  readonly tool: string;
  readonly definition_sha256: string;
  readonly arguments: JsonObject;
  readonly absent_error?: string;
  readonly no_effect_error?: string;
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
}

export function settingsFault(settings: McpSettings): string | undefined {
  const [needed, other] = keysIn(settings, ['command', 'url']);
  if (needed === undefined || other !== undefined) return 'Give the mcp connection either command or url.';
  const [stray] = keysIn(settings, needed === 'url' ? ['args', 'cwd', 'env'] : ['headers']);
  return stray && `An mcp connection with ${needed} does not take ${stray}. Remove it.`;
}

/** `^` or `\A`, after any flags. */
const ANCHORED = /^(\(\?[a-zA-Z-]+\))?(\^|\\A)/;

const UNANCHORED =
  'Begin it with ^, as in "^(Error: )?ENOENT". Errors often quote the arguments, so an agent could otherwise make one match.';

const reviewPatterns = (step: McpStep): ConfigFault[] =>
  keysIn(step, ['absent_error', 'no_effect_error']).flatMap((key) => {
    try {
      RE2JS.compile(step[key] ?? '');
      return ANCHORED.test(step[key] ?? '') ? [] : [fault(key, UNANCHORED)];
    } catch (error) {
      return [fault(key, `Write a regular expression in RE2 syntax: ${messageOf(error)}.`)];
    }
  });

export const mcpType: ConnectorType<McpSettings, McpStep, McpRequest, McpCredential> = {
  settings,
  credential,
  step,
  reviewStep(step, { use, settings }) {
    const message = settingsFault(settings);
    return [
      ...(message === undefined ? [] : [{ path: [], message }]),
      ...reviewPatterns(step),
      ...reviewWriteOnly(step, ['no_effect_error'], use),
      ...(['absent_error', 'one_page', 'lossy_text'] as const).flatMap((key) =>
        reviewReadOnly(step, key, use),
      ),
    ];
  },
  addressing: mcpAddressing,
  open: async (settings, context) => (await import('./connector.ts')).openMcp(settings, context),
};

/** Starts or reaches a server, lists all its tools, and lets it go. `${NAME}` must be filled in. */
export async function listMcpTools(
  connection: z.input<typeof settings>,
  secrets: McpCredential | undefined,
  folder: string,
): Promise<McpTool[]> {
  return (await import('./client.ts')).listOnce(settings.parse(connection), secrets, folder);
}
