import { join } from 'node:path';
import {
  activeStops,
  findBarringStop,
  INCIDENTS,
  IntegrityError,
  liftStop,
  LostEventsError,
  overflowStream,
  placeStop,
  ROSTER,
  signInStream,
  STOPS,
  stopsSince,
  TOKENS,
  TOKENS_END,
} from '@countersign/core';
import { openWalDatabase } from '@countersign/store';
import { describe, expect, test, vi } from 'vitest';
import { newLog } from './log.fixture.ts';
import { LogReader } from './reader.ts';
import { EVENTS_PER_SNAPSHOT } from './snapshots.ts';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();
const setting = (stopId, scope) =>
  placeStop(STOPS.kind.initial, {
    stopId,
    scope,
    by: 'ops',
    trigger: null,
    evidence: [],
    reason: `For ${stopId}.`,
  });
const setAndLifted = (at) => [
  ...setting(`s${at}`, { target: `order/${at}` }),
  { type: 'StopLifted', data: { stopId: `s${at}`, by: 'ops' } },
];
const issuing = (at) => ({
  type: 'TokenIssued',
  data: { tokenId: `t${at}`, name: 'bot', kind: 'agent', expiresAtMs: null },
});
const plain = (state) => JSON.parse(JSON.stringify(state instanceof Map ? [...state] : state));

/** What a process that has just started loads, and how many events it reads for that. */
async function loadAfresh({ store, as }, stream) {
  const read = vi.spyOn(store, 'read');
  const state = await as('executor').reader.load(stream);
  const pages = await Promise.all(read.mock.results.map(({ value }) => value));
  read.mockRestore();
  return { state, readCount: pages.flat().length };
}

function editStore({ folder }, statement, ...values) {
  const db = openWalDatabase(join(folder, 'log.db'));
  db.prepare(statement).run(...values);
  db.close();
}

const editEvent = (log, revision, path, value) =>
  editStore(log, 'UPDATE events SET event = json_set(event, ?, ?) WHERE revision = ?', path, value, revision);

test.each([
  [
    'sign-ins',
    signInStream('log', 'ann'),
    'approval',
    (at) => ({
      type: 'SignedIn',
      data: { sessionId: `s${at}`, name: 'ann', groups: [], linkHash: null, tokenHash: `${at}` },
    }),
  ],
  [
    'the roster',
    ROSTER,
    'executor',
    (at) => ({
      type: at % 2 ? 'ExecutorJoined' : 'DrillAnswered',
      data: { executor: `e${at % 4}`, stopId: `s${at}`, barred: true },
    }),
  ],
  [
    'incidents',
    INCIDENTS,
    'approval',
    (at) => ({ type: 'IncidentOpened', data: { incidentId: `i${at}` }, payload: { reason: 'Why.' } }),
  ],
  [
    'an overflow',
    overflowStream('0'.repeat(24)),
    'executor',
    (at) =>
      at % 5 === 4
        ? { type: 'WritesDequeued', data: { count: 3 } }
        : { type: 'WriteQueued', data: { queuedId: `p${at}` } },
  ],
])(
  'a process that starts reads %s from the last snapshot, and gets the same state',
  async (_, stream, signer, eventAt) => {
    const log = newLog();
    const { journal } = log.as(signer);
    await journal.record(stream, () => times(EVENTS_PER_SNAPSHOT, eventAt));
    const written = await journal.record(stream, () => [eventAt(EVENTS_PER_SNAPSHOT)]);
    const { state, readCount } = await loadAfresh(log, stream);
    expect(plain(state)).toEqual(plain(written));
    expect(readCount).toBeLessThan(40);
  },
);

describe('after 250 stops were set and lifted, and one was left active', () => {
  const SNAPSHOT_REVISION = 501;
  async function withStops(lastSigner = 'approval') {
    const log = newLog();
    await log
      .as('approval')
      .journal.record(STOPS, () => [...setting('old', { target: 'ticket/*' }), ...times(250, setAndLifted)]);
    const written = await log.as(lastSigner).journal.record(STOPS, () => setting('new', { agent: 'other' }));
    return { log, written };
  }

  test('a process that starts has the active stop with its target, and an old approval is still barred', async () => {
    const { log, written } = await withStops();
    const { state, readCount } = await loadAfresh(log, STOPS);
    expect(plain(state)).toEqual(plain(written));
    expect(activeStops(state)[0]).toMatchObject({ scope: { target: 'ticket/*' }, reason: 'For old.' });
    expect(readCount).toBeLessThan(250);

    const barring = async (revision) => {
      const stops = await log.as('executor').reader.load(stopsSince(revision));
      return findBarringStop(stops, { handoffs: [], targets: ['order/3'] }, revision)?.stopId;
    };
    expect([await barring(7), await barring(8)]).toEqual(['s3', undefined]);
  });

  test('a service that may not lift a stop takes no snapshot, and one that it signs is refused', async () => {
    const { log } = await withStops('executor');
    expect((await log.store.read(STOPS.name, SNAPSHOT_REVISION)).map(({ event }) => event.type)).toEqual([
      'StopSet',
    ]);
    await log.append('executor', {
      stream: STOPS.name,
      type: 'SnapshotTaken',
      data: { active: [], lifted: [], forgottenRevision: -1 },
    });
    await expect(loadAfresh(log, STOPS)).rejects.toThrow('the executor key may not sign SnapshotTaken');
  });

  test('a snapshot that a retired key signs is passed over', async () => {
    const { log } = await withStops();
    await log.as('approval').journal.change(STOPS, (stops) => liftStop(stops, 'new', 'ops'));
    await log.retire('approval');
    await log.append('approval', {
      stream: STOPS.name,
      type: 'SnapshotTaken',
      data: { active: [], lifted: [], forgottenRevision: -1 },
    });
    expect(activeStops((await loadAfresh(log, STOPS)).state)).toMatchObject([{ stopId: 'old' }]);
  });

  test('an edit of the snapshot, or of a stop that it cites, is noticed', async () => {
    const { log } = await withStops();
    editStore(
      log,
      "UPDATE events SET payload = json_set(payload, '$.value.target', 'none') WHERE revision = 0",
    );
    await expect(loadAfresh(log, STOPS)).rejects.toThrow('its private payload was altered');
    editEvent(log, 0, '$.data.scope.agent', 'nobody');
    await expect(loadAfresh(log, STOPS)).rejects.toThrow('it is not the event that was verified');
    editEvent(log, SNAPSHOT_REVISION, '$.data.forgottenRevision', -1);
    await expect(loadAfresh(log, STOPS)).rejects.toThrow('its signature does not match');
  });

  test('a witness that saw another event before the snapshot knows that events were lost', async () => {
    const { log } = await withStops();
    const witness = {
      endOf: (stream) => (stream === STOPS.name ? { stream, revision: 100, id: 'another' } : undefined),
      noteLoss: vi.fn(),
    };
    const reader = new LogReader(log.store, log.as('executor').reader.keyring, witness);
    await expect(reader.load(STOPS)).rejects.toThrow(LostEventsError);
    expect(witness.noteLoss).toHaveBeenCalledOnce();
  });
});

describe('in a long run of events', () => {
  test('an edit is noticed, and the edited event is named', async () => {
    const log = newLog();
    await log.as('admin').journal.record(TOKENS, () => times(40, issuing));
    editEvent(log, 7, '$.data.name', 'root');
    await expect(loadAfresh(log, TOKENS)).rejects.toMatchObject({ constructor: IntegrityError, revision: 7 });
  });

  test('one key’s signature does not vouch for an event that was forged in another’s name', async () => {
    const log = newLog();
    await log.as('approval').journal.record(STOPS, () => times(40, (at) => setting(`s${at}`, {})));
    const stream = STOPS.name;
    await log.append('executor', {
      stream,
      type: 'StopLifted',
      data: { stopId: 's0', by: 'ops' },
      edit: { keyId: 'approval' },
    });
    await log.append('executor', { stream, ...setting('later', {})[0] });
    await expect(loadAfresh(log, STOPS)).rejects.toMatchObject({ constructor: IntegrityError, revision: 40 });
  });
});

test('loads that come together read a long stream once, page by page, and adding a token reads none of it', async () => {
  const log = newLog();
  await log.as('admin').journal.record(TOKENS, () => times(1100, issuing));
  const read = vi.spyOn(log.store, 'read');
  const readCounts = () => Promise.all(read.mock.results.map(async ({ value }) => (await value).length));
  await log.as('admin').journal.record(TOKENS_END, () => [issuing(1100)]);
  expect((await readCounts()).filter(Boolean)).toEqual([]);

  const { reader } = log.as('executor');
  const loaded = await Promise.all([reader.load(TOKENS), reader.load(TOKENS)]);
  expect(loaded.map(({ issued }) => issued.size)).toEqual([1101, 1101]);
  expect((await readCounts()).filter(Boolean)).toEqual([33, 33, 1000, 101]);
});

test('neither its size nor other streams push a stream that every write needs out of the cache', () => {
  const { reader } = newLog().as('executor');
  const weighing = (size) => ({ end: { revision: 0 }, size });
  const queues = times(3, (at) => overflowStream(`${at}`.repeat(24)));
  reader.remember(TOKENS, weighing(1e9));
  for (const queue of queues) reader.remember(queue, weighing(4e6));
  expect([TOKENS, ...queues].map((stream) => reader.remembered(stream) !== undefined)).toEqual([
    true,
    false,
    true,
    true,
  ]);
});
