import { operationStream, PROBES } from '@countersign/core';
import { openWitnessFile } from '@countersign/store';
import { expect, onTestFinished, test, vi } from 'vitest';
import { newLog } from './log.fixture.ts';
import { LogReader } from './reader.ts';
import { LogWatcher } from './watcher.ts';
import { Witness } from './witness.ts';

async function witnessOf({ store }) {
  const witness = new Witness(store, openWitnessFile(':memory:', ''));
  onTestFinished(() => witness.close());
  await witness.catchUp();
  return witness;
}

test('a void event is not noted, though the read of its key’s retirement failed', async () => {
  const log = newLog();
  const witness = await witnessOf(log);
  await log.retire('projector');
  const retirement = await log.store.readAll(undefined, 10);
  vi.spyOn(log.store, 'read').mockRejectedValueOnce(new Error('The store is down.'));
  await witness.noteLatest(retirement);
  await log.probe();
  await witness.noteLatest(await log.store.readAll(retirement.at(-1).position, 10));
  expect(witness.endOf(PROBES.name)).toBeUndefined();
});

test('a stream that begins just before the watcher starts is not taken for unwritten', async () => {
  const log = newLog();
  const witness = await witnessOf(log);
  const [written, unwritten] = [operationStream('a'), operationStream('b')];
  await log.append('proposer', { stream: written.name, type: 'ProposalMade' });
  const reader = new LogReader(log.store, log.as('proposer').reader.keyring, witness);
  const watcher = await LogWatcher.start(reader, { error: vi.fn() });
  onTestFinished(() => watcher.stop());
  expect(watcher.ifUnwritten(written)).toBeUndefined();
  expect(watcher.ifUnwritten(unwritten)).toMatchObject({ state: [] });
});

test('a batch that is missed while the witness catches up is read again', async () => {
  const log = newLog();
  const witness = await witnessOf(log);
  const findLoss = log.store.findLoss.bind(log.store);
  vi.spyOn(log.store, 'findLoss').mockImplementationOnce(async () => {
    await log.retire('policy');
    await log.probe();
    vi.spyOn(log.store, 'read').mockRejectedValueOnce(new Error('The store is down.'));
    await witness.noteLatest(await log.store.readAll(undefined, 10));
    return findLoss();
  });
  await witness.catchUp();
  expect(witness.knowsUnwritten(PROBES.name)).toBe(false);
  expect(witness.endOf(PROBES.name)).toMatchObject({ revision: 0 });
});
