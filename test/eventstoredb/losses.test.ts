import { copyFileSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sourceOfLog, verify } from '@countersign/audit';
import { setStop } from '@countersign/containment';
import { ACTIVATIONS, agentKeyStream, operationStream, STOPS, TOKENS } from '@countersign/core';
import { commandProposal, latestCheckpoint, signCheckpoint } from '@countersign/log';
import { REAL_WORLD } from '@countersign/process';
import { activate } from '@countersign/service';
import Database from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openLog, withLog } from '../../packages/host/src/log.ts';
import { restore } from '../../packages/host/src/restore.ts';
import { requireSafeguards } from '../../packages/host/src/safeguards.ts';
import { setAside } from '../../packages/host/src/set-aside.ts';
import { historyIn } from '../audit/history.ts';
import { startStandIn } from './index.ts';

const LOST = 'The log has lost events';
const named = (stream) => `countersign.log:${stream}`;

/** A log with two stops, two configurations, a write that has run and one that is approved. */
async function newLog(isEmbedded) {
  const data = mkdtempSync(join(tmpdir(), 'countersign-test-'));
  const standIn = isEmbedded ? undefined : await startStandIn();
  const file = join(data, 'log.db');
  const options = { config: 'unused', data, store: standIn?.url ?? file };
  const opened = [];
  onTestFinished(async () => {
    await stop();
    await standIn?.stop();
    rmSync(data, { recursive: true });
  });
  const stop = () => Promise.all(opened.splice(0).map((log) => log.close()));
  /** As `serve` does. */
  async function start() {
    const log = await openLog(options);
    opened.push(log);
    await log.reader.witness.catchUp();
    await requireSafeguards(log.reader);
    return log;
  }

  const history = historyIn(data);
  const save = () => withLog(options, ({ reader }) => history.saveTo(reader.store));
  for (const configurationHash of ['a', 'b'])
    history.add('configuration', 'ConfigurationActivated', { configurationHash });
  for (const agent of ['one', 'two']) history.stop({ agent });
  const [done, approved] = [history.propose().ask().finish(), history.propose({ target: 'order/2' }).allow()];
  history.checkpoint();
  await save();

  const sql = (text) => new Database(file).exec(text).close();
  return {
    ...{ data, file, options, standIn, history, done, approved, start, stop, save, sql },
    forgetWitness: () =>
      readdirSync(data).forEach((name) => name.startsWith('witness') && rmSync(join(data, name))),
    audit: () => withLog(options, ({ reader }) => verify(sourceOfLog(reader)), 'read'),
    startWrite: (log) =>
      log.signer('executor').journal.record(operationStream(approved.operationId), () => [
        {
          type: 'ExecutionStarted',
          data: { proposalId: approved.id, attempt: 1, leaseUntilMs: 0, repeatableUntilMs: 0 },
        },
      ]),
    async backUp() {
      if (standIn) return standIn.log.backUp();
      const copy = async (from, to) => {
        const db = new Database(from);
        await db.backup(to).finally(() => db.close());
      };
      await copy(file, `${file}.backup`);
      return () => copy(`${file}.backup`, file);
    },
  };
}

const lastRevision = (stream) => `(SELECT max(revision) FROM events WHERE stream = '${stream}')`;
const DAMAGE = {
  'SQLite loses a whole stream': ({ sql }, stream) => sql(`DELETE FROM events WHERE stream = '${stream}'`),
  'SQLite loses the end of a stream': ({ sql }, stream) =>
    sql(`DELETE FROM events WHERE stream = '${stream}' AND revision = ${lastRevision(stream)}`),
  'the EventStoreDB stand-in soft-deletes a stream': ({ standIn }, stream) =>
    standIn.log.softDelete(named(stream)),
  'the EventStoreDB stand-in lets a stream expire': ({ standIn }, stream) =>
    standIn.log.cut(named(stream), { $maxAge: 1 }),
  'the EventStoreDB stand-in tombstones a stream': ({ standIn }, stream) =>
    standIn.log.tombstone(named(stream)),
};

describe.each(Object.entries(DAMAGE))('when %s', (title, damage) => {
  const isEmbedded = title.startsWith('SQLite');

  test('an operation fails to load, cached or not, also after a restart, and another write starts', async () => {
    const log = await newLog(isEmbedded);
    const [running, done] = [await log.start(), operationStream(log.done.operationId)];
    await running.reader.load(done);
    damage(log, done.name);
    await expect(running.reader.load(done)).rejects.toThrow(LOST);
    expect(await log.startWrite(running)).toMatchObject([{ status: 'executing' }]);
    await log.stop();
    log.standIn?.log.scavenge();
    await expect((await log.start()).reader.load(done)).rejects.toThrow(LOST);
    expect(await log.audit()).toMatchObject({ ok: false, damagedStreams: [done.name] });
  });

  test('a safeguard fails to load, also after a restart, until it is set aside', async () => {
    const log = await newLog(isEmbedded);
    const running = await log.start();
    for (const stream of [STOPS, ACTIVATIONS]) {
      damage(log, stream.name);
      await expect(running.reader.load(stream)).rejects.toThrow(LOST);
    }
    await expect(log.start()).rejects.toThrow(LOST);
    const { stopId } = await setAside(log.options, { streams: ['stops', 'configuration'], reason: 'Why.' });
    await requireSafeguards(running.reader);
    await log.stop();
    log.forgetWitness();
    const { reader } = await log.start();
    expect([...(await reader.load(STOPS)).active.keys()]).toEqual([stopId]);
    expect(await reader.load(ACTIVATIONS)).toBeUndefined();
  });

  test('a host that never saw it refuses to start, even after a scavenge, and the audit and a restore say so', async () => {
    const log = await newLog(isEmbedded);
    damage(log, 'stops');
    log.standIn?.log.scavenge();
    log.forgetWitness();
    await expect(log.start()).rejects.toThrow(LOST);
    expect((await log.audit()).faults).toContainEqual(
      expect.objectContaining({ code: 'events_missing', message: expect.stringContaining(LOST) }),
    );
    await expect(restore(log.options)).rejects.toThrow('no whole backup');
  });
});

test('a stream that loses its first or a middle event fails to load', async () => {
  const [embedded, server] = [await newLog(true), await newLog(false)];
  const running = [await embedded.start(), await server.start()];
  embedded.sql(`DELETE FROM events WHERE stream = '${embedded.done.stream}' AND revision = 2`);
  server.standIn.log.cut(named(server.done.stream), { $tb: 1 });
  await expect(running[0].reader.load(operationStream(embedded.done.operationId))).rejects.toThrow(
    'revision 2 should',
  );
  await expect(running[1].reader.load(operationStream(server.done.operationId))).rejects.toThrow(LOST);
  for (const log of [embedded, server])
    await expect((await log.start()).reader.load(operationStream(log.done.operationId))).rejects.toThrow(
      LOST,
    );
});

test('on the stand-in, the newest stream may be tombstoned and scavenged, and checkpoints go on', async () => {
  const log = await newLog(false);
  const newest = log.history.propose({ target: 'order/3' }).ask();
  await log.save();
  const running = await log.start();
  const signer = { reader: running.reader, ...running.signer('projector') };
  await signCheckpoint(signer, undefined);
  newest.vote();
  await log.save();
  await running.reader.witness.catchUp();
  await log.stop();
  log.standIn.log.tombstone(named(newest.stream));
  log.standIn.log.scavenge();

  const later = await log.start();
  expect(await log.startWrite(later)).toMatchObject([{ status: 'executing' }]);
  await signCheckpoint({ reader: later.reader, ...later.signer('projector') }, undefined);
  const { checkpoints, faults } = await log.audit();
  expect(checkpoints).toBe(3);
  expect(faults).not.toContainEqual(expect.objectContaining({ stream: 'checkpoints', revision: 2 }));
  await log.stop();
  expect(await restore(log.options)).toMatchObject({ unknown: [log.approved.id] });
});

test('on the stand-in, a soft-deleted key is not won again by a host that knows nothing of it', async () => {
  const log = await newLog(false);
  log.standIn.log.softDelete(named(log.done.stream));
  log.approved.start();
  await log.save();
  log.forgetWitness();
  const again = historyIn(log.data);
  again.propose({ operationId: log.done.operationId });
  await withLog(log.options, ({ reader }) => expect(again.saveTo(reader.store)).rejects.toThrow(LOST));
  const { reader } = await log.start();
  await expect(reader.load(operationStream(log.done.operationId))).rejects.toThrow(LOST);
  expect(reader.witness.loss).toBeUndefined();
});

test('checkpoints that are set aside begin again, and the new one verifies', async () => {
  const log = await newLog(false);
  log.standIn.log.tombstone(named('checkpoints'));
  await setAside(log.options, { streams: ['checkpoints'], reason: 'Why.' });
  const running = await log.start();
  await signCheckpoint({ reader: running.reader, ...running.signer('projector') }, undefined);
  expect(await latestCheckpoint(running.reader)).toMatchObject({ stream: 'checkpoints.1', revision: 0 });
  const { checkpoints, faults } = await log.audit();
  expect(checkpoints).toBe(2);
  expect(faults).not.toContainEqual(expect.objectContaining({ stream: 'checkpoints.1' }));
});

test('rows that are deleted up to the end of the log may be a rollback, and hold back every write', async () => {
  const log = await newLog(true);
  const running = await log.start();
  log.sql(`DELETE FROM events WHERE stream IN ('${log.done.stream}', 'checkpoints')`);
  await expect(running.reader.load(operationStream(log.done.operationId))).rejects.toThrow('older copy');
  await expect(log.startWrite(running)).rejects.toThrow(LOST);
  await log.stop();
  await setAside(log.options, { streams: [log.done.stream], missingRows: true, reason: 'Why.' });
  await expect(log.start()).rejects.toThrow('older copy');
  await restore(log.options);
  await expect((await log.start()).reader.load(operationStream(log.done.operationId))).rejects.toThrow(
    'set aside',
  );
});

test('holes that were accepted do not hide a later rollback from a host that never saw them', async () => {
  const log = await newLog(true);
  await log.start();
  log.sql(`DELETE FROM events WHERE stream = '${log.done.stream}'`);
  await setAside(log.options, { streams: [log.done.stream], reason: 'Why.' });
  await log.stop();
  log.forgetWitness();
  const putBack = await log.backUp();
  log.history.propose({ target: 'order/3' });
  await log.save();
  await log.start();
  await log.stop();
  await putBack();
  await expect(log.start()).rejects.toThrow('older copy');
});

test('a process whose stops are cut short is not ready, though it can still read their end', async () => {
  const log = await newLog(false);
  const running = await log.start();
  log.standIn.log.cut(named('stops'), { $maxCount: 1 }, 1);
  await expect(requireSafeguards(running.reader)).rejects.toThrow('cut short');
});

test('metadata that removes nothing, and a stream that never began, are no loss', async () => {
  const log = await newLog(false);
  log.standIn.log.cut(named('stops'), { $maxAge: 86_400 }, 0);
  await expect(log.start()).rejects.toThrow('set to expire');
  log.standIn.log.cut(named('stops'), { $acl: { $r: 'countersign' } }, 0);
  const running = await log.start();
  expect((await running.reader.load(TOKENS)).issued.size).toBe(0);

  const before = log.standIn.calls.read;
  expect(await running.reader.load(agentKeyStream('log', 'new'))).toBeUndefined();
  expect(log.standIn.calls.read - before).toBe(1);
  expect(await log.startWrite(running)).toMatchObject([{ status: 'executing' }]);
});

describe.each([
  ['SQLite', true],
  ['the EventStoreDB stand-in', false],
])('a rollback of %s', (_, isEmbedded) => {
  const asAdmin = (log) => ({ ...log.signer('admin'), world: REAL_WORLD });

  test('holds a write whose own streams lost nothing, lets a stop through, and ends with a restore', async () => {
    const log = await newLog(isEmbedded);
    const putBack = await log.backUp();
    log.history.propose({ target: 'order/3' }).ask().finish();
    await log.save();
    const running = await log.start();
    await putBack();
    // What is appended afterwards must not cover the loss up.
    await activate(asAdmin(running).journal, { hash: 'c' });
    await expect(log.startWrite(running)).rejects.toThrow(LOST);
    await expect(
      commandProposal(asAdmin(running), log.approved.id, { type: 'MarkUnknownAfterRestore' }),
    ).rejects.toThrow(LOST);
    await setStop(asAdmin(running), { scope: {}, by: 'oncall', reason: 'Now.' });
    await log.stop();
    await expect(log.start()).rejects.toThrow(LOST);
    expect(await log.audit()).toMatchObject({ ok: false });

    // The witness of another host, which the command cannot reach.
    const witness = join(
      log.data,
      readdirSync(log.data).find((name) => /^witness-\w+\.db$/.test(name)),
    );
    copyFileSync(witness, `${log.file}.witness`);
    expect(await restore(log.options)).toMatchObject({ unknown: [log.approved.id] });
    renameSync(`${log.file}.witness`, witness);
    await log.start();

    await log.stop();
    await putBack();
    await expect(log.start()).rejects.toThrow(LOST);
  });
});

test('a log file that is replaced while it is open holds writes back', async () => {
  const log = await newLog(true);
  await log.backUp();
  const running = await log.start();
  renameSync(`${log.file}.backup`, log.file);
  await expect(log.startWrite(running)).rejects.toThrow('was replaced while it was open');
});

test('an event that another process has only just appended and witnessed is no loss', async () => {
  const log = await newLog(true);
  const [ours, theirs] = [await log.start(), await log.start()];
  const stream = agentKeyStream('log', 'new');
  log.history.add(stream.name, 'AgentKeyRegistered', { keyId: 'new' });
  const [{ event }] = log.history.pending;

  // Within one turn of the event loop, the store answers from what it knew at the start of it.
  await ours.reader.store.read(stream.name);
  log.sql(
    `INSERT INTO events (stream, revision, event) VALUES ('${stream.name}', 0, '${JSON.stringify(event)}')`,
  );
  theirs.reader.witness.note(event);
  theirs.reader.witness.trySave();
  await ours.reader.load(stream);
  await expect.poll(() => ours.reader.load(stream)).toEqual({ keyId: 'new' });
  expect(ours.reader.witness.loss).toBeUndefined();
});
