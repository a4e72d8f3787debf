import { randomUUID } from 'node:crypto';
import { openEventStoreDb } from '@countersign/store';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { describeStoreContract, newStream, storedEvent } from '../../packages/store/src/store.contract.ts';
import { EVENT_STORE_NAME, eventStoreForTests } from './index.ts';

const server = await eventStoreForTests();
afterAll(() => server.stop());

describeStoreContract(`the adapter on ${EVENT_STORE_NAME}`, () => openEventStoreDb(server.url));

describe(`on ${EVENT_STORE_NAME}`, () => {
  async function open() {
    const store = await openEventStoreDb(server.url, { namespace: `test-${randomUUID()}` });
    onTestFinished(() => store.close());
    return store;
  }
  const eventsOf = (entries) => entries.map(({ event }) => event);
  const firstBatch = (store, after) =>
    store.tail(after, new AbortController().signal)[Symbol.asyncIterator]().next();

  test('logs in different namespaces share a server without meeting', async () => {
    const [quiet, busy, stream] = [await open(), await open(), newStream()];
    expect(await quiet.head()).toBeUndefined();
    const own = [storedEvent(stream, 0, 'ours'), storedEvent(stream, 1)];
    await quiet.append([own[0]]);
    const head = await quiet.head();
    const others = Array.from({ length: 100 }, (_, revision) => storedEvent(stream, revision, revision));
    expect(await busy.append(others)).toBe('appended');
    expect(await quiet.head()).toBe(head);
    await quiet.append([own[1]]);
    expect(eventsOf(await quiet.readAll(head, 1))).toEqual([own[1].event]);
    expect(eventsOf(await quiet.readAll(undefined, 10))).toEqual(eventsOf(own));
    expect(await busy.read(stream)).toEqual(others);
  });

  test('a position from beyond the end, another log or another store is refused', async () => {
    const [store, other] = [await open(), await open()];
    await other.append([storedEvent(newStream(), 0)]);
    await store.append([storedEvent(newStream(), 0)]);
    const beyond = '00000009000000000000-00000009000000000000';
    for (const position of [beyond, await other.head(), '0000000000000001']) {
      await expect(store.readAll(position, 10)).rejects.toThrow('not in this log');
      await expect(firstBatch(store, position)).rejects.toThrow('not in this log');
    }
  });

  test('repeating an append does not bring its erased payload back', async () => {
    const [store, stream] = [await open(), newStream()];
    const stored = storedEvent(stream, 0, 'erase me');
    await store.append([stored]);
    await store.erasePayloads([stored.event]);
    expect(await store.append([stored])).toBe('appended');
    expect(await store.append([storedEvent(stream, 0, 'a rival')])).toBe('conflict');
    expect(await store.read(stream)).toEqual([{ event: stored.event }]);
  });

  test('an event is not written when its payload cannot be', async () => {
    const [store, stream] = [await open(), newStream()];
    const stored = storedEvent(stream, 0, 'too early');
    await store.erasePayloads([stored.event]);
    await expect(store.append([stored])).rejects.toThrow('erased before it was written');
    expect(await store.read(stream)).toEqual([]);
  });

  test('an event copied without its payload reads as erased', async () => {
    const [store, stream] = [await open(), newStream()];
    const { event } = storedEvent(stream, 0, 'left behind');
    await store.append([{ event }]);
    expect(await store.read(stream)).toEqual([{ event }]);
  });

  test('an event or a payload over its limit is refused, and nothing is written', async () => {
    const [store, stream] = [await open(), newStream()];
    const event = { ...storedEvent(stream, 0).event, data: { text: 'x'.repeat(900_000) } };
    await expect(store.append([{ event }])).rejects.toThrow('over the limit of 900000 bytes');
    await expect(store.append([storedEvent(stream, 0, 'x'.repeat(2 ** 25))])).rejects.toThrow(
      'over the limit',
    );
    expect(await store.head()).toBeUndefined();
  });
});
