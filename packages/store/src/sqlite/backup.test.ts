import { copyFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { requireIntactBackup } from './backup.ts';

test("a backup beside a later log's write-ahead log is refused untouched, with the remedy", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [live, backup] = [join(folder, 'live.db'), join(folder, 'log.db')];
  const db = new Database(live);
  db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; CREATE TABLE events (event)');
  const append = () => db.exec('INSERT INTO events VALUES (randomblob(3000))');
  await db.backup(backup);
  for (let count = 0; count < 20; count++) append();
  db.pragma('wal_checkpoint(TRUNCATE)');
  append();
  copyFileSync(`${live}-wal`, `${backup}-wal`);
  db.close();

  const bytes = readFileSync(backup);
  expect(() => requireIntactBackup(backup)).toThrow(`delete ${backup}-wal and ${backup}-shm`);
  expect(readFileSync(backup)).toEqual(bytes);
  for (const suffix of ['-wal', '-shm']) rmSync(backup + suffix, { force: true });
  expect(() => requireIntactBackup(backup)).not.toThrow();
});
