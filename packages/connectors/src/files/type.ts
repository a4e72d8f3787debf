import * as z from 'zod';
import type { ConfigFault, ConnectorType } from '../connector.ts';
import { fault, keysIn, validateOneOf, validateWriteOnly } from '../steps.ts';
import type { FilesRequest } from './request.ts';
import { settingsSchema, stepSchema, type FilesSettings, type FilesStep } from './schema.ts';

const READS = ['read', 'list'] as const;
const WRITES = ['write', 'delete', 'move'] as const;
const PATH_KEYS = [...READS, ...WRITES, 'to'] as const;

function validatePair(step: FilesStep, verb: keyof FilesStep, companion: keyof FilesStep): ConfigFault[] {
  if ((step[verb] === undefined) === (step[companion] === undefined)) return [];
  return step[verb] === undefined
    ? [fault(companion, `Only ${verb} takes "${companion}". Remove it.`)]
    : [fault(verb, `Add "${companion}" beside ${verb}.`)];
}

function validateEncoding({ encoding, read, write }: FilesStep): ConfigFault[] {
  if (encoding === undefined || read !== undefined) return [];
  if (write === undefined) return [fault('encoding', 'Only read and write take "encoding". Remove it.')];
  return encoding === 'none' ? [fault('encoding', 'Use text or base64 for a write.')] : [];
}

export const filesType: ConnectorType<FilesSettings, FilesStep, FilesRequest> = {
  settings: settingsSchema,
  credential: z.strictObject({}).describe("Files are reached with the service's own account."),
  step: stepSchema,
  paths: { keys: PATH_KEYS },
  validateStep: (step, { use }) => [
    ...validateOneOf(step, [...READS, ...WRITES]),
    ...validateWriteOnly(step, WRITES, use),
    ...(use === 'write' ? keysIn(step, READS) : []).map((key) =>
      fault(key, `${key} changes nothing. Give the action "effect: read", or use write, delete or move.`),
    ),
    ...keysIn(step, PATH_KEYS)
      .filter((key) => step[key]?.startsWith('/'))
      .map((key) => fault(key, 'Paths start at the root. Remove the leading "/".')),
    ...validatePair(step, 'write', 'content'),
    ...validatePair(step, 'move', 'to'),
    ...validateEncoding(step),
  ],
  open: async (settings, context) => (await import('./connector.ts')).openFiles(settings, context),
};
