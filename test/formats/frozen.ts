import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

export const FROZEN = join(import.meta.dirname, 'v1');

export const readLines = (name) => readFileSync(join(FROZEN, name), 'utf8').trimEnd().split('\n');

export const exportedEntries = () =>
  readLines('export.jsonl')
    .slice(1, -1)
    .map((line) => JSON.parse(line));

/** Opening a log may change its file, so each test file works on a copy. */
export function copyFrozen(frozen = FROZEN) {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-test-'));
  cpSync(frozen, folder, { recursive: true });
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}
