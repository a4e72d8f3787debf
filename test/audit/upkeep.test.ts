import { randomUUID } from 'node:crypto';
import { sourceOfLog, verify } from '@countersign/audit';
import { activeStops, INCIDENTS, liftStop, STOPS } from '@countersign/core';
import { enforceRetention, eraseMatching } from '@countersign/erasure';
import { latestCheckpoint, LogReader, signCheckpoint } from '@countersign/log';
import { openEventStoreDb } from '@countersign/store';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { EVENT_STORE_NAME, eventStoreForTests } from '../eventstoredb/index.ts';
import { codesOf, collect, filesHolding, newLog } from './fixture.ts';

const DAY_MS = 86_400_000;
const DEFAULTS = { read_results: '24h', payloads: 'forever' };

let server;
beforeAll(async () => void (server = await eventStoreForTests()));
afterAll(() => server.stop());

const STORES = {
  SQLite: async () => newLog(),
  [EVENT_STORE_NAME]: async () =>
    newLog(await openEventStoreDb(server.url, { namespace: `test-${randomUUID()}` })),
};

const refund = ({ history }, options?) => history.propose(options).ask().finish();
const payloadTypes = async ({ store }, { stream }) =>
  (await store.read(stream)).flatMap(({ event, payload }) => (payload ? [event.type] : []));
const erase = async (log, request) => {
  await log.save();
  return collect(eraseMatching(log.as('admin'), request));
};

function keeperOf(log) {
  const saved = new Map();
  const cursors = { get: (name) => saved.get(name), save: (name, at) => saved.set(name, at) };
  const keeper = { ...log.as('projector'), cursors };
  return async (retention, laterMs) => {
    await log.save();
    return collect(enforceRetention(keeper, retention, Date.now() + laterMs));
  };
}

describe.for(Object.keys(STORES))('on %s', (name) => {
  const open = STORES[name];

  test('checkpoints cover the log, across restarts, and none is written while it is idle', async () => {
    const log = await open();
    let hint;
    for (let round = 0; round < 2; round++) {
      refund(log);
      await log.save();
      for (let tick = 0; tick < 3; tick++) hint = await signCheckpoint(log.as('projector'), hint);
    }
    expect(await log.verify()).toMatchObject({ events: 16, checkpoints: 2, faults: [], unchecked: [] });

    const readAll = vi.spyOn(log.store, 'readAll');
    await signCheckpoint(log.as('projector'), hint);
    expect(await Promise.all(readAll.mock.results.map(({ value }) => value))).toMatchObject([{ length: 2 }]);
  });

  test('two projectors that race, or that lose their place, still sign true checkpoints', async () => {
    const log = await open();
    const projectors = [log.as('projector'), log.as('projector')];
    let hints = [];
    for (let round = 0; round < 4; round++) {
      refund(log);
      const signing = projectors.map((projector, index) => signCheckpoint(projector, hints[index]));
      [hints] = await Promise.all([Promise.all(signing), log.save()]);
    }
    refund(log);
    await log.save();
    await signCheckpoint(projectors[0], await log.store.head());
    expect(await log.verify()).toMatchObject({ faults: [], unchecked: [] });
  });

  test('erasure by subject takes the operations that match, skips open ones, and shows in a log that verifies', async () => {
    const log = await open();
    const byTarget = refund(log, { target: 'order/eu/1' });
    const waiting = log.history.propose({ target: 'order/eu/2' }).ask();
    const byContext = refund(log, { context: { customer: 17 } });
    const byPerson = refund(log, { onBehalfOf: 'kim' });
    const other = refund(log, { context: { customer: 170 }, onBehalfOf: 'kimberly' });

    const outcomes = [
      { outcome: 'erased', proposalId: byTarget.id, payloads: 2 },
      { outcome: 'open', proposalId: waiting.id, status: 'pending' },
    ];
    expect(await erase(log, { target: 'order/eu/*', dryRun: true })).toMatchObject(outcomes);
    expect(await log.verify()).toMatchObject({ ok: true, erasures: 0 });
    expect(await erase(log, { target: 'order/eu/*' })).toMatchObject(outcomes);
    expect(await erase(log, { context: [['customer', '17']] })).toMatchObject([{ proposalId: byContext.id }]);
    expect(await erase(log, { onBehalfOf: 'kim' })).toMatchObject([{ proposalId: byPerson.id }]);

    const left = await Promise.all(
      [byTarget, byContext, byPerson, waiting, other].map((one) => payloadTypes(log, one)),
    );
    expect(left.map(({ length }) => length)).toEqual([0, 0, 0, 1, 2]);
    expect(await log.verify()).toMatchObject({ faults: [], erasures: 3, erasedPayloads: 6 });
  });

  test('a subject is found in any payload of an operation, and takes its undos along', async () => {
    const log = await open();
    const { history } = log;
    const inArguments = refund(log, { note: 'Asked for by c-17.' });
    const inResult = history
      .propose()
      .allow()
      .take()
      .start()
      .succeed({ owner: { id: 'c-17' } });
    const inRefusal = history.propose().add('ProposalDenied', {}, { detail: 'It belongs to c-17' });
    const byAddress = history
      .propose()
      .ask()
      .add('ProposalRejected', { by: [] }, { message: 'Ask Kim@a.com' });
    const undo = history.propose({ undoes: inResult.id }).ask();
    const chain = [refund(log, { undoes: inArguments.id })];
    chain.push(refund(log, { undoes: chain[0].id }));
    const strangers = [refund(log, { note: 'c-170' }), refund(log, { note: 'jo.kim@a.com' })];
    strangers.push(refund(log, { undoes: strangers[0].id }));
    const names = ['c-17', 'kim@a.com'];

    expect(await erase(log, { names, target: 'ticket/*' })).toEqual([]);
    expect(await erase(log, { names })).toMatchObject([
      ...[inArguments, inResult, inRefusal, byAddress].map(({ id }) => ({
        outcome: 'erased',
        proposalId: id,
      })),
      { outcome: 'open', proposalId: undo.id },
      ...chain.map(({ id }) => ({ outcome: 'erased', proposalId: id })),
    ]);
    undo.finish();
    expect(await erase(log, { names })).toMatchObject([{ outcome: 'erased', proposalId: undo.id }]);
    for (const stranger of strangers) expect(await payloadTypes(log, stranger)).toHaveLength(2);
    expect(await log.verify()).toMatchObject({ faults: [], erasures: 7 });
  });

  test('results of reads go after a day, the rest only if configured, and a latest ledger never', async () => {
    const log = await open();
    const read = log.history.propose({ effect: 'read' }).allow().succeed();
    const [write, ledger] = [refund(log), { stream: `limit-${'0'.repeat(24)}` }];
    log.history.add(ledger.stream, 'LimitReserved', { proposalId: write.id }, { spent: [], reserved: [] });
    const [keep, rival] = [keeperOf(log), keeperOf(log)];

    expect(await keep(DEFAULTS, DAY_MS - 120_000)).toEqual([]);
    await Promise.all([keep(DEFAULTS, DAY_MS), rival(DEFAULTS, DAY_MS)]);
    expect(await payloadTypes(log, read)).toEqual(['ProposalMade']);
    expect(await payloadTypes(log, write)).toHaveLength(2);
    expect(await log.verify()).toMatchObject({ faults: [], erasures: 1 });

    expect(await keep({ ...DEFAULTS, payloads: '30d' }, 29 * DAY_MS)).toEqual([]);
    await keep({ ...DEFAULTS, payloads: '30d' }, 30 * DAY_MS);
    expect(await Promise.all([read, write, ledger].map((one) => payloadTypes(log, one)))).toEqual([
      [],
      [],
      ['LimitReserved'],
    ]);
    expect(await log.verify()).toMatchObject({ faults: [], erasures: 3, erasedPayloads: 4 });
  });

  test('reasons that name a subject are erased, except where an active stop needs its target', async () => {
    const log = await open();
    const stop = (stopId, payload) => {
      const data = { stopId, scope: {}, by: 'oncall', trigger: null, evidence: [] };
      log.history.add('stops', 'StopSet', { ...data, ...(payload.target && { hasTarget: true }) }, payload);
    };
    stop('whole', { reason: 'Fraud by c-17' });
    stop('narrow', { reason: 'Fraud', target: 'customer/c-17' });
    stop('other', { reason: 'Fraud by c-170' });
    log.history.add('incidents', 'IncidentOpened', { incidentId: 'incident' }, { reason: 'It paid c-17.' });
    await log.save();
    const { reader: running } = log.as('approval');
    const served = async () => JSON.stringify([await running.load(STOPS), await running.load(INCIDENTS)]);
    expect(await served()).toContain('Fraud by c-17"');

    const outcomes = [
      { id: 'whole', outcome: 'reason_erased' },
      { id: 'narrow', outcome: 'stop_active' },
      { id: 'incident', outcome: 'reason_erased' },
    ];
    expect(await erase(log, { names: ['c-17'], dryRun: true })).toEqual(outcomes);
    expect(await log.verify()).toMatchObject({ erasures: 0 });
    expect(await erase(log, { names: ['c-17'] })).toEqual(outcomes);
    const scopes = activeStops(await running.load(STOPS)).map(({ scope }) => scope);
    expect(scopes).toEqual([{}, { target: 'customer/c-17' }, {}]);

    await log.as('approval').journal.change(STOPS, (stops) => liftStop(stops, 'narrow', 'oncall'));
    expect(await erase(log, { target: 'customer/c-17' })).toEqual([
      { id: 'narrow', outcome: 'reason_erased' },
    ]);
    expect((await served()).match(/c-17\d*/g)).toEqual(['c-170']);
    expect(await payloadTypes(log, { stream: 'stops' })).toHaveLength(1);
    expect(await log.verify()).toMatchObject({ faults: [], erasures: 3, erasedPayloads: 3 });
  });

  test('by age, the reasons of incidents and lifted stops go, and one that vanishes unrecorded is a fault', async () => {
    const log = await open();
    const [lifted] = [log.history.stop(), log.history.stop()];
    lifted.lift();
    log.history.add('incidents', 'IncidentOpened', { incidentId: 'incident' }, { reason: 'Why.' });
    const [keep, retention] = [keeperOf(log), { ...DEFAULTS, payloads: '30d' }];
    expect(await keep(retention, 29 * DAY_MS)).toEqual([]);
    expect(await keep(retention, 30 * DAY_MS)).toMatchObject([{ id: lifted.stopId }, { id: 'incident' }]);
    expect(await log.verify()).toMatchObject({ faults: [], erasedPayloads: 2 });
    await log.store.erasePayloads([(await log.store.read('stops'))[1].event]);
    expect((await log.verify()).faults).toMatchObject([{ code: 'payload_missing', number: 2 }]);
  });

  test('a ledger that lists an erased proposal goes once it is replaced, and the latest must stay', async () => {
    const log = await open();
    const stream = `limit-${'0'.repeat(24)}`;
    const [own, other] = [refund(log, { note: 'For c-17' }), refund(log)];
    for (const holders of [[other], [own], [own, other], [own]]) {
      const reserved = holders.map(({ id }) => ({ proposalId: id, amount: 5 }));
      log.history.add(stream, 'LimitReserved', { proposalId: holders.at(-1).id }, { spent: [], reserved });
    }
    const held = async () => (await log.store.read(stream)).map(({ payload }) => Boolean(payload));
    await erase(log, { names: ['c-17'] });
    expect(await held()).toEqual([true, false, false, true]);
    await keeperOf(log)({ ...DEFAULTS, payloads: '30d' }, 30 * DAY_MS);
    expect(await held()).toEqual([false, false, false, true]);
    expect(await log.verify()).toMatchObject({ faults: [] });
    await log.store.erasePayloads([(await log.store.readLast(stream)).event]);
    expect((await log.verify()).faults).toMatchObject([{ code: 'payload_missing' }]);
  });

  test('an erasure that a crash interrupted is finished, and spares a proposal that came after it', async () => {
    const log = await open();
    const denied = log.history.propose().add('ProposalDenied', {}, { message: 'No.' });
    log.history.add(denied.stream, 'PayloadsErased', { erased: 'all', cause: 'subject' });
    log.history.propose({ operationId: denied.operationId, place: 2 }).ask();
    expect(codesOf((await log.verify()).unchecked)).toContain('erasure_unfinished');
    await keeperOf(log)(DEFAULTS, 0);
    expect((await log.store.read(denied.stream)).map(({ payload }) => Boolean(payload))).toEqual([
      false,
      false,
      false,
      true,
      false,
    ]);
    expect(await log.verify()).toMatchObject({ faults: [], erasures: 1, erasedPayloads: 2 });
  });
});

test('a checkpoint still holds, and the next one follows it, after the log is copied to another store', async () => {
  const log = newLog();
  refund(log);
  await log.save();
  await signCheckpoint(log.as('projector'), undefined);
  const store = await openEventStoreDb(server.url, { namespace: `test-${randomUUID()}` });
  for (const { event, payload } of (await log.export()).slice(1, -1))
    await store.append([{ event, payload }]);
  refund(log);
  await log.history.saveTo(store);
  const reader = new LogReader(store, log.history.keyring);
  const checkpoint = await latestCheckpoint(reader);
  await signCheckpoint(log.as('projector', reader), undefined);
  expect(await verify(sourceOfLog(reader), { checkpoint })).toMatchObject({
    checkpoints: 2,
    faults: [],
    unchecked: [],
  });
  await store.close();
});

test('erasure by age leaves an operation that ended recently, however old its proposal', async () => {
  const log = newLog();
  const [old, slow] = [refund(log), log.history.propose().ask()];
  const endedByMs = log.history.nowMs;
  slow.finish();
  expect(await erase(log, { endedByMs })).toMatchObject([{ outcome: 'erased', proposalId: old.id }]);
});

test('an erasure of a result does not excuse a missing proposal, and a forged erasure removes nothing', async () => {
  const log = newLog();
  const [read, write] = [log.history.propose({ effect: 'read' }).allow().succeed(), refund(log)];
  log.history.add(read.stream, 'PayloadsErased', { erased: 'result', cause: 'age' });
  log.history.add(write.stream, 'PayloadsErased', { erased: 'all', cause: 'age' }, undefined, 'proposer');
  await log.save();
  await log.store.erasePayloads((await log.store.read(read.stream)).map(({ event }) => event));
  expect(await keeperOf(log)(DEFAULTS, 0)).toMatchObject([{ outcome: 'untrusted' }]);
  expect(await payloadTypes(log, write)).toHaveLength(2);
  expect((await log.verify()).faults).toMatchObject([
    { code: 'not_authentic' },
    { code: 'payload_missing', number: 1 },
  ]);
});

test('erased text is gone from the files, also when earlier erasures have moved it between pages', async () => {
  const log = newLog();
  const GROUPS = 6;
  for (let index = 0; index < 240; index++) {
    const group = (index * index + (index >> 2)) % GROUPS;
    const note = `secret-${group} `.repeat(1 + (index % 23));
    log.history.propose({ target: `order/${group}`, note }).add('ProposalDenied', {}, { message: note });
  }
  for (let group = 0; group < GROUPS; group++) {
    await log.save();
    expect(filesHolding(log.folder, `secret-${group}`)).not.toEqual([]);
    await erase(log, { target: `order/${group}` });
    expect(filesHolding(log.folder, `secret-${group}`)).toEqual([]);
  }
});
