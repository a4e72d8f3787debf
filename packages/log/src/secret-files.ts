import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { InputError, messageOf } from '@countersign/core';
import * as z from 'zod';

function writeDraftOf(file: string, content: string): string {
  const draft = `${file}.${randomUUID()}`;
  writeFileSync(draft, content, { mode: 0o600, flush: true });
  return draft;
}

/** Creates a file that only its owner can read, unless it exists. It is safe for two first starts to race. */
export function createSecretFile(file: string, makeContent: () => string): void {
  if (existsSync(file)) return;
  const draft = writeDraftOf(file, makeContent());
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
}

/** A reader sees the old content or the new, and only the file's owner sees either. */
export function replaceSecretFile(file: string, content: string): void {
  renameSync(writeDraftOf(file, content), file);
}

/** Reads a JSON file. `what` names it in the error. */
export function readSecretFile<Content>(file: string, schema: z.ZodType<Content>, what: string): Content {
  try {
    return schema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (cause) {
    // The parser's error would quote the secret.
    const why =
      cause instanceof SyntaxError || cause instanceof z.ZodError ? 'it is damaged' : messageOf(cause);
    throw new InputError(`Cannot read ${what} ${file}: ${why}. Restore it from a backup.`);
  }
}
