import { digestOf, hashedId, operationStream } from '@countersign/core';
import { loadProposal } from '@countersign/log';
import { beforeEach, describe, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { noteStep, refundStep, statusesOf } from '../support/plans.ts';
import { askingSuite } from './asking.suite.ts';
import { editForPlans } from './configuration.ts';
import { failureSuite } from './failure.suite.ts';
import { planningIn, refuse } from './planning.ts';
import { referencesSuite } from './references.suite.ts';
import { stepStateSuite } from './step-state.suite.ts';

const business = useBusiness({ inProcess: true, edit: editForPlans });
beforeEach(business.reset);

const { bot, reviewer, orders, run } = planningIn(business);

describe('asking', () => askingSuite(business));
describe('the state of each step', () => stepStateSuite(business));
describe('a value from an earlier result', () => referencesSuite(business));
describe('a failure', () => failureSuite(business));

test('a plan without a key is recognised when it is sent again, even if it ended partway', async () => {
  const [order, other] = orders(2);
  other.onWrite(refuse);
  const send = (more?) =>
    bot().propose([noteStep(order, 'auto'), noteStep(other, 'auto')], {
      key: undefined,
      repeats: { run: order.id, ...more },
    });
  const first = await send();
  expect(first).toMatchObject({ status: 'partial' });
  expect(await send()).toMatchObject({ id: first.id, replayed: true });
  expect(await send({ again: first.id })).toMatchObject({ http: 201, status: 'executed' });
});

test('a plan does not begin if a stop already bars one of its steps', async () => {
  const [order] = orders(1);
  const plan = await bot().propose([noteStep(order, 'x'), refundStep(order, 100)]);
  await business.oncall.stop({ action: 'refund_order' });
  expect(await reviewer().approve(plan)).toMatchObject({ status: 'stopped', outcome: 'none', failedStep: 1 });
  expect(order.writesReceived()).toEqual([]);
});

test('a plan goes on after a restart between two steps, and repeats nothing', async () => {
  const [first, second] = orders(2);
  const plan = await bot().propose([refundStep(first, 100), refundStep(second, 100)]);
  let isDown = true;
  first.onWrite((proceed) => {
    second.onRead((read) => (isDown ? { status: 503 } : read()), 1000);
    return proceed();
  });
  await reviewer().vote(plan);
  await expect.poll(async () => statusesOf(await bot().read(plan))).toEqual(['executed', 'planned']);
  await business.system.restart(() => (isDown = false));
  expect(await bot().outcome(plan)).toMatchObject({ status: 'executed' });
  expect([first, second].map((order) => order.writesReceived().length)).toEqual([1, 1]);
});

// It comes last, so that the verifier also reads what every other case has recorded.
test('a forged step is refused by policy and by the executor, and named by the verifier', async () => {
  const { system } = business;
  const [order] = orders(1);
  const plan = await run([noteStep(order, 'approved')]);
  /** Appends a copy of the plan's step, and then what the holders of these further keys could add to it. */
  const forge = (name, signers) =>
    system.inLog(async (log) => {
      const { facts, details, approval } = (await loadProposal(log.reader, plan.steps[0].id)).proposal;
      const operationId = hashedId('forged', name);
      const proposalId = `${operationId}-1`;
      const review = { ...details.review, proposalId, observed: { order: { note: 'approved' } } };
      const common = { proposalId, digest: digestOf(details.nonce, review), lane: proposalId };
      const later = Date.now() + 60_000;
      const cited = { id: plan.id, by: ['reviewer'], requirements: [] };
      const drafts = {
        proposer: [{ type: 'ProposalMade', data: { ...facts, ...common }, payload: { ...details, review } }],
        policy: [
          {
            type: 'ProposalAllowed',
            data: {
              ...common,
              rules: [],
              stopsRevision: approval.stopsRevision,
              expiresAtMs: later,
              plan: cited,
            },
          },
        ],
        executor: [
          { type: 'ExecutionStarted', data: { ...common, attempt: 1, leaseUntilMs: later } },
          { type: 'ExecutionSucceeded', data: { proposalId } },
        ],
      };
      const stream = operationStream(operationId);
      const byPolicy = signers.includes('policy')
        ? { journal: log.signer('policy').journal, decide: () => drafts.policy }
        : undefined;
      await log
        .signer('proposer')
        .journal.change(stream, () => ({ ok: true, value: drafts.proposer }), byPolicy);
      if (signers.includes('executor'))
        await log.signer('executor').journal.record(stream, () => drafts.executor);
      return { id: proposalId };
    });

  const sent = await system.whileExecutorsAreDown(() => forge('by all', ['policy', 'executor']));
  for (const signers of [[], ['policy']]) {
    const forged = await forge(signers.join(), signers);
    expect(await business.oncall.outcome(forged)).toMatchObject({ status: 'denied', code: 'not_in_plan' });
  }
  expect(order.writesReceived()).toHaveLength(1);
  const { faults, unchecked } = await system.verify();
  expect(faults.map(({ message }) => message)).toEqual([
    `Proposal ${sent.id} took effect, but it claims to be a step of the plan ${plan.id}, which was not running.`,
  ]);
  // Only the two steps of the plan that was erased could not be compared with it.
  expect(unchecked).toContainEqual(expect.objectContaining({ code: 'plan_unknown', count: 2 }));
});
