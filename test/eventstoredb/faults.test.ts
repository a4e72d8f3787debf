import { inspect } from 'node:util';
import { InputError, IntegrityError, StoreUnavailableError } from '@countersign/core';
import { openEventStoreDb } from '@countersign/store';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { storedEvent } from '../../packages/store/src/store.contract.ts';
import { startStandIn } from './index.ts';

const STREAM = 'operation-1';
const LOG_STREAM = `countersign.log:${STREAM}`;
const numbered = (count, from = 0) =>
  Array.from({ length: count }, (_, index) => storedEvent(STREAM, from + index));
const upTo = (count) => [...Array(count).keys()];

async function start(options?) {
  const standIn = await startStandIn(options);
  onTestFinished(() => standIn.stop());
  return standIn;
}

async function connect(url, options?) {
  const store = await openEventStoreDb(url, { timeoutMs: 500, ...options });
  onTestFinished(() => store.close());
  return store;
}

async function open(options?) {
  const standIn = await start();
  return { standIn, store: await connect(standIn.url, options) };
}

function follow(store) {
  const [seen, following] = [[], new AbortController()];
  const ended = (async () => {
    for await (const entries of store.tail(undefined, following.signal)) {
      seen.push(...entries.map(({ event }) => event.revision));
    }
  })().catch((error) => error);
  return { seen, ended, stop: () => (following.abort(), ended) };
}

describe('appends, against faults of the EventStoreDB stand-in', () => {
  const cases = ['drop', 'silence', 'timeout', 'unavailable'].flatMap((effect) =>
    [false, true].map((afterWrite) => ({ effect, afterWrite })),
  );

  test.each(cases)(
    'an append is written once despite $effect (after the write: $afterWrite)',
    async (fault) => {
      const { standIn, store } = await open();
      const stored = storedEvent(STREAM, 0, 'private');
      standIn.inject({ on: 'append', stream: 'payload:', ...fault });
      standIn.inject({ on: 'append', stream: 'log:', ...fault });
      expect(await store.append([stored])).toBe('appended');
      expect(standIn.pendingFaults()).toBe(0);
      expect(await store.read(STREAM)).toEqual([stored]);
    },
  );

  test('of contenders whose answers are lost, exactly one learns that it won', async () => {
    const { standIn, store } = await open();
    const claims = upTo(10).map((index) => storedEvent(STREAM, 0, index));
    standIn.inject({ on: 'append', stream: 'log:', effect: 'timeout', afterWrite: true, times: 10 });
    const results = await Promise.all(claims.map((claim) => store.append([claim])));
    expect(await store.read(STREAM)).toEqual(claims.filter((_, index) => results[index] === 'appended'));
    expect(results.filter((result) => result === 'conflict')).toHaveLength(9);
  });

  test('an append that cannot be settled says so, and repeating it later settles it', async () => {
    const { standIn, store } = await open();
    const events = numbered(2);
    standIn.inject({ on: 'append', effect: 'timeout', afterWrite: true, times: Infinity });
    await expect(store.append(events)).rejects.toThrow(StoreUnavailableError);
    standIn.clearFaults();
    expect(await store.append(events)).toBe('appended');
    expect(await store.read(STREAM)).toEqual(events);
  });

  test('a connection cut under many large appends loses none of them', async () => {
    const { standIn, store } = await open({ timeoutMs: 10_000 });
    const events = upTo(150).map((index) => storedEvent(`operation-${index}`, 0, 'x'.repeat(20_000)));
    standIn.inject({ on: 'append', effect: 'drop', afterWrite: true });
    const results = await Promise.all(events.map((event) => store.append([event])));
    expect(new Set(results)).toEqual(new Set(['appended']));
    expect(await store.readAll(undefined, 500)).toHaveLength(150);
  });

  test('a server with a lower size limit is named as the cause', async () => {
    const { standIn, store } = await open();
    standIn.maxAppendBytes = 1000;
    await expect(store.append([storedEvent(STREAM, 0, 'x'.repeat(2000))])).rejects.toThrow('MaxAppendSize');
    expect(await store.read(STREAM)).toEqual([]);
  });

  test('a conflict is one even when the URL tells the client not to throw', async () => {
    const store = await connect(`${(await start()).url}&throwOnAppendFailure=false`);
    expect([await store.append(numbered(1)), await store.append(numbered(1))]).toEqual([
      'appended',
      'conflict',
    ]);
  });

  test('a deleted log stream is reported, and its claim is not won again', async () => {
    const { standIn, store } = await open();
    await store.append(numbered(1));
    standIn.log.softDelete(LOG_STREAM);
    await expect(store.append(numbered(1))).rejects.toThrow('deleted');
    await expect(store.read(STREAM)).rejects.toThrow(IntegrityError);
    standIn.log.tombstone(LOG_STREAM);
    await expect(store.append(numbered(1))).rejects.toThrow('deleted');
    await expect(store.read(STREAM)).rejects.toThrow('deleted');
  });
});

describe('reads, against faults of the EventStoreDB stand-in', () => {
  test.each(['drop', 'silence', 'unavailable'])(
    'a read cut short by %s is never taken for whole',
    async (effect) => {
      const { standIn, store } = await open();
      const events = numbered(20);
      await store.append(events);
      standIn.inject({ on: 'read', effect, afterMessages: 5 });
      expect(await store.read(STREAM)).toEqual(events);
      standIn.inject({ on: 'read', effect, afterMessages: 5 });
      expect(await store.readAll(undefined, 100)).toHaveLength(20);
      expect(standIn.pendingFaults()).toBe(0);
      await expect.poll(() => standIn.openReads).toBe(0);
    },
  );

  test('a server that stays silent is unavailable, and an unread payload is not taken for erased', async () => {
    const { standIn, store } = await open();
    await store.append([storedEvent(STREAM, 0, 'private')]);
    standIn.inject({ on: 'read', stream: 'payload:', effect: 'silence', times: Infinity });
    await expect(store.read(STREAM)).rejects.toThrow(StoreUnavailableError);
  });

  test('closing the store fails a read that is under way', async () => {
    const { standIn, store } = await open({ timeoutMs: 120_000 });
    await store.append(numbered(20));
    standIn.inject({ on: 'read', effect: 'silence', afterMessages: 5 });
    const reading = store.read(STREAM).catch((error) => error);
    await expect.poll(() => standIn.pendingFaults()).toBe(0);
    await store.close();
    expect(await reading).toBeInstanceOf(StoreUnavailableError);
  });

  test('a follower that lags is left for its leader', async () => {
    const [{ standIn: first, store }, second] = [await open(), await start()];
    const events = numbered(2);
    await (await connect(second.url)).append([events[0]]);
    first.leader = second;
    expect(await store.read(STREAM)).toEqual([events[0]]);
    expect(await store.append([events[1]])).toBe('appended');
    expect(first.calls.append).toBe(0);
  });

  test('with several hosts, work follows a new leader and survives a failed discovery', async () => {
    const first = await start();
    const second = await start({ log: first.log });
    second.leader = first;
    const hosts = `127.0.0.1:${first.port},127.0.0.1:${second.port}`;
    const store = await connect(`esdb://${hosts}?tls=false&maxDiscoverAttempts=1`);
    const { seen } = follow(store);
    const events = numbered(3);
    await store.append([events[0]]);
    await first.stop();
    second.leader = undefined;
    await expect.poll(() => store.append([events[1]])).toBe('appended');
    await second.restart(() => expect(store.append([events[2]])).rejects.toThrow(StoreUnavailableError));
    await expect.poll(() => store.append([events[2]])).toBe('appended');
    await expect.poll(() => seen).toEqual([0, 1, 2]);
  });

  test('a frozen leader is left after one attempt, by writes, reads and the tail, though others still name it', async () => {
    const timeoutMs = 1500;
    const first = await start();
    const second = await start({ log: first.log });
    second.leader = first;
    const store = await connect(`esdb://127.0.0.1:${first.port},127.0.0.1:${second.port}?tls=false`, {
      timeoutMs,
    });
    const { seen } = follow(store);
    const events = numbered(2);
    await store.append([events[0]]);
    await expect.poll(() => seen).toEqual([0]);

    first.freeze();
    const before = { ...first.calls };
    const working = Promise.all([store.append([events[1]]), store.read(STREAM, 0, undefined, { limit: 1 })]);
    // The election ends only after the search for a leader has begun.
    await expect.poll(() => first.calls.read).toBeGreaterThan(before.read);
    await expect.poll(() => first.openReads).toBe(0);
    second.leader = undefined;
    expect(await working).toEqual(['appended', [events[0]]]);
    await expect.poll(() => seen).toEqual([0, 1]);
    expect(first.calls).toEqual({ ...before, append: before.append + 1, read: before.read + 1 });
  });

  test('a frozen node among the hosts delays nothing, and no connection to it outlives the search', async () => {
    const [frozen, leader] = [await start(), await start()];
    frozen.freeze();
    const url = `esdb://127.0.0.1:${frozen.port},127.0.0.1:${leader.port}?tls=false`;
    const store = await connect(url, { timeoutMs: 600_000 });
    expect(await store.append(numbered(1))).toBe('appended');
    await expect.poll(() => frozen.openConnections()).toBe(0);
  });

  test('a node that is slow with one call, but answers others, is not left', async () => {
    const { standIn, store } = await open({ timeoutMs: 3000 });
    const { seen } = follow(store);
    await store.append(numbered(1));
    await expect.poll(() => seen).toEqual([0]);
    standIn.inject({ on: 'read', stream: STREAM, effect: 'silence' });
    let read;
    void store.read(STREAM).then((events) => (read = events));
    await expect.poll(() => store.head().then(() => read)).toHaveLength(1);
    expect(standIn.calls.subscribe).toBe(1);
  });

  test('when no node leads, the error says what became of each', async () => {
    const [down, follower] = [await start(), await start()];
    follower.leader = down;
    await down.stop();
    const url = `esdb+discover://localhost:${follower.port}?tls=false`;
    const { message } = await connect(url, { timeoutMs: 1000 }).catch((error) => error);
    expect(message).toMatch(`localhost:${follower.port}: it names 127.0.0.1:${down.port}`);
    expect(message).toMatch(`127.0.0.1:${down.port}: connect ECONNREFUSED`);
  });

  test('a chunk that is appended to a whole payload does not change it', async () => {
    const { standIn, store } = await open();
    const [stored, stream] = [storedEvent(STREAM, 0, 'private'), `countersign.payload:${STREAM}:0`];
    await store.append([stored]);
    const { type, contentType, metadata } = standIn.log.read(stream)[0];
    standIn.log.append(stream, 'any', [
      { id: crypto.randomUUID(), type, contentType, metadata, data: Buffer.from('x') },
    ]);
    expect(await store.read(STREAM)).toEqual([stored]);
  });

  test('a payload costs one call to write and one to read', async () => {
    const { standIn, store } = await open({ timeoutMs: 30_000 });
    const before = standIn.calls.read;
    await store.append([storedEvent(STREAM, 0, 'private'), storedEvent(STREAM, 1)]);
    await store.read(STREAM);
    expect(standIn.calls).toMatchObject({ append: 2, read: before + 2 });
  });

  test('what is not an event, or not a whole payload, is reported without being quoted', async () => {
    const { standIn, store } = await open();
    await store.append([storedEvent(STREAM, 0, 'private '.repeat(100_000))]);
    standIn.log.read(`countersign.payload:${STREAM}:0`).pop();
    await expect(store.read(STREAM)).rejects.toThrow(/incomplete or damaged\.$/);
    const stray = { id: crypto.randomUUID(), type: 'Stray', contentType: 'application/json' };
    standIn.log.append(LOG_STREAM, 'any', [{ ...stray, data: Buffer.from('[]'), metadata: Buffer.alloc(0) }]);
    await expect(store.read(STREAM, 1)).rejects.toThrow('not a Countersign event');
  });

  test("after erasure and a scavenge no copy is left, not even a losing contender's", async () => {
    const { standIn, store } = await open();
    const winner = storedEvent(STREAM, 0, 'a private sentence');
    await store.append([winner]);
    await store.append([storedEvent(STREAM, 0, 'a private sentence')]);
    const copies = () =>
      standIn.log.records.filter(({ data }) => Buffer.from(data).includes('private sentence'));
    standIn.inject({ on: 'tombstone', effect: 'drop', afterWrite: true });
    await store.erasePayloads([winner.event]);
    expect(copies()).toHaveLength(2);
    standIn.log.scavenge();
    expect(copies()).toEqual([]);
    expect(await store.readAll(undefined, 10)).toMatchObject([{ event: winner.event }]);
  });
});

describe('a tail, against faults of the EventStoreDB stand-in', () => {
  test.each(['drop', 'end', 'unavailable', 'silence'])(
    'it neither skips nor repeats after %s, though a checkpoint ran ahead',
    async (effect) => {
      const { standIn, store } = await open({ timeoutMs: effect === 'silence' ? 1500 : 5000 });
      await store.append(numbered(50));
      standIn.hasEarlyCheckpoints = true;
      standIn.inject({ on: 'subscribe', effect, afterMessages: 12 });
      standIn.inject({ on: 'subscribe', effect });
      const { seen, stop } = follow(store);
      await expect.poll(() => seen).toEqual(upTo(50));
      await store.append(numbered(5, 50));
      await expect.poll(() => seen).toEqual(upTo(55));
      expect(await stop()).toBeUndefined();
      await expect.poll(() => standIn.openReads).toBe(0);
    },
  );

  test('it outlives an outage and reports it, and ends when the store is closed', async () => {
    const onTailOutage = vi.fn();
    const { standIn, store } = await open({ onTailOutage });
    await store.append(numbered(1));
    const { seen, ended } = follow(store);
    await expect.poll(() => seen).toEqual([0]);
    await standIn.restart(async () => {
      await expect(store.head()).rejects.toThrow(StoreUnavailableError);
      await expect.poll(() => onTailOutage).toHaveBeenCalled();
    });
    const later = numbered(1, 1);
    await expect.poll(() => store.append(later)).toBe('appended');
    await expect.poll(() => seen).toEqual([0, 1]);
    await store.close();
    expect(await ended).toBeUndefined();
  });

  test('it fails when the server comes back without the log', async () => {
    const { standIn, store } = await open();
    await store.append(numbered(5));
    const { seen, ended } = follow(store);
    await expect.poll(() => seen).toEqual(upTo(5));
    await standIn.restart(() => standIn.log.reset());
    expect((await ended).message).toContain('not in this log');
  });
});

describe('the URL', () => {
  test.each([
    'http://admin:hunter2@127.0.0.1:1',
    'esdb://admin:hunter2',
    'esdb://admin:hunter2%@127.0.0.1:1',
    'esdb://admin:hunter2@127.0.0.1:1?tls=perhaps',
    'esdb://admin:hunter2@127.0.0.1:1?namespace=No.Dots',
  ])('a faulty one is refused without its password: %s', async (url) => {
    const refusal = await openEventStoreDb(url).catch((error) => error);
    expect(refusal).toBeInstanceOf(InputError);
    expect(inspect(refusal)).not.toContain('hunter2');
  });

  test('its password is in no warning, and in no error about a server that is down', async () => {
    const standIn = await start();
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    await standIn.restart(async () => {
      const url = `${standIn.url.replace('//', '//admin:hunter2@')}&unheardOf=1`;
      const failure = await openEventStoreDb(url).catch((error) => error);
      expect(failure).toBeInstanceOf(StoreUnavailableError);
      expect(warn).toHaveBeenCalled();
      expect(inspect([failure, warn.mock.calls])).not.toContain('hunter2');
    });
  });
});
