import { copyFileSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sourceOfLog, verify } from '@countersign/audit';
import { setStop } from '@countersign/containment';
import { ACTIVATIONS, agentKeyStream, operationStream, STOPS, TOKENS } from '@countersign/core';
import { commandProposal } from '@countersign/log';
import { REAL_WORLD } from '@countersign/process';
import { activate } from '@countersign/service';
import Database from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openLog, withLog } from '../../packages/host/src/log.ts';
import { restore } from '../../packages/host/src/restore.ts';
import { requireSafeguards } from '../../packages/host/src/safeguards.ts';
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

  test('it fails to load, cached or not, and then no write starts, also after a restart', async () => {
    const log = await newLog(isEmbedded);
    const running = await log.start();
    for (const stream of [operationStream(log.done.operationId), STOPS, ACTIVATIONS]) {
      damage(log, stream.name);
      await new Promise(setImmediate);
      await expect(running.reader.load(stream)).rejects.toThrow(LOST);
    }
    await expect(log.startWrite(running)).rejects.toThrow(LOST);
    await log.stop();
    await expect(log.start()).rejects.toThrow(LOST);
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
  for (const log of [embedded, server]) await expect(log.start()).rejects.toThrow(LOST);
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
