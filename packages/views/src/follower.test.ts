import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NewerReleaseError } from '@countersign/core';
import { newLog } from '@countersign/log/fixture';
import { deleteWalDatabase } from '@countersign/store';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FileFollower } from './file-follower.ts';
import { ViewUnavailableError } from './outage.ts';

const SCHEMA = {
  reset: 'DROP TABLE IF EXISTS seen; CREATE TABLE seen (position TEXT)',
  prepare: (db) => ({
    db,
    add: db.prepare('INSERT INTO seen VALUES (?)'),
    all: db.prepare('SELECT position FROM seen ORDER BY rowid').pluck(),
  }),
};

/** Lists the events' positions as they were applied, and would list one twice if it were applied twice. */
class Positions extends FileFollower {
  summarise(entries, summary = []) {
    summary.push(...entries);
    return summary;
  }

  async prepareRows(entries) {
    await this.beforeWriting?.();
    return (rows) => entries.forEach(({ position }) => rows.add.run(position));
  }

  whole = () => this.askWhole(this.asking((rows) => rows.all.all()));
  partial = () => this.askPartial(this.asking((rows) => rows.all.all()));
}

const fileOf = ({ folder }) => join(folder, 'view.db');

function follow(log, { version = 1, file = fileOf(log), batchSize = 2 } = {}) {
  const view = new Positions(file, { ...SCHEMA, version }, { ...log.as('projector'), batchSize });
  onTestFinished(() => view.close());
  return view;
}

async function probe(log, count) {
  const positions = [];
  while (positions.length < count) positions.push(await log.probe());
  return positions;
}

function damagePageOf(file, table) {
  const db = new Database(file);
  const page = db.prepare('SELECT rootpage FROM sqlite_schema WHERE name = ?').pluck().get(table);
  db.close();
  writeFileSync(file, readFileSync(file).fill(0, (page - 1) * 4096, page * 4096));
}

test('a new view follows from the end at once, says that it is partial, and fills in history newest first', async () => {
  const log = newLog();
  const [view, [p1, p2, p3, p4, p5]] = [follow(log), await probe(log, 5)];
  expect(await view.partial()).toEqual({ value: [p5, p4], isComplete: false });
  const p6 = await log.probe();
  expect([await view.partial(), view.isComplete()]).toEqual([
    { value: [p5, p4, p6], isComplete: false },
    false,
  ]);
  expect(await view.whole()).toEqual([p5, p4, p6, p3, p2, p1]);
  expect([(await view.partial()).isComplete, view.isComplete()]).toEqual([true, true]);
});

test('a view that is far behind goes on at the end, and fills in what it skipped', async () => {
  const log = newLog();
  const view = follow(log, { batchSize: 1 });
  await view.catchUp();
  const positions = await probe(log, 44);
  expect(await view.partial()).toEqual({
    value: [...positions.slice(0, 40), positions[43]],
    isComplete: false,
  });
  expect((await view.whole()).slice(40)).toEqual(positions.slice(40).reverse());
});

test('a fill that was stopped fails whoever waits for it, and the next process goes on where it ended', async () => {
  const log = newLog();
  const [first, positions] = [follow(log), await probe(log, 7)];
  await first.catchUp();
  const running = first.keepUpToDate(60_000);
  first.beforeWriting = () => void running.stop();
  await expect(first.whole()).rejects.toThrow(ViewUnavailableError);
  expect((await first.partial()).value).toHaveLength(4);
  expect(await follow(log).whole()).toEqual(positions.reverse());
});

test('two followers that share a file apply each event once, also when one overtakes the other', async () => {
  const log = newLog();
  const [slow, quick, positions] = [follow(log), follow(log), await probe(log, 5)];
  const overtaking = (work) => () => ((slow.beforeWriting = undefined), work());
  slow.beforeWriting = overtaking(quick.catchUp);
  await slow.catchUp();
  slow.beforeWriting = overtaking(quick.whole);
  await slow.whole();
  positions.push(await log.probe());
  slow.beforeWriting = overtaking(async () => (positions.push(await log.probe()), quick.catchUp()));
  for (const view of [slow, quick]) expect((await view.whole()).sort()).toEqual(positions);
});

test('a view reads only the events that it has not heard of, and never skips to those that it has', async () => {
  const log = newLog();
  const view = follow(log, { batchSize: 10 });
  await view.catchUp();
  const [p1, p2, p3, p4] = await probe(log, 4);
  view.hear('', p1, [{ position: p1 }]);
  view.hear(p1, p2, [{ position: p2 }]);
  view.hear(p3, p4, [{ position: p4 }]);
  const readAll = vi.spyOn(log.store, 'readAll');
  expect(await view.whole()).toEqual([p1, p2, p3, p4]);
  expect(readAll.mock.calls).toEqual([[p2, 10]]);
});

test('a follower carries on where its file ends, and starts again under a new schema', async () => {
  const log = newLog();
  const position = await log.probe();
  await follow(log).catchUp();
  expect(follow(log).position).toBe(position);
  const upgraded = follow(log, { version: 2 });
  expect([upgraded.position, await upgraded.whole()]).toEqual([undefined, [position]]);
});

const DAMAGE = {
  'is no database': (file) => writeFileSync(file, 'not a database, only some text'),
  'has a bad page among its rows': (file) => damagePageOf(file, 'seen'),
  'has a bad page among its cursors': (file) => damagePageOf(file, 'cursors'),
  'was cut short': (file) => writeFileSync(file, readFileSync(file).subarray(0, 2 * 4096)),
  'has lost a table': (file) => new Database(file).exec('DROP TABLE seen').close(),
};

test.each(
  Object.keys(DAMAGE).flatMap((damage) => ['whole', 'partial', 'written'].map((use) => [damage, use])),
)('a file that %s is rebuilt by the use that meets the damage: %s', async (damage, use) => {
  const log = newLog();
  const [earlier, positions] = [follow(log), [await log.probe()]];
  await earlier.catchUp();
  await earlier.close();
  DAMAGE[damage](fileOf(log));
  if (use === 'written') positions.push(await log.probe());
  const view = follow(log, { batchSize: 5 });
  const answer = use === 'whole' ? { value: await view.whole(), isComplete: true } : await view.partial();
  expect(answer).toEqual({ value: positions.reverse(), isComplete: true });
  expect(view.context.logger.warn).toHaveBeenCalledOnce();
});

test('when one process replaces a file, the others move to the new one and keep no rows of the old', async () => {
  const log = newLog();
  const [one, other, first] = [follow(log), follow(log), await log.probe()];
  for (const view of [one, other]) await view.catchUp();
  const second = await log.probe();
  other.beforeWriting = async () => {
    other.beforeWriting = undefined;
    deleteWalDatabase(fileOf(log));
    await one.catchUp();
  };
  expect(await other.whole()).toEqual([second, first]);
});

test('while another process holds the lock, a partial answer still comes, and says so', async () => {
  const log = newLog();
  const [view, first] = [follow(log), await log.probe()];
  await view.catchUp();
  const holder = new Database(fileOf(log)).exec('BEGIN IMMEDIATE');
  const second = await log.probe();
  // As after an earlier question has waited in vain.
  view.isBehind = true;
  expect(await view.partial()).toEqual({ value: [first], isComplete: false });
  expect(follow(log).position).toBe(first);
  holder.close();
  expect([await view.whole(), view.isComplete()]).toEqual([[first, second], true]);
});

test('while its disk is full a view answers from what it has, and afterwards it catches up', async () => {
  const log = newLog();
  const [view, first] = [follow(log), await log.probe()];
  await view.catchUp();
  const db = await view.askWhole(view.asking((rows) => rows.db));
  db.exec(
    'CREATE TABLE ballast (bytes); CREATE TRIGGER grow AFTER INSERT ON seen BEGIN INSERT INTO ballast VALUES (zeroblob(9999)); END',
  );
  db.pragma('max_page_count = 1');
  const second = await log.probe();
  expect(await view.partial()).toEqual({ value: [first], isComplete: false });
  await expect(view.whole()).rejects.toThrow('disk is full');
  db.pragma('max_page_count = 1000');
  expect(await view.whole()).toEqual([first, second]);
});

test('a file that is ahead of its log is rebuilt, with a warning', async () => {
  const [longer, restored] = [newLog(), newLog()];
  await probe(longer, 2);
  await follow(longer).catchUp();
  const position = await restored.probe();
  const view = follow(restored, { file: fileOf(longer) });
  await view.resetIfAhead();
  expect(await view.whole()).toEqual([position]);
  expect(view.context.logger.warn).toHaveBeenCalledOnce();
});

test('a view never moves past an event from a newer release, forwards or backwards', async () => {
  const log = newLog();
  const [view, position] = [follow(log), await log.probe()];
  await view.catchUp();
  await log.append('approval', { stream: 'plans', type: 'PlanApproved' });
  await probe(log, 2);
  await expect(view.catchUp()).rejects.toThrow(NewerReleaseError);
  expect(view.position).toBe(position);
  const fresh = follow(log, { file: join(log.folder, 'fresh.db') });
  await expect(fresh.whole()).rejects.toThrow(NewerReleaseError);
  expect(fresh.isComplete()).toBe(false);
});
