import { join } from 'node:path';
import { newLog } from '@countersign/log/fixture';
import { ViewUnavailableError } from '@countersign/views';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { startProjector } from './index.ts';
import { projectorOn, record } from './projector.fixture.ts';
import { Sweep } from './sweep.ts';

const DAY_MS = 86_400_000;
const STARTED = ['ProposalMade', 'ProposalAllowed', 'ExecutionStarted'];

/** `wokenAt` sweeps at each of some times, and gives the letters of the operations that each sweep woke. */
function sweeperOn(log, batchSize?) {
  const [projector, world] = [projectorOn(log, batchSize), {}];
  const sweep = new Sweep({ ...projector, world });
  async function wokenAt(...timesMs) {
    const woken = [];
    for (const timeMs of timesMs) {
      world.nowMs = () => timeMs;
      await sweep.run();
      woken.push(
        projector.published
          .splice(0)
          .map(({ event }) => event.stream.at(-1))
          .join(''),
      );
    }
    return woken;
  }
  return { openWork: projector.openWork, wokenAt };
}

test('the sweep wakes a proposal when it is due, and then every two seconds', async () => {
  const log = newLog();
  const { openWork, wokenAt } = sweeperOn(log);
  await record(log, 'a', STARTED);
  await openWork.catchUp();
  expect(await wokenAt(12_999, 13_000, 14_999, 15_000)).toEqual(['', 'a', '', 'a']);
});

test.each([
  [40_000, 10_000],
  [DAY_MS, 300_000],
])('a write that has been unknown for %i ms is woken again after %i', async (ageMs, pauseMs) => {
  const log = newLog();
  const { openWork, wokenAt } = sweeperOn(log);
  await record(log, 'a', [...STARTED, 'OutcomeBecameUnknown']);
  await openWork.catchUp();
  expect(await wokenAt(ageMs, ageMs + pauseMs - 1, ageMs + pauseMs)).toEqual(['a', '', 'a']);
});

test('processes that share the open work do not take each other’s wakes, and need no lock on it', async () => {
  const log = newLog();
  const [policy, executor] = [sweeperOn(log), sweeperOn(log)];
  await record(log, 'a', STARTED);
  await record(log, 'b', ['ProposalMade']);
  await policy.openWork.catchUp();
  const holder = new Database(join(log.folder, 'work.db')).exec('BEGIN IMMEDIATE');
  onTestFinished(() => holder.close());
  expect([await policy.wokenAt(DAY_MS), await executor.wokenAt(DAY_MS)]).toEqual([['ba'], ['ba']]);
});

test('new work is woken while history is unread, and old work once the fill has reached it', async () => {
  const log = newLog();
  const { openWork, wokenAt } = sweeperOn(log, 2);
  await record(log, 'a', ['ProposalMade', 'ApprovalRequested']);
  await record(log, 'b', [...STARTED, 'ExecutionSucceeded']);
  await record(log, 'c', ['ProposalMade']);
  await openWork.catchUp();
  expect(await wokenAt(DAY_MS)).toEqual(['c']);
  await openWork.complete();
  expect(await wokenAt(DAY_MS + 1)).toEqual(['a']);
});

test('work that is due at once is woken though the clock ran ahead when it was recorded or last woken', async () => {
  const log = newLog();
  const { openWork, wokenAt } = sweeperOn(log);
  await record(log, 'a', ['ProposalMade', 'ProposalAllowed']);
  await record(log, 'b', ['ProposalMade', 'ApprovalRequested']);
  await record(log, 'c', STARTED);
  await openWork.catchUp();
  expect(await wokenAt(2000, -DAY_MS, 1999 - DAY_MS, 2000 - DAY_MS)).toEqual(['a', 'a', '', 'a']);
});

test('while the open work cannot be written, new work is swept from memory', async () => {
  const log = newLog();
  const projector = projectorOn(log);
  await projector.openWork.catchUp();
  projector.openWork.view.write = () => Promise.reject(new ViewUnavailableError('The disk is full.'));
  // No relay runs on this bus, so only a sweep can wake anything.
  const running = await startProjector({ ...projector, bus: { ...projector.bus, kind: 'postgres' } });
  onTestFinished(() => running.stop());
  await record(log, 'a', STARTED);
  await expect.poll(() => projector.published).toMatchObject([{ event: { type: 'ExecutionStarted' } }]);
});
