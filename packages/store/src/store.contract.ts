import { randomUUID } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';

export const newStream = () => `operation-${randomUUID().replaceAll('-', '')}`;

export function storedEvent(stream, revision, value?) {
  const event = {
    format: 1,
    logId: 'contract',
    stream,
    revision,
    id: randomUUID(),
    type: 'Tested',
    timeMs: 1_700_000_000_000 + revision,
    keyId: 'key',
    previousHash: null,
    data: { text: 'Zoë ☃', fraction: 0.1, nested: { list: [1, null] } },
    payloadHash: value === undefined ? null : 'hash',
    signature: 'signature',
  };
  return value === undefined ? { event } : { event, payload: { salt: 'salt', value } };
}

/** What every event store must do. `connect` gives another connection to one log, which may hold events. */
export function describeStoreContract(name, connect) {
  const open = async () => {
    const store = await connect();
    onTestFinished(() => store.close());
    return store;
  };

  describe(`${name} keeps the store contract`, () => {
    test('a missing stream is empty', async () => {
      const store = await open();
      expect(await store.read(newStream())).toEqual([]);
      expect(await store.readLast(newStream())).toBeUndefined();
    });

    test('another connection reads an acknowledged append whole, from any revision', async () => {
      const [writer, reader, stream] = [await open(), await open(), newStream()];
      const events = [
        storedEvent(stream, 0, { note: 'a' }),
        storedEvent(stream, 1),
        storedEvent(stream, 2, null),
      ];
      expect(await writer.append(events)).toBe('appended');
      expect(await reader.read(stream)).toEqual(events);
      expect(await reader.read(stream, 1)).toEqual(events.slice(1));
      expect(await reader.read(stream, 3)).toEqual([]);
      expect(await reader.readLast(stream)).toEqual(events[2]);
    });

    test('a connection that has read the end of a stream sees at once what another appends to it', async () => {
      const [reader, writer, stream] = [await open(), await open(), newStream()];
      const events = [0, 1, 2].map((revision) => storedEvent(stream, revision));
      await reader.append(events.slice(0, 1));
      const position = await reader.head();
      for (const revision of [1, 2]) {
        expect(await reader.read(stream, revision)).toEqual([]);
        expect(await reader.readLast(stream)).toEqual(events[revision - 1]);
        await writer.append([events[revision]]);
        expect(await reader.read(stream, revision)).toEqual([events[revision]]);
        expect(await reader.readLast(stream)).toEqual(events[revision]);
      }
      const later = await reader.readAll(position, 100);
      expect(later.map(({ event }) => event)).toEqual([events[1].event, events[2].event]);
    });

    test('an append behind or ahead of the stream writes nothing', async () => {
      const [store, stream] = [await open(), newStream()];
      expect(await store.append([storedEvent(stream, 1)])).toBe('conflict');
      const first = storedEvent(stream, 0);
      await store.append([first]);
      expect(await store.append([storedEvent(stream, 0), storedEvent(stream, 1)])).toBe('conflict');
      expect(await store.append([storedEvent(stream, 2)])).toBe('conflict');
      expect(await store.read(stream)).toEqual([first]);
    });

    test('runs for several streams are appended in order, up to the first that conflicts', async () => {
      const store = await open();
      const [first, second, third] = [newStream(), newStream(), newStream()].map((name) =>
        storedEvent(name, 0),
      );
      expect(await store.append([first], [storedEvent(second.event.stream, 1)], [third])).toBe('conflict');
      expect(await store.read(third.event.stream)).toEqual([]);
      expect(await store.append([first], [second], [third])).toBe('appended');
      const newest = await store.readAllBefore(undefined, 3);
      expect(newest.map(({ event }) => event)).toEqual([third.event, second.event, first.event]);
    });

    test('of many contenders for one revision exactly one wins', async () => {
      const [stores, stream] = [[await open(), await open()], newStream()];
      const claims = Array.from({ length: 30 }, (_, index) => storedEvent(stream, 0, index));
      const results = await Promise.all(claims.map((claim, index) => stores[index % 2].append([claim])));
      expect(results.filter((result) => result === 'appended')).toHaveLength(1);
      expect(await stores[0].read(stream)).toEqual([claims[results.indexOf('appended')]]);
    });

    test('repeating an append succeeds and writes nothing, even after later events', async () => {
      const [store, stream] = [await open(), newStream()];
      const events = [storedEvent(stream, 0, 'once'), storedEvent(stream, 1)];
      await store.append([events[0]]);
      await store.append([events[1]]);
      expect(await store.append([events[0]])).toBe('appended');
      expect(await store.read(stream)).toEqual(events);
    });

    test('a payload of several megabytes comes back whole', async () => {
      const [store, stream] = [await open(), newStream()];
      const large = storedEvent(stream, 0, 'é😀x'.repeat(700_000));
      await store.append([large]);
      expect(await store.read(stream)).toEqual([large]);
    });

    test('the whole log is paged in order, without payloads, by positions that sort', async () => {
      const store = await open();
      const start = await store.head();
      const events = Array.from({ length: 5 }, (_, index) => storedEvent(newStream(), 0, index));
      for (const event of events) await store.append([event]);
      const first = await store.readAll(start, 3);
      const entries = [...first, ...(await store.readAll(first[2].position, 3))];
      expect(first).toHaveLength(3);
      expect(entries).toEqual(events.map(({ event }) => ({ event, position: expect.any(String) })));
      const positions = entries.map((entry) => entry.position);
      expect([...new Set(positions)].sort()).toEqual(positions);
      expect(await store.head()).toBe(positions[4]);
    });

    test('the whole log is paged backwards too, from its end to its start', async () => {
      const store = await open();
      for (let index = 0; index < 5; index++) await store.append([storedEvent(newStream(), 0, index)]);
      const newest = await store.readAllBefore(undefined, 3);
      const older = await store.readAllBefore(newest[2].position, 2);
      expect(newest[0].position).toBe(await store.head());
      expect([...newest, older[0]].reverse()).toEqual(await store.readAll(older[1].position, 10));
      const [first, second] = await store.readAll(undefined, 2);
      expect(await store.readAllBefore(second.position, 10)).toEqual([first]);
      expect(await store.readAllBefore(first.position, 10)).toEqual([]);
    });

    test('while several connections write at once, a reader that follows the log misses nothing', async () => {
      const [reader, ...writers] = [await open(), await open(), await open(), await open()];
      const start = await reader.head();
      const [paged, tailed, following] = [[], [], new AbortController()];
      const tail = (async () => {
        for await (const entries of reader.tail(start, following.signal)) tailed.push(...entries);
      })();
      const readOn = async () => paged.push(...(await reader.readAll(paged.at(-1)?.position ?? start, 100)));
      let paging = Promise.resolve();
      const writeStream = async (writer) => {
        const stream = newStream();
        for (let revision = 0; revision < 5; revision++) {
          // Appends of unequal size take unequal time, which invites them to overtake each other.
          await writer.append([storedEvent(stream, revision, 'x'.repeat(revision % 2 ? 1 : 50_000))]);
          paging = paging.then(readOn);
        }
      };
      await Promise.all([...writers, ...writers].map(writeStream));
      await paging;

      const whole = await reader.readAll(start, 100);
      expect(whole).toHaveLength(30);
      expect(paged).toEqual(whole);
      await expect.poll(() => tailed).toEqual(whole);
      following.abort();
      await tail;
    });

    test('a tail catches up, follows another connection, and ends when aborted', async () => {
      const [writer, reader, stream] = [await open(), await open(), newStream()];
      const start = await writer.head();
      await writer.append([storedEvent(stream, 0)]);
      const [seen, following] = [[], new AbortController()];
      const tail = (async () => {
        for await (const entries of reader.tail(start, following.signal)) {
          seen.push(...entries.map(({ event }) => event.revision));
        }
      })();
      await expect.poll(() => seen).toEqual([0]);
      await writer.append([storedEvent(stream, 1, 'private'), storedEvent(stream, 2)]);
      await expect.poll(() => seen).toEqual([0, 1, 2]);
      following.abort();
      await tail;
    });

    test('a read stops at its limit, and can leave the payloads out', async () => {
      const [store, stream] = [await open(), newStream()];
      const events = [0, 1, 2, 3].map((revision) => storedEvent(stream, revision, 'private'));
      await store.append(events);
      expect(await store.read(stream, 1, events[0].event.id, { limit: 2 })).toEqual(events.slice(1, 3));
      expect(await store.read(stream, 3, undefined, { limit: 2 })).toEqual(events.slice(3));
      expect(await store.read(stream, 0, undefined, { limit: 1, withoutPayloads: true })).toEqual([
        { event: events[0].event },
      ]);
    });

    test('a record that is not an event fails reads of its own stream, and no read of the whole log', async () => {
      const [store, stream] = [await open(), newStream()];
      await store.append([storedEvent(newStream(), 0)]);
      const start = await store.head();
      const [stray, later] = [
        { ...storedEvent(stream, 0).event, data: 'by hand' },
        storedEvent(newStream(), 0),
      ];
      await store.append([{ event: stray }], [later]);
      const entries = await store.readAll(start, 10);
      expect(entries).toMatchObject([
        { isMisplaced: true, heldIn: stream, event: { stream, revision: 0, type: 'Unreadable', data: {} } },
        later,
      ]);
      expect(await store.readAllBefore(undefined, 2)).toEqual(entries.toReversed());
      expect(await store.entryAt(stream, 0)).toEqual(entries[0]);
      for await (const [first] of store.tail(start, new AbortController().signal)) {
        expect(first).toEqual(entries[0]);
        break;
      }
      const untrusted = { name: 'IntegrityError', stream, revision: 0 };
      await expect(store.read(stream)).rejects.toMatchObject(untrusted);
      await expect(store.readLast(stream)).rejects.toMatchObject(untrusted);
    });

    test('a store that counts its rows finds none missing', async () => {
      const [store, stream] = [await open(), newStream()];
      const events = [0, 1, 2].map((revision) => storedEvent(stream, revision));
      await store.append(events);
      expect(await store.findLoss()).toBeUndefined();
      if (!store.countMissingRows) return;
      expect(await store.countMissingRows(true)).toBe(0);
      const marks = [events[1].event, { stream, revision: 9 }, { stream: newStream(), revision: 0 }];
      expect(await store.countRowsUpTo(marks)).toEqual([2, 3, 0]);
    });

    test('every connection sees the mark of an unfinished copy, which is no part of the log', async () => {
      const [store, other] = [await open(), await open()];
      const head = await store.head();
      for (const isUnfinished of [false, true, true, false]) {
        await store.markAsUnfinishedCopy(isUnfinished);
        expect(await other.isUnfinishedCopy()).toBe(isUnfinished);
      }
      expect(await other.readAll(head, 9)).toEqual([]);
    });

    test('erasing a payload keeps its event and the other payloads', async () => {
      const [store, stream] = [await open(), newStream()];
      const events = [storedEvent(stream, 0, 'erase me'), storedEvent(stream, 1, 'keep me')];
      await store.append(events);
      await store.erasePayloads([events[0].event]);
      await store.erasePayloads([events[0].event]);
      const left = [{ event: events[0].event }, events[1]];
      expect(await store.read(stream)).toEqual(left);
      expect(await store.attachPayloads(events.map(({ event }) => event))).toEqual(left);
    });
  });
}
