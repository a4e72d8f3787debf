import { join } from 'node:path';
import { openSqliteStore } from '@countersign/store';
import { historyIn } from './history.ts';

const TARGETS = 50_000;
const EVENTS_PER_CHECKPOINT = 1000;

/** Fills a new data folder with refunds of seven events, each of which waits while `waitingCount` more are proposed. */
export async function generateLog(dataFolder, eventCount, { waitingCount = 10_000, configurationHash } = {}) {
  const history = historyIn(dataFolder, Date.now() - eventCount, configurationHash);
  const store = openSqliteStore(join(dataFolder, 'log.db'));
  // SQLite commits appends that are made together in one transaction, and in their order.
  const save = () => Promise.all(history.pending.splice(0).map((stored) => store.append([stored])));
  const waiting = [];
  for (let index = 0; history.tally.count < eventCount; index++) {
    waiting.push(history.propose({ target: `order/${index % TARGETS}` }).ask());
    if (waiting.length > waitingCount) waiting.shift().finish();
    if (history.pending.length < EVENTS_PER_CHECKPOINT) continue;
    history.checkpoint();
    await save();
  }
  await save();
  await store.close();
}
