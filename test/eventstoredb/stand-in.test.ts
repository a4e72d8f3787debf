import { EventStoreDBClient, jsonEvent } from '@eventstore/db-client';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startStandIn } from './index.ts';

const LARGEST = 2n ** 63n - 1n;

async function recordsOf(reading) {
  const records = [];
  for await (const { event } of reading) records.push(event);
  return records;
}

/** A stream `ours` with two events, and the bare client. */
async function start() {
  const { log, url, stop } = await startStandIn();
  const client = EventStoreDBClient.connectionString(url);
  onTestFinished(() => client.dispose().then(stop));
  // Credentials keep the client on plain Append.
  const append = (expectedRevision) =>
    client.appendToStream('ours', jsonEvent({ type: 'Note', data: {} }), {
      expectedRevision,
      credentials: { username: 'a', password: 'b' },
    });
  await append('any');
  await append('any');
  return {
    ...{ log, client, append },
    read: () => recordsOf(client.readStream('ours')),
    readAll: (fromPosition = 'start') => recordsOf(client.readAll({ fromPosition })),
  };
}

describe('the EventStoreDB stand-in answers as server 24.10.14 was seen to', () => {
  const oldEvents = [{ type: '$UserCreated' }, { revision: 0n }, { revision: 1n }];
  const metadata = (data) => ({ streamId: '$$ours', type: '$metadata', data });

  test('after a soft delete', async () => {
    const { log, append, read, readAll } = await start();
    log.softDelete('ours');
    await expect(read()).rejects.toMatchObject({ type: 'stream-not-found' });
    expect(await readAll()).toMatchObject([...oldEvents, metadata({ $tb: Number(LARGEST) })]);
    expect(await append('no_stream')).toMatchObject({ nextExpectedRevision: 2n });
    expect(await read()).toMatchObject([{ revision: 2n }]);
  });

  test.each([{ $maxAge: 1 }, { $tb: 5 }])('after %o has passed every event', async (data) => {
    const { log, append, read, readAll } = await start();
    log.cut('ours', data);
    expect(await read()).toEqual([]);
    await expect(append('no_stream')).rejects.toMatchObject({
      type: 'wrong-expected-version',
      actualVersion: 1n,
    });
    expect(await readAll()).toMatchObject([...oldEvents, metadata(data)]);
  });

  test('under a $maxCount', async () => {
    const { log, append, read } = await start();
    log.cut('ours', { $maxCount: 1 });
    expect(await read()).toMatchObject([{ revision: 1n }]);
    await append(1n);
    expect(await read()).toMatchObject([{ revision: 2n }]);
  });

  test('after a tombstone, which a filtered subscription gets though it gets no metadata', async () => {
    const { log, client, append, read, readAll } = await start();
    log.cut('ours', { $maxAge: 1 });
    log.tombstone('ours');
    await expect(read()).rejects.toMatchObject({ type: 'stream-deleted' });
    await expect(append('no_stream')).rejects.toMatchObject({ type: 'stream-deleted' });
    const tombstone = { streamId: 'ours', type: '$streamDeleted', revision: LARGEST, isJson: false };
    expect((await readAll()).at(-1)).toMatchObject({ ...tombstone, data: { length: 0 } });

    const filter = { filterOn: 'streamName', prefixes: ['our'], checkpointInterval: 1 };
    const [subscription, seen] = [client.subscribeToAll({ filter }), []];
    subscription.on('data', ({ event }) => seen.push(event.type));
    await expect.poll(() => seen).toEqual(['Note', 'Note', '$streamDeleted']);
    await subscription.unsubscribe();
  });

  test('to a read of $all from inside a record, from inside the last one, and from beyond it', async () => {
    const { readAll } = await start();
    const [, first, last] = (await readAll()).map(({ position }) => position.commit);
    const from = (commit) => readAll({ commit, prepare: commit });
    await expect(from(first + 1n)).rejects.toThrow('2 UNKNOWN: Unexpected ReadAllResult: InvalidPosition');
    expect(await from(last + 1n)).toEqual([]);
    expect(await from(last + 10_000n)).toEqual([]);
  });
});
