import { z } from 'zod';
import type { ConfigFault, ConnectorType } from '../connector.ts';
import { sizeSchema } from '../size.ts';
import { fault, keysIn, reviewOneOf, reviewWriteOnly } from '../steps.ts';
import type { FilesRequest } from './request.ts';

const READS = ['read', 'list'] as const;
const WRITES = ['write', 'delete', 'move'] as const;

const settings = z.strictObject({
  root: z.string().min(1).describe('The folder that every path stays inside.'),
  max_size: sizeSchema.default('8MiB').describe('The largest content that is read or written.'),
});

const path = (description: string) => z.string().min(1).optional().describe(description);

const step = z.strictObject({
  read: path('The file to read.'),
  list: path('The folder to list. "." is the root.'),
  write: path('The file to create or replace.'),
  delete: path('The file to delete.'),
  move: path('The file to move.'),
  to: path('Where move puts the file. Nothing may be there yet.'),
  content: z.string().optional().describe('What write puts in the file.'),
  encoding: z
    .enum(['text', 'base64', 'none'])
    .optional()
    .describe('The form of the content: text (the default), base64, or none to read only its hash and size.'),
});

export type FilesSettings = z.infer<typeof settings>;
export type FilesStep = z.infer<typeof step>;

function reviewPair(step: FilesStep, verb: keyof FilesStep, companion: keyof FilesStep): ConfigFault[] {
  if ((step[verb] === undefined) === (step[companion] === undefined)) return [];
  return step[verb] === undefined
    ? [fault(companion, `Only ${verb} takes "${companion}". Remove it.`)]
    : [fault(verb, `Add "${companion}" beside ${verb}.`)];
}

function reviewEncoding({ encoding, read, write }: FilesStep): ConfigFault[] {
  if (encoding === undefined || read !== undefined) return [];
  if (write === undefined) return [fault('encoding', 'Only read and write take "encoding". Remove it.')];
  return encoding === 'none' ? [fault('encoding', 'Use text or base64 for a write.')] : [];
}

export const filesType: ConnectorType<FilesSettings, FilesStep, FilesRequest> = {
  settings,
  credential: z.strictObject({}).describe("Files are reached with the service's own account."),
  step,
  reviewStep: (step, { use }) => [
    ...reviewOneOf(step, [...READS, ...WRITES]),
    ...reviewWriteOnly(step, WRITES, use),
    ...(use === 'write' ? keysIn(step, READS) : []).map((key) =>
      fault(key, `${key} changes nothing. Give the action "effect: read", or use write, delete or move.`),
    ),
    ...keysIn(step, [...READS, ...WRITES, 'to'])
      .filter((key) => step[key]?.startsWith('/'))
      .map((key) => fault(key, 'Paths start at the root. Remove the leading "/".')),
    ...reviewPair(step, 'write', 'content'),
    ...reviewPair(step, 'move', 'to'),
    ...reviewEncoding(step),
  ],
  open: async (settings, context) => (await import('./connector.ts')).openFiles(settings, context),
};
