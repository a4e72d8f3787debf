import { z } from 'zod';
import type { ConnectorType } from '../connector.ts';
import { environmentSchema } from '../processes.ts';
import { sizeSchema } from '../size.ts';
import { reviewReadOnly, reviewWriteOnly } from '../steps.ts';
import { argumentFault } from './arguments.ts';
import type { CommandRequest } from './request.ts';

const settings = z.strictObject({
  program: z.string().min(1).describe("A path, or a name to look for on the connection's PATH."),
  cwd: z.string().optional().describe("The folder that it runs in. The default is the configuration's."),
  env: environmentSchema.optional().describe('Environment variables. Reviewers see them.'),
  max_output: sizeSchema.default('1MiB').describe('The most that it may print before it is killed.'),
});

const credential = z.strictObject({
  env: environmentSchema.describe('Secret environment variables. They are never shown or recorded.'),
});

const exitCodes = z.array(z.int().min(1).max(255)).optional();

const step = z.strictObject({
  args: z.array(z.string()).describe('The arguments. Each item is exactly one.'),
  stdin: z.string().optional().describe('Text for standard input.'),
  files: z.array(z.string()).optional().describe('Files under cwd whose contents the approval covers.'),
  output: z.enum(['text', 'json']).optional().describe('How standard output is read. The default is text.'),
  one_page: z.boolean().optional().describe('The first page of a list is enough.'),
  absent_exit_codes: exitCodes.describe('Exit codes by which the program says that there is no such thing.'),
  no_effect_exit_codes: exitCodes.describe('Exit codes that prove that a write changed nothing.'),
});

export type CommandSettings = z.infer<typeof settings>;
export type CommandCredential = z.infer<typeof credential>;
export type CommandStep = z.infer<typeof step>;

export const commandType: ConnectorType<CommandSettings, CommandStep, CommandRequest, CommandCredential> = {
  settings,
  credential,
  step,
  reviewStep: (step, { use }) => [
    ...step.args.flatMap((template, index) => {
      const message = argumentFault(template);
      return message === undefined ? [] : [{ path: ['args', index], message }];
    }),
    ...reviewWriteOnly(step, ['no_effect_exit_codes'], use),
    ...reviewReadOnly(step, 'absent_exit_codes', use),
    ...reviewReadOnly(step, 'one_page', use),
  ],
  open: async (settings, context) => (await import('./connector.ts')).openCommand(settings, context),
};
