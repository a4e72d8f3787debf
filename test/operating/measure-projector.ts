import { join } from 'node:path';
import { operationIdOfStream, operationStream } from '@countersign/core';
import { LogReader, readKeyring } from '@countersign/log';
import { SqliteSearch } from '@countersign/search';
import { openSqliteStore } from '@countersign/store';
import { OpenWork } from '@countersign/work';
import { startRelay } from '../../services/projector/src/relay.ts';

export { loadConfiguration } from '@countersign/config';
export { generateLog } from '../audit/generate-log.ts';

/** About a second of a busy server's events. */
const EVENTS_FOR_EACH_LOOK = 4000;
const EVENTS_FOR_EACH_SEND = 50;

/** The events that each part of the projector handles in a second of CPU, on the first `eventCount` of a log. */
export async function measureProjector(data, scratch, eventCount) {
  const store = openSqliteStore(join(data, 'log.db'));
  const keyring = readKeyring(join(data, 'keys/keyring.json'));
  const entries = await store.readAll(undefined, eventCount);
  // The views see the log only as far as `end`, so that it seems to grow.
  let end = 0;
  const [{ readAll, readAllBefore }, pastEnd] = [store, () => String(end + 1)];
  store.readAll = (after, limit) => readAll.call(store, after, Math.min(limit, end - Number(after ?? 0)));
  store.readAllBefore = (before, limit) => readAllBefore.call(store, before ?? pastEnd(), limit);

  let cpuMicroseconds = 0;
  async function timed(work) {
    const before = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(before);
    cpuMicroseconds += user + system;
  }
  async function rateOf(name, View, use) {
    [cpuMicroseconds, end] = [0, 0];
    const reader = new LogReader(store, keyring);
    const view = new View(join(scratch, `${name}.db`), { reader, logger: console });
    await use(view, reader);
    await view.close();
    return [name, Math.round((entries.length * 1e6) / cpuMicroseconds)];
  }
  const follow = (isInMemory?) => async (view, reader) => {
    for (await view.catchUp(); end < entries.length;) {
      const fresh = entries.slice(end, end + EVENTS_FOR_EACH_LOOK);
      end += fresh.length;
      const ids = new Set(
        isInMemory ? fresh.flatMap(({ event }) => operationIdOfStream(event.stream) ?? []) : [],
      );
      for (const id of ids) await reader.load(operationStream(id));
      await timed(() => {
        for (let start = 0; start < fresh.length; start += EVENTS_FOR_EACH_SEND) {
          const sent = fresh.slice(start, start + EVENTS_FOR_EACH_SEND);
          view.hear(entries[end - fresh.length + start - 1]?.position ?? '', sent.at(-1).position, sent);
        }
        return view.catchUp();
      });
    }
  };
  const fill = (view) => ((end = entries.length), timed(() => view.complete()));
  async function relay(openWork, reader) {
    let resolve;
    const isDone = new Promise((done) => (resolve = done));
    const save = (_, position) => Number(position) >= entries.length && resolve();
    const cursors = { get: () => entries[0].position, save };
    const bus = { publish: async () => undefined };
    await timed(async () => {
      const running = await startRelay({
        reader,
        openWork,
        followers: [],
        cursors,
        bus,
        logger: console,
        busIsDurable: true,
      });
      await isDone.then(running.stop);
    });
  }

  const rates = [
    await rateOf('openWorkFilling', OpenWork, fill),
    await rateOf('openWorkFollowing', OpenWork, follow()),
    await rateOf('searchFilling', SqliteSearch, fill),
    await rateOf('searchFollowingFromMemory', SqliteSearch, follow(true)),
    await rateOf('relayWithoutBroker', OpenWork, relay),
  ];
  await store.close();
  return Object.fromEntries(rates);
}
