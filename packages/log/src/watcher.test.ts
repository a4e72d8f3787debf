import { join } from 'node:path';
import { activeStops, holdStream, ok, placeStop, STOPS, takeTarget } from '@countersign/core';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { newLog } from './log.fixture.ts';

const stop = (stopId) => (stops) =>
  placeStop(stops, { stopId, scope: {}, by: 'oncall', trigger: null, evidence: [], reason: 'Why not.' });
const stopIds = async (source) => activeStops(await source.load(STOPS)).map(({ stopId }) => stopId);
const take = (proposalId) => takeTarget([], { proposalId, conditional: false }).events;
const [FIRST, SECOND] = ['a', 'b'].map((digit) => holdStream(digit.repeat(24)));

/** A following process whose tail brings nothing, so that only `catchUp` can tell it of others' events. */
async function withSilentTail() {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const log = newLog();
  const store = Object.assign(Object.create(log.store), {
    append: vi.fn((...runs) => log.store.append(...runs)),
    read: vi.fn((...args) => log.store.read(...args)),
    readLast: vi.fn((...args) => log.store.readLast(...args)),
    tail: () => [],
  });
  const edit = (sql) => new Database(join(log.folder, 'log.db')).exec(sql).close();
  return { log, store, edit, other: log.as('approval').journal, ...(await log.following(store)) };
}

test('after a catch-up, a stream is read only if someone else has appended to it', async () => {
  const { store, watcher, journalOf, other } = await withSilentTail();
  await stopIds(watcher);
  await journalOf('approval').record(STOPS, stop('ours'));
  store.read.mockClear();
  await watcher.catchUp();
  expect(await stopIds(watcher)).toEqual(['ours']);
  expect(store.read).not.toHaveBeenCalled();

  await other.record(STOPS, stop('theirs'));
  await watcher.catchUp();
  expect(await stopIds(watcher)).toEqual(['ours', 'theirs']);
});

test('a stream that this process has just begun is loaded without a read, and still shows what others add', async () => {
  const { log, store, watcher, journalOf } = await withSilentTail();
  const holdersOf = async () => (await watcher.load(FIRST)).map(({ proposalId }) => proposalId);
  await journalOf('executor').record(FIRST, () => take('ours'));
  store.read.mockClear();
  expect(await holdersOf()).toEqual(['ours']);
  expect(store.read).not.toHaveBeenCalled();

  await log.as('executor').journal.record(FIRST, () => take('theirs'));
  await watcher.catchUp();
  expect(await holdersOf()).toEqual(['theirs']);
});

test('an event that is appended while its stream is being read is not missed', async () => {
  const { log, store, watcher, other } = await withSilentTail();
  store.read.mockImplementationOnce(async (...args) => {
    const before = await log.store.read(...args);
    await other.record(STOPS, stop('meanwhile'));
    await watcher.catchUp();
    return before;
  });
  expect(await stopIds(watcher)).toEqual([]);
  expect(await stopIds(watcher)).toEqual(['meanwhile']);
});

test('a copy of an old event breaks its stream at the next catch-up', async () => {
  const { watcher, other, edit } = await withSilentTail();
  await other.record(STOPS, stop('one'));
  await watcher.catchUp();
  await stopIds(watcher);
  edit('INSERT INTO events (stream, revision, event) SELECT stream, 1, event FROM events');
  await watcher.catchUp();
  await expect(stopIds(watcher)).rejects.toThrow('revision 1 should stand here');
});

test('a row that hides which stream it is in breaks that stream at the next catch-up', async () => {
  const { watcher, edit } = await withSilentTail();
  await stopIds(watcher);
  edit(`INSERT INTO events (stream, revision, event) VALUES ('stops', 0, '{"stream":"other","revision":0}')`);
  await watcher.catchUp();
  await expect(stopIds(watcher)).rejects.toThrow('stops');
});

test('an event that is swapped behind the end of the log is noticed within a second', async () => {
  const { log, watcher, other, edit } = await withSilentTail();
  await other.record(STOPS, stop('one'));
  await log.probe();
  await watcher.catchUp();
  await stopIds(watcher);
  edit(`UPDATE events SET event = json_set(event, '$.id', 'another') WHERE stream = 'stops'`);
  expect(await stopIds(watcher)).toEqual(['one']);
  vi.advanceTimersByTime(1000);
  await expect(stopIds(watcher)).rejects.toThrow('lost events');
});

test('a rollback is found by the next catch-up, even if other events have taken the place', async () => {
  const { log, reader, watcher, other, edit } = await withSilentTail();
  await other.record(STOPS, stop('lost'));
  await watcher.catchUp();
  edit('DELETE FROM events');
  await log.probe();
  await watcher.catchUp();
  expect(reader.witness.loss.message).toContain('lost events');
  await expect(stopIds(watcher)).rejects.toThrow('lost events');
});

test('a row that is no event leaves the stops to be set and read', async () => {
  const { watcher, other, edit } = await withSilentTail();
  await stopIds(watcher);
  edit(`INSERT INTO events (stream, revision, event) VALUES ('junk', 0, 'not JSON')`);
  await other.record(STOPS, stop('behind the junk'));
  await watcher.catchUp();
  expect(await stopIds(watcher)).toEqual(['behind the junk']);
});

test('a new stream is written without a read, and a wrong guess that it is new loses nothing', async () => {
  const { log, store, journalOf } = await withSilentTail();
  const journal = journalOf('executor');
  await journal.record(FIRST, () => take('ours'));
  expect(store.readLast).not.toHaveBeenCalled();

  await log.as('executor').journal.record(SECOND, () => take('theirs'));
  const holders = await journal.record(SECOND, (held) => (held.length > 0 ? [] : take('ours')));
  expect(holders).toMatchObject([{ proposalId: 'theirs' }]);
});

test('events that were prepared share an append, and hold back the rest if their stream has moved', async () => {
  const { log, store, reader, watcher, journalOf } = await withSilentTail();
  const prepare = async (stream) => [{ stream, from: await watcher.fold(stream), drafts: take('ours') }];
  const stopAfter = (prepared, stopId) =>
    journalOf('executor').changeAfter(prepared, STOPS, (stops) => ok(stop(stopId)(stops)));
  const [free, contested] = [await prepare(FIRST), await prepare(SECOND)];
  expect(await stopAfter(free, 'first')).toMatchObject({ ok: true });
  expect(store.append).toHaveBeenCalledOnce();

  await log.as('executor').journal.record(SECOND, () => take('theirs'));
  expect(await stopAfter(contested, 'second')).toBeUndefined();
  expect(await stopIds(reader)).toEqual(['first']);
});

test.each([
  ['executor', []],
  ['approval', ['first']],
])(
  'if the %s key is retired during a shared commit, no event that rests on it counts',
  async (signer, left) => {
    const { log, store, reader, journalOf } = await withSilentTail();
    store.append.mockImplementationOnce(async (...runs) => {
      await log.retire(signer);
      vi.advanceTimersByTime(3000);
      return log.store.append(...runs);
    });
    const nextStep = { journal: journalOf('approval'), decide: stop('second') };
    await journalOf('executor')
      .change(STOPS, (stops) => ok(stop('first')(stops)), nextStep)
      .catch((error) => expect(error.message).toContain('was rotated'));
    expect(await stopIds(reader)).toEqual(left);
    await log.as('admin').journal.record(STOPS, stop('later'));
    expect(await stopIds(log.as('policy').reader)).toEqual([...left, 'later']);
  },
);

test('while another connection holds the write lock, reads are answered and appends wait for it', async () => {
  const { log, reader, journalOf } = await withSilentTail();
  const locker = new Database(join(log.folder, 'log.db')).exec('BEGIN IMMEDIATE');
  const appending = journalOf('approval').record(STOPS, stop('patient'));
  await expect.poll(() => log.store.waiting).toHaveLength(1);
  await new Promise((resolve) => setImmediate(resolve));
  expect(await stopIds(reader)).toEqual([]);
  locker.close();
  await appending;
  expect(await stopIds(reader)).toEqual(['patient']);
});
