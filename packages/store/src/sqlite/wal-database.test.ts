import { chmodSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openWalDatabase } from './wal-database.ts';

test.each([
  ['a new file', () => undefined],
  ['a backup that was copied in', (file) => (writeFileSync(file, ''), chmodSync(file, 0o644))],
])('other users of the machine cannot read %s, nor the files beside it', (_, putInPlace) => {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-mode-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  putInPlace(join(folder, 'log.db'));
  const db = openWalDatabase(join(folder, 'log.db')).exec('CREATE TABLE payloads (text)');
  const othersMay = readdirSync(folder).map((name) => [name, statSync(join(folder, name)).mode & 0o007]);
  db.close();
  expect(Object.fromEntries(othersMay)).toEqual({ 'log.db': 0, 'log.db-shm': 0, 'log.db-wal': 0 });
});
