import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, Names, sha256, type NamesRecord } from '@countersign/core';
import * as z from 'zod';
import { createSecretFile, readSecretFile, replaceSecretFile } from './secret-files.ts';

export const NAMES_FILE = 'names.json';

const namesSchema = z.object({
  secret: z.string().min(32),
  hasUnkeyedPast: z.boolean(),
  hasLogBegun: z.boolean().optional(),
});

type NamesSecret = z.infer<typeof namesSchema>;

/** Creates the secret with which the log's public names are hashed, unless the folder has one. */
export function createNamesSecret(folder: string, hasUnkeyedPast: boolean): void {
  const secret = randomBytes(32).toString('base64url');
  createSecretFile(join(folder, NAMES_FILE), () => `${JSON.stringify({ secret, hasUnkeyedPast })}\n`);
}

export function readNamesSecret(folder: string): NamesSecret {
  const file = join(folder, NAMES_FILE);
  if (!existsSync(file)) {
    throw new InputError(
      `${file} is missing, and without that secret every key that agents have used would count as new. Restore it from a backup, or for a separate service run \`countersign cluster prepare\` again.`,
    );
  }
  return readSecretFile(file, namesSchema, 'the secret');
}

/** Keys are made before their log, so only this tells an empty store that is new from one that is wrong. */
export const hasLogBegun = (folder: string): boolean =>
  existsSync(join(folder, NAMES_FILE)) && readNamesSecret(folder).hasLogBegun === true;

export function noteLogBegun(folder: string): void {
  const held = readNamesSecret(folder);
  if (held.hasLogBegun) return;
  try {
    replaceSecretFile(join(folder, NAMES_FILE), `${JSON.stringify({ ...held, hasLogBegun: true })}\n`);
  } catch {
    // Keys may be mounted read-only. The witness still knows that the log has begun.
  }
}

export const recordOfSecret = ({ secret, hasUnkeyedPast }: NamesSecret): NamesRecord => ({
  fingerprint: sha256(`countersign-names:${secret}`),
  hasUnkeyedPast,
});

/** Throws unless the folder holds the secret that the log has recorded. */
export function namesFor(folder: string, logId: string, record: NamesRecord): Names {
  const held = readNamesSecret(folder);
  if (recordOfSecret(held).fingerprint === record.fingerprint)
    return new Names(logId, held.secret, record.hasUnkeyedPast);
  throw new InputError(
    `${join(folder, NAMES_FILE)} is not the secret that this log was written with, and with it every key that agents have used would count as new. Put the original back.`,
  );
}
