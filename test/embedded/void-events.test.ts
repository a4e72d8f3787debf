import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sourceOfLog, verify } from '@countersign/audit';
import { setStop } from '@countersign/containment';
import {
  activeStops,
  liftStop,
  limitStream,
  retireKeys,
  STOPS,
  TRUST,
  withdrawKeys,
} from '@countersign/core';
import { eraseReason } from '@countersign/erasure';
import {
  createKeys,
  followKeyring,
  followSigningKey,
  Journal,
  LogReader,
  readSigningKey,
  rotateKey,
  Witness,
} from '@countersign/log';
import { appendSigned } from '@countersign/log/fixture';
import { REAL_WORLD } from '@countersign/process';
import { openSqliteStore, openWitnessFile } from '@countersign/store';
import Database from 'better-sqlite3';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { eraseVoidPayloads } from '../../services/projector/src/upkeep/void-payloads.ts';

const LIMIT = limitStream('0'.repeat(24));
let folder, keys, keyring, store, witness;

function open() {
  store = openSqliteStore(join(folder, 'log.db'));
  witness = new Witness(store, openWitnessFile(join(folder, 'witness.db'), ''));
}

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['performance'] });
  folder = mkdtempSync(join(tmpdir(), 'countersign-void-'));
  createKeys((keys = join(folder, 'keys')));
  keyring = followKeyring(join(keys, 'keyring.json'));
  open();
});

afterEach(async () => {
  vi.useRealTimers();
  witness.close();
  await store.close();
  rmSync(folder, { recursive: true });
});

const newReader = (from = store) => new LogReader(from, keyring, witness);
const faultsInLog = async () => (await verify(sourceOfLog(newReader()))).faults;

async function rotate() {
  const { id } = readSigningKey(keys, 'executor', keyring);
  const admin = new Journal(newReader(), readSigningKey(keys, 'admin', keyring), REAL_WORLD);
  rotateKey(keys, 'executor');
  await admin.record(TRUST, (trust) => withdrawKeys(trust, [id]));
  vi.advanceTimersByTime(3000);
  await admin.record(TRUST, (trust) => retireKeys(trust, [id]));
}

/** With `hangs`, its key is rotated while that part of its first append is under way. */
function executor({ hangs = '', getsNewKey = true } = {}) {
  const hanging = Object.create(store);
  hanging.append = async (events) => {
    const when = hangs;
    hangs = '';
    if (when === 'before') await rotate();
    const result = await store.append(events);
    if (when === 'after') await rotate();
    return result;
  };
  const reader = newReader(hanging);
  const key = followSigningKey(keys, 'executor', keyring, (id) => getsNewKey && reader.isWithdrawn(id));
  const journal = new Journal(reader, key, REAL_WORLD);
  return {
    reader,
    journal,
    stop: (agent) =>
      setStop({ journal, world: REAL_WORLD }, { scope: { agent }, reason: 'why', trigger: 't' }),
    reserve: (...amounts) =>
      journal.record(LIMIT, ({ reserved }) =>
        amounts.map((amount) => ({
          type: 'LimitReserved',
          data: { limit: 'daily', proposalId: 'p' },
          payload: { spent: [], reserved: [...reserved, { amount }] },
        })),
      ),
  };
}

const stoppedAgents = async (reader = newReader()) =>
  activeStops(await reader.load(STOPS)).map(({ scope }) => scope.agent);
const reservedAmounts = async (reader = newReader()) =>
  (await reader.load(LIMIT)).reserved.map(({ amount }) => amount);

test('a change that lands after its key’s retirement is made again with the new key, and counts once', async () => {
  await executor({ hangs: 'before' }).stop('a');
  const [late, again] = await store.read(STOPS.name);
  expect(again.event).toMatchObject({ revision: 1, data: { ...late.event.data, followsVoid: 1 } });
  expect(await newReader().history(STOPS)).toEqual([again]);
  expect(activeStops(await newReader().load(STOPS))).toEqual([
    expect.not.objectContaining({ followsVoid: 1 }),
  ]);
  expect(await faultsInLog()).toMatchObject([{ code: 'retired_key', stream: 'stops', revision: 0 }]);
});

test('one that landed in time stands, however late its answer comes', async () => {
  await executor({ hangs: 'after' }).stop('a');
  expect(await store.read(STOPS.name)).toHaveLength(1);
  expect([await stoppedAgents(), await faultsInLog()]).toEqual([['a'], []]);
});

test('without the new key it is not acknowledged, and others carry on over it', async () => {
  await executor().stop('a');
  const late = executor({ hangs: 'before', getsNewKey: false });
  await expect(late.stop('b')).rejects.toThrow('was rotated and can sign nothing new');
  await witness.catchUp();
  expect([await stoppedAgents(), await stoppedAgents(late.reader)]).toEqual([['a'], ['a']]);
  await executor().stop('c');
  expect(await stoppedAgents(late.reader)).toEqual(['a', 'c']);
  expect(await witness.findLoss()).toBeUndefined();
});

test.each([[[]], [[1]], [[1, 2, 3]]])('a ledger is the last one that counts, after %j', async (earlier) => {
  const behind = newReader();
  for (const amount of earlier) {
    await behind.load(LIMIT);
    await executor().reserve(amount);
  }
  for (const amounts of [[70, 80], [90]])
    await expect(executor({ hangs: 'before', getsNewKey: false }).reserve(...amounts)).rejects.toThrow(
      'rotated',
    );
  expect([await reservedAmounts(), await reservedAmounts(behind)]).toEqual([earlier, earlier]);
  expect((await behind.voids.lastCounting(LIMIT.name))?.event.revision ?? -1).toBe(earlier.length - 1);
  await executor().reserve(5);
  expect(await reservedAmounts(behind)).toEqual([...earlier, 5]);
  expect((await faultsInLog()).map(({ code }) => code)).toEqual(Array(3).fill('retired_key'));
});

test('the projector erases the payloads of void events, and no others', async () => {
  await executor().stop('a');
  await executor({ hangs: 'before' }).stop('b');
  const saved = new Map();
  const cursors = { get: (name) => saved.get(name), save: (name, at) => saved.set(name, at) };
  await eraseVoidPayloads({ reader: newReader(), cursors }, new AbortController().signal);
  expect((await store.read(STOPS.name)).map(({ payload }) => payload !== undefined)).toEqual([
    true,
    false,
    true,
  ]);
  expect(await faultsInLog()).toMatchObject([{ code: 'retired_key' }]);
});

test('erasing a stop’s reason reaches the event that counts, and not just the void one', async () => {
  const id = await executor({ hangs: 'before' }).stop('a');
  const reader = newReader();
  const journalOf = (signer) => new Journal(reader, readSigningKey(keys, signer, keyring), REAL_WORLD);
  await journalOf('approval').change(STOPS, (stops) => liftStop(stops, id, 'opal'));
  const order = { erased: 'all', cause: 'age' };
  await eraseReason(
    { reader, journal: journalOf('admin') },
    { stream: STOPS.name, id, upToRevision: 2 },
    order,
  );
  expect((await reader.history(STOPS)).filter(({ payload }) => payload)).toEqual([]);
});

/** Edits the store's file, so that the stops stand after all else. */
async function moveStopsToTheEnd() {
  const db = new Database(join(folder, 'log.db'));
  db.exec(`CREATE TEMP TABLE moved AS SELECT * FROM events ORDER BY stream = 'stops', position;
    DELETE FROM events;
    INSERT INTO events SELECT rowid, stream, revision, event, payload FROM moved`);
  db.close();
  witness.close();
  await store.close();
  open();
}

test('a stop cannot be made void by moving it: the next event tells', async () => {
  await executor().stop('a');
  await rotate();
  await executor().stop('b');
  await moveStopsToTheEnd();
  await expect(stoppedAgents(new LogReader(store, keyring))).rejects.toThrow(
    'other side of a key’s retirement',
  );
  expect((await faultsInLog()).map(({ code }) => code)).toEqual(['retired_key', 'out_of_place']);
});

test('and where it is the last, the witness does', async () => {
  await executor().stop('a');
  await rotate();
  await moveStopsToTheEnd();
  await expect(stoppedAgents()).rejects.toThrow('The log has lost events');
  await expect(witness.requireWhole()).rejects.toThrow('The log has lost events');
});

test('a void event of an unknown type is reported as void, and not as from a newer release', async () => {
  const key = readSigningKey(keys, 'executor', keyring);
  await rotate();
  await appendSigned(store, { logId: keyring.logId, key, stream: STOPS.name, type: 'StopNarrowed' });
  await executor().stop('a');
  expect(await stoppedAgents()).toEqual(['a']);
  expect(await faultsInLog()).toMatchObject([{ code: 'retired_key', revision: 0 }]);
});
