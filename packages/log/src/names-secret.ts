import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, linkSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf, Names, sha256, type NamesRecord } from '@countersign/core';
import { z } from 'zod';

export const NAMES_FILE = 'names.json';

const namesSchema = z.object({
  secret: z.string().min(32),
  hasUnkeyedPast: z.boolean(),
  hasLogBegun: z.boolean().optional(),
});

type NamesSecret = z.infer<typeof namesSchema>;

/** Creates a file that only its owner can read, unless it exists. It is safe for two first starts to race. */
export function createSecretFile(file: string, makeContent: () => string): void {
  if (existsSync(file)) return;
  const draft = `${file}.${randomUUID()}`;
  writeFileSync(draft, makeContent(), { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
}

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
  try {
    return namesSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (cause) {
    // The parser's error would quote the secret.
    const why =
      cause instanceof SyntaxError || cause instanceof z.ZodError ? 'it is damaged' : messageOf(cause);
    throw new InputError(`Cannot read the secret ${file}: ${why}. Restore it from a backup.`);
  }
}

/** Keys are made before their log, so only this tells an empty store that is new from one that is wrong. */
export const hasLogBegun = (folder: string): boolean =>
  existsSync(join(folder, NAMES_FILE)) && readNamesSecret(folder).hasLogBegun === true;

export function noteLogBegun(folder: string): void {
  const held = readNamesSecret(folder);
  if (held.hasLogBegun) return;
  const draft = join(folder, `${NAMES_FILE}.${randomUUID()}`);
  try {
    writeFileSync(draft, `${JSON.stringify({ ...held, hasLogBegun: true })}\n`, { mode: 0o600, flush: true });
    renameSync(draft, join(folder, NAMES_FILE));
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
