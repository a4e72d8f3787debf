import { expect, test } from 'vitest';
import { noteStep, plansOf, refundStep, statusesOf } from '../support/plans.ts';
import { planningIn, refuse } from './planning.ts';

export function failureSuite(business) {
  const { bot, reviewer, orders, run, interrupt } = planningIn(business);

  test('with onFailure undo, what ran is undone in reverse, each through policy', async () => {
    const [order, other] = [business.order({ note: 'first' }), business.order()];
    other.onWrite(refuse);
    const steps = [
      noteStep(order, 'auto'),
      refundStep(other, 1),
      noteStep(order, 'last'),
      noteStep(other, 'x'),
    ];
    const [refunded] = orders(1);
    const plan = await bot().propose(steps.with(1, refundStep(refunded, 1)), { onFailure: 'undo' });
    await reviewer().vote(plan);
    let undo;
    await expect.poll(async () => (undo = (await bot().read(plan)).steps[0].undo)?.status).toBe('pending');
    expect(order.record.note).toBe('auto');
    expect(await bot().read(plan)).toMatchObject({ status: 'running', final: false });
    await business.reviewer.approve(await business.reviewer.read(undo));
    const ended = await bot().outcome(plan);
    expect(ended).toMatchObject({ status: 'partial', outcome: 'partial', failedStep: 3 });
    expect(ended.steps.map((step) => step.undo?.status)).toEqual([
      'executed',
      'not_undoable',
      'executed',
      undefined,
    ]);
    expect(ended.message).toContain('Steps 1 and 3 have since been undone. Step 2 has not been undone.');
    expect(order.record.note).toBe('first');
  });

  test('an unknown step keeps the plan open, and settling it by hand runs nothing more', async () => {
    const [order, later] = orders(2);
    order.onWrite((proceed) => void proceed(), 5);
    const plan = await run([noteStep(order, 'lost'), noteStep(later, 'x')]);
    expect(plan).toMatchObject({ status: 'unknown', final: false, outcome: 'unknown' });
    expect(statusesOf(plan)).toEqual(['unknown', 'planned']);
    expect((await business.oncall.resolve(plan, 'done')).detail).toContain(
      'Resolve the step that is unknown',
    );
    await business.oncall.resolve(plan.steps[0], 'done');
    expect(await bot().outcome(plan)).toMatchObject({ status: 'partial', code: 'plan_interrupted' });
    expect(later.writesReceived()).toEqual([]);
  });

  const stopAndResume = async () =>
    business.oncall.resume(await business.oncall.stop({ action: 'refund_order' }));
  test.for([
    ['cancelled', (plan, agent) => plansOf(agent).cancel(plan)],
    ['stopped', stopAndResume],
    ['token_revoked', (_plan, agent) => business.system.revoke(agent.token)],
    [
      'approval_withdrawn',
      () => business.reconfigure((document) => (document.people.reviewer.roles = ['approver'])),
    ],
    [
      'policy_denied',
      () =>
        business.reconfigure(
          (document) => (document.policy[1] = { ...document.policy[1], then: 'deny', role: undefined }),
        ),
    ],
    ['expired', () => business.reconfigure((document) => (document.policy[1].expires = '1ms'))],
  ])('a plan ends between two steps as %s', async ([code, meanwhile]) => {
    const [first, second] = orders(2);
    const agent = await business.system.withNewToken('support-bot');
    const plan = await plansOf(agent).propose([noteStep(first, 'x'), refundStep(second, 100)]);
    expect(await interrupt(plan, first, () => meanwhile(plan, agent))).toMatchObject({
      status: 'partial',
      code,
      failedStep: 1,
    });
    expect(second.writesReceived()).toEqual([]);
  });
}
