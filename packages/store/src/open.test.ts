import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isServerUrl, openStore } from './open.ts';

test('the scheme says whether a location is a server', () => {
  const locations = ['esdb://host:2113', 'esdb+discover://a,b', 'mysql://host', 'esdb', 'data/log.db'];
  expect(locations.map(isServerUrl)).toEqual([true, true, false, false, false]);
});

test.each([
  '',
  'mysql://host/log',
  '://host',
  'host=db password=secret',
  'postgres:/db/log',
  'app:secret@db/log',
])('"%s" is refused, and is not taken for a file', async (location) => {
  await expect(openStore(location)).rejects.toThrow('must be a postgres:// or esdb:// URL, or the path');
});

test('a path opens SQLite, and creates the file unless it is opened only to read', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-open-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await expect(openStore(join(folder, 'log.db'), { readOnly: true })).rejects.toThrow('There is no log at');
  expect(readdirSync(folder)).toEqual([]);
  await (await openStore(join(folder, 'log.db'))).close();
  expect(readdirSync(folder)).toEqual(['log.db']);
});
