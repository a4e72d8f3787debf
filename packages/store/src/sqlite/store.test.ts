import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as aTurn } from 'node:timers/promises';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { openSqliteStore } from './store.ts';
import { describeStoreContract, newStream, storedEvent } from '../store.contract.ts';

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

test('whatever two connections append, each reads what a new connection reads', async () => {
  const step = fc.record({ by: fc.nat(1), stream: fc.nat(2), isPrivate: fc.boolean(), from: fc.nat(6) });
  let runs = 0;
  const readsAlike = async (steps) => {
    const file = join(folder, `shared-${runs++}.db`);
    const [stores, lengths] = [
      [openSqliteStore(file), openSqliteStore(file)],
      [0, 0, 0],
    ];
    for (const { by, stream, isPrivate, from } of steps) {
      const name = `stream-${stream}`;
      await stores[by].append([storedEvent(name, lengths[stream]++, isPrivate ? 'text' : undefined)]);
      const readFrom = (store) =>
        Promise.all([store.read(name, from), store.readLast(name), store.readAll(String(from), 3)]);
      const newcomer = openSqliteStore(file);
      for (const store of stores) expect(await readFrom(store)).toEqual(await readFrom(newcomer));
      await newcomer.close();
    }
    await Promise.all(stores.map((store) => store.close()));
  };
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 16 }), readsAlike), {
    seed: 1,
    numRuns: 15,
  });
});

test('a read after a known event gives what follows it, and fails if that event is not there', async () => {
  const [store, stream] = [openSqliteStore(join(folder, 'known.db')), newStream()];
  const [first, second] = [storedEvent(stream, 0), storedEvent(stream, 1, 'private')];
  await store.append([first, second]);
  expect(await store.read(stream, 1, first.event.id)).toEqual([second]);
  expect(await store.read(stream, 2, second.event.id)).toEqual([]);
  await expect(store.read(stream, 2, first.event.id)).rejects.toThrow('has lost events');
  await expect(store.read(stream, 3, second.event.id)).rejects.toThrow('has lost events');
  await store.close();
});

test('text that is not JSON is damage to its stream, and no outage', async () => {
  const file = join(folder, 'garbled.db');
  const store = openSqliteStore(file);
  onTestFinished(() => store.close());
  const [garbled, unsealed] = [storedEvent('garbled', 0), storedEvent('unsealed', 0, 'private')];
  await store.append([garbled], [unsealed]);
  new Database(file)
    .exec(
      "UPDATE events SET event = '{' WHERE position = 1; UPDATE events SET payload = '{' WHERE position = 2",
    )
    .close();
  expect(await store.readAll(undefined, 9)).toMatchObject([{ heldIn: 'garbled' }, { event: unsealed.event }]);
  await expect(store.read('garbled')).rejects.toThrow('not a Countersign event');
  await expect(store.read('garbled', 1, garbled.event.id)).rejects.toThrow('has lost events');
  await expect(store.read('unsealed')).rejects.toThrow('its private payload is damaged');
  expect(await store.append([garbled])).toBe('conflict');
});

test('a reader far behind its own appends misses none of them', async () => {
  const store = openSqliteStore(join(folder, 'long.db'));
  const events = Array.from({ length: 5000 }, () => storedEvent(newStream(), 0));
  await Promise.all(events.map((stored) => store.append([stored])));
  const ids = [];
  for (
    let page = await store.readAll(undefined, 333);
    page.length > 0;
    page = await store.readAll(page.at(-1).position, 333)
  )
    ids.push(...page.map(({ event }) => event.id));
  expect(ids).toEqual(events.map(({ event }) => event.id));
  await store.close();
});

test('nothing of a commit that failed is read back', async () => {
  const store = openSqliteStore(join(folder, 'failed.db'));
  const [good, twice] = [storedEvent(newStream(), 0), storedEvent(newStream(), 0)];
  const results = await Promise.allSettled([store.append([good]), store.append([twice, twice])]);
  expect(results).toMatchObject([{ status: 'rejected' }, { status: 'rejected' }]);
  expect([await store.readLast(good.event.stream), await store.readAll(undefined, 10)]).toEqual([
    undefined,
    [],
  ]);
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

test('reads of large payloads take turns with other work, and a small read does not wait for them', async () => {
  const store = openSqliteStore(':memory:');
  onTestFinished(() => store.close());
  const [large, small] = [storedEvent(newStream(), 0, 'x'.repeat(300_000)), storedEvent(newStream(), 0, 'x')];
  await store.append([large], [small]);
  const order = [];
  const read = async (stored, name) => {
    expect(await store.read(stored.event.stream)).toEqual([stored]);
    order.push(name);
  };
  const reading = [read(large, 'first'), read(large, 'second')];
  await aTurn();
  await Promise.all([...reading, read(small, 'small')]);
  expect(order.at(-1)).toBe('second');
});
