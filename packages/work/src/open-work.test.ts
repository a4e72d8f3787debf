import { join } from 'node:path';
import { TRANSITIONS } from '@countersign/core';
import { newLog } from '@countersign/log/fixture';
import { expect, onTestFinished, test } from 'vitest';
import { OpenWork } from './open-work.ts';

const [A, B] = ['a', 'b'].map((letter) => letter.repeat(24));
const DAY_MS = 86_400_000;
const DATA = {
  ...{ digest: 'd', effect: 'reversible', targetKeys: ['target'], requirements: [], attempt: 1 },
  ...{ expiresAtMs: 900_000, leaseUntilMs: 13_000 },
};

function newOpenWork() {
  const log = newLog();
  const context = log.as('projector');
  const openWork = new OpenWork(join(log.folder, 'work.db'), context);
  onTestFinished(() => openWork.close());
  /** Every event happens at time 0. */
  async function record(operationId, types, more?) {
    const event = { stream: `operation-${operationId}`, data: { proposalId: `${operationId}-1`, ...DATA } };
    for (const type of types) await log.append(TRANSITIONS[type].signers[0], { ...event, type, ...more });
  }
  async function dueAt(nowMs, limit = 10) {
    await openWork.catchUp();
    return openWork.takeDue(nowMs, limit).map(({ operationId }) => operationId);
  }
  return { log, openWork, record, dueAt, logger: context.logger };
}

const STARTED = ['ProposalMade', 'ProposalAllowed', 'ExecutionStarted'];

test.each([
  ['waits for policy, once its message has had its chance', ['ProposalMade'], 2000],
  ['waits for people, at its deadline', ['ProposalMade', 'ApprovalRequested'], 900_000],
  ['runs, at the end of its lease', STARTED, 13_000],
])('the sweep wakes a proposal that %s, and then every two seconds', async (_, types, dueMs) => {
  const { record, dueAt } = newOpenWork();
  await record(A, types);
  const woken = [];
  for (const laterMs of [-1, 0, 1999, 2000]) woken.push(await dueAt(dueMs + laterMs));
  expect(woken).toEqual([[], [A], [], [A]]);
});

test.each([
  [40_000, 10_000],
  [DAY_MS, 300_000],
])('a write that has been unknown for %i ms is woken again after %i', async (ageMs, pauseMs) => {
  const { record, dueAt } = newOpenWork();
  await record(A, [...STARTED, 'OutcomeBecameUnknown']);
  const woken = [];
  for (const laterMs of [0, pauseMs - 1, pauseMs]) woken.push(await dueAt(ageMs + laterMs));
  expect(woken).toEqual([[A], [], [A]]);
});

test('the longest overdue comes first, and the rest with the next batch', async () => {
  const { record, dueAt } = newOpenWork();
  await record(A, STARTED);
  await record(B, ['ProposalMade']);
  expect([await dueAt(DAY_MS, 1), await dueAt(DAY_MS, 1)]).toEqual([[B], [A]]);
});

test.each([true, false])(
  'a late success leaves a later proposal open (read before the success: %s)',
  async (isRead) => {
    const { openWork, record } = newOpenWork();
    await record(A, [...STARTED, 'ExecutionFailed']);
    await record(A, ['ProposalMade'], { data: { proposalId: `${A}-2`, ...DATA } });
    if (isRead) await openWork.catchUp();
    await record(A, ['ExecutionSucceeded']);
    await openWork.catchUp();
    expect(openWork.all()).toMatchObject([{ proposalId: `${A}-2`, status: 'proposed' }]);
  },
);

test('a proposal that has ended leaves nothing behind', async () => {
  const { openWork, record, dueAt } = newOpenWork();
  await record(A, STARTED);
  await openWork.catchUp();
  expect(openWork.all()).toMatchObject([{ proposalId: `${A}-1`, status: 'executing', lane: 'target' }]);
  expect(openWork.totals()).toEqual([{ status: 'executing', count: 1, oldestProposedAtMs: 0 }]);
  await record(A, ['ExecutionSucceeded']);
  expect([await dueAt(DAY_MS), openWork.all()]).toEqual([[], []]);
});

test('a void ending leaves its proposal open', async () => {
  const { log, record, dueAt } = newOpenWork();
  await record(A, STARTED);
  await log.retire('executor');
  await record(A, ['ExecutionSucceeded']);
  expect(await dueAt(DAY_MS)).toEqual([A]);
});

test('a damaged operation is logged, and holds up no other', async () => {
  const { record, dueAt, logger } = newOpenWork();
  await record(A, ['ProposalMade'], { edit: { timeMs: 1 } });
  await record(B, ['ProposalMade']);
  expect(await dueAt(DAY_MS)).toEqual([B]);
  expect(logger.error.mock.calls).toMatchObject([[{ operationId: A }, expect.any(String)]]);
});
