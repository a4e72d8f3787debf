import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { afterAll, expect, test } from 'vitest';
import { openSqliteStore } from './sqlite.ts';
import { describeStoreContract, newStream, storedEvent } from './store.contract.ts';

const folder = mkdtempSync(join(tmpdir(), 'countersign-store-'));
afterAll(() => rmSync(folder, { recursive: true }));

describeStoreContract('SQLite', () => openSqliteStore(join(folder, 'contract.db')));

test('an erased payload is gone from the files too', async () => {
  const store = openSqliteStore(join(folder, 'erased.db'));
  const stored = storedEvent(newStream(), 0, 'a private sentence');
  await store.append([stored]);
  await store.erasePayloads([stored.event]);
  const files = readdirSync(folder).filter((name) => name.startsWith('erased.db'));
  expect(files.filter((name) => readFileSync(join(folder, name)).includes('private sentence'))).toEqual([]);
  await store.close();
});

test('a log from a newer release, or a file that is no log, is refused by name', () => {
  const newer = new Database(join(folder, 'newer.db'));
  newer.pragma('user_version = 99');
  newer.close();
  expect(() => openSqliteStore(join(folder, 'newer.db'))).toThrow(/newer\.db: a newer Countersign/);
  writeFileSync(join(folder, 'text.db'), 'not a database, only some text');
  expect(() => openSqliteStore(join(folder, 'text.db'))).toThrow(/text\.db: file is not a database/);
});
