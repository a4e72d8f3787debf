import * as z from 'zod';
import { sizeSchema } from '../size.ts';

export const settingsSchema = z.strictObject({
  root: z.string().min(1).describe('The folder that every path stays inside.'),
  max_size: sizeSchema.default('8MiB').describe('The largest content that is read or written.'),
});

const path = (description: string) => z.string().min(1).optional().describe(description);

export const stepSchema = z.strictObject({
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

export type FilesSettings = z.infer<typeof settingsSchema>;
export type FilesStep = z.infer<typeof stepSchema>;
