import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf, Names } from '@countersign/core';
import { z } from 'zod';

export const NAMES_FILE = 'names.json';

const namesSchema = z.object({ secret: z.string().min(32), hasUnkeyedPast: z.boolean() });

/** Makes the secret behind the log's public names, unless the folder has one. First starts may race. */
export function createNamesSecret(folder: string, hasUnkeyedPast: boolean): void {
  const file = join(folder, NAMES_FILE);
  if (existsSync(file)) return;
  const draft = `${file}.${randomUUID()}`;
  const content = JSON.stringify({ secret: randomBytes(32).toString('base64url'), hasUnkeyedPast });
  writeFileSync(draft, `${content}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
}

export function readNames(folder: string, logId: string): Names {
  const file = join(folder, NAMES_FILE);
  try {
    const { secret, hasUnkeyedPast } = namesSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
    return new Names(logId, secret, hasUnkeyedPast);
  } catch (cause) {
    throw new InputError(`Cannot read the secret ${file}: ${messageOf(cause)}`, { cause });
  }
}
