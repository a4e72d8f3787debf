import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newLog } from '@countersign/log/fixture';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { openCursorFile } from './cursors.ts';

const fileOf = ({ folder }) => join(folder, 'cursors.db');
const open = (log, { store } = log) => openCursorFile(fileOf(log), store, log.as('projector').logger);

async function savedIn(log, other = log) {
  const cursors = await open(log, other);
  await cursors.close();
  return cursors.get('relay');
}

test('a cursor only moves forward, whichever process saves it', async () => {
  const log = newLog();
  const [earlier, later] = [await log.probe(), await log.probe()];
  const [quick, slow] = [await open(log), await open(log)];
  quick.save('relay', later);
  quick.save('relay', earlier);
  slow.save('relay', earlier);
  for (const cursors of [quick, slow]) await cursors.close();
  expect([quick.get('relay'), await savedIn(log), slow.get('checkpoints')]).toEqual([
    later,
    later,
    undefined,
  ]);
});

test('cursors are forgotten if the log was replaced by a shorter one', async () => {
  const log = newLog();
  const cursors = await open(log);
  cursors.save('relay', await log.probe());
  await cursors.close();
  expect(await savedIn(log, newLog())).toBeUndefined();
});

test('cursors move on while their file is locked, and are saved once it is free', async () => {
  const log = newLog();
  const [cursors, position] = [await open(log), await log.probe()];
  const holder = new Database(fileOf(log)).exec('BEGIN IMMEDIATE');
  cursors.save('relay', position);
  const closing = cursors.close();
  expect(cursors.get('relay')).toBe(position);
  holder.close();
  await closing;
  expect(await savedIn(log)).toBe(position);
});

test('a damaged file of cursors is begun again', async () => {
  const log = newLog();
  writeFileSync(fileOf(log), 'not a database, only some text');
  const [cursors, position] = [await open(log), await log.probe()];
  cursors.save('relay', position);
  await cursors.close();
  expect(await savedIn(log)).toBe(position);
});
