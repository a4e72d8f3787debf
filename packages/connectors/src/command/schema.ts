import * as z from 'zod';
import { environmentSchema } from '../processes.ts';
import { sizeSchema } from '../size.ts';

export const settingsSchema = z.strictObject({
  program: z.string().min(1).describe("A path, or a name to look for on the connection's PATH."),
  cwd: z.string().optional().describe("The folder that it runs in. The default is the configuration's."),
  env: environmentSchema.optional().describe('Environment variables. Reviewers see them.'),
  max_output: sizeSchema.default('1MiB').describe('The most that it may print before it is killed.'),
});

export const credentialSchema = z.strictObject({
  env: environmentSchema.describe('Secret environment variables. They are never shown or recorded.'),
});

const exitCodes = z.array(z.int().min(1).max(255)).optional();

export const stepSchema = z.strictObject({
  args: z.array(z.string()).describe('The arguments. Each item is exactly one.'),
  stdin: z.string().optional().describe('Text for standard input.'),
  files: z.array(z.string()).optional().describe('Files under cwd whose contents the approval covers.'),
  output: z.enum(['text', 'json']).optional().describe('How standard output is read. The default is text.'),
  one_page: z.boolean().optional().describe('The first page of a list is enough.'),
  absent_exit_codes: exitCodes.describe('Exit codes by which the program says that there is no such thing.'),
  result_exit_codes: z
    .union([z.literal('any'), z.array(z.int().min(0).max(255)).min(1)])
    .optional()
    .describe(
      'Exit codes, besides 0, that are ordinary results. The result then has the code and both outputs.',
    ),
  no_effect_exit_codes: exitCodes.describe('Exit codes that prove that a write changed nothing.'),
});

export type CommandSettings = z.infer<typeof settingsSchema>;
export type CommandCredential = z.infer<typeof credentialSchema>;
export type CommandStep = z.infer<typeof stepSchema>;
