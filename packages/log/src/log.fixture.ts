import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hashEvent, PROBES, SIGNERS, signEvent, TRUST } from '@countersign/core';
import { REAL_WORLD } from '@countersign/process';
import { openSqliteStore, openWitnessFile } from '@countersign/store';
import { onTestFinished, vi } from 'vitest';
import { Journal } from './journal.ts';
import { LogReader } from './reader.ts';
import { LogWatcher } from './watcher.ts';
import { Witness } from './witness.ts';

const keys = Object.fromEntries(
  SIGNERS.map((signer) => [signer, { id: signer, signer, ...generateKeyPairSync('ed25519') }]),
);
const keyring = { logId: 'log', keys: new Map(Object.entries(keys)) };

/** Signs an event onto the end of a stream, whether or not this release would. `edit` changes it after signing. */
export async function appendSigned(store, { logId, key, stream, type, data = {}, timeMs = 0, edit = {} }) {
  const last = (await store.readLast(stream))?.event;
  const after = last && { revision: last.revision, hash: hashEvent(last) };
  const { event } = signEvent({ logId, stream, after, id: randomUUID(), type, timeMs, data }, key).stored;
  await store.append([{ event: { ...event, ...edit } }]);
  return store.head();
}

/** An empty log in SQLite, for one test. */
export function newLog() {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-test-'));
  const store = openSqliteStore(join(folder, 'log.db'));
  onTestFinished(async () => {
    await store.close();
    rmSync(folder, { recursive: true });
  });
  const append = (signer, event) =>
    appendSigned(store, { logId: keyring.logId, key: keys[signer], ...event });
  return {
    ...{ folder, store, append },
    /** Appends an event that means nothing, and gives its position. */
    probe: () => append('projector', { stream: PROBES.name, type: 'StoreProbed' }),
    async retire(signer) {
      for (const type of ['KeysWithdrawn', 'KeysRetired'])
        await append('admin', { stream: TRUST.name, type, data: { keyIds: [keys[signer].id] } });
    },
    /** The same for a process that follows the log. `store` can stand between it and the log. */
    async following(through = store) {
      const witness = new Witness(through, openWitnessFile(':memory:', ''), keyring);
      await witness.catchUp();
      const reader = new LogReader(through, keyring, witness);
      const watcher = await LogWatcher.start(reader, { error: vi.fn() });
      await watcher.catchUp();
      onTestFinished(() => watcher.stop().then(() => witness.close()));
      return {
        reader,
        watcher,
        journalOf: (signer) => new Journal(reader, keys[signer], REAL_WORLD, { watcher }),
      };
    },
    /** What a process that has just started with this key would hold. */
    as(signer) {
      const reader = new LogReader(store, keyring);
      const logger = { warn: vi.fn(), error: vi.fn() };
      return { reader, logger, world: REAL_WORLD, journal: new Journal(reader, keys[signer], REAL_WORLD) };
    },
  };
}
