import { expect, test } from 'vitest';
import { noteStep, plansOf, refundStep, statusesOf } from '../support/plans.ts';
import { planningIn } from './planning.ts';

export function askingSuite(business) {
  const { bot, reviewer, orders } = planningIn(business);

  test('a plan needs all that its steps would need, and asks nobody if none would', async () => {
    const [order] = orders(1);
    expect(await bot().propose([noteStep(order, 'auto 1'), noteStep(order, 'auto 2')])).toMatchObject({
      status: 'executed',
    });
    const plan = await bot().propose([noteStep(order, 'auto 3'), refundStep(order, 4500)]);
    expect(await reviewer().vote(plan)).toMatchObject({ status: 'pending' });
    expect(order.record.note).toBe('auto 2');
    expect(await plansOf(business.lead).approve(plan)).toMatchObject({ status: 'executed' });
  });

  test.for([
    ['policy_denied', (order) => noteStep(order, 'rude')],
    ['amount_blocked', (order) => refundStep(order, 5001)],
    ['limit_exceeded', (order) => refundStep(order, 3001)],
    ['unknown_tool', () => ({ action: 'roll_back' })],
    ['not_plannable', ({ id }) => ({ action: 'get_order', args: { order_id: id } })],
    ['not_plannable', () => ({ action: 'by_hand' })],
    ['invalid_arguments', (order) => noteStep(order, { $step: 1, path: 'id' })],
  ])('a step that is denied as %s denies the plan before anyone is asked', async ([code, stepOn]) => {
    const [order] = orders(1);
    const plan = await bot().propose([refundStep(order, 3000), stepOn(order), noteStep(order, 'auto')]);
    expect(plan).toMatchObject({ status: 'denied', final: true, outcome: 'none', code, failedStep: 1 });
    expect(plan.message).toMatch(/^Step 2\b/);
    expect(statusesOf(plan)).toEqual(['skipped', 'denied', 'skipped']);
    expect(order.writesReceived()).toEqual([]);
  });

  test('a plan with no key, no step, too many or too large ones is refused', async () => {
    const step = noteStep({ id: 'any' }, 'auto');
    const tooLarge = noteStep({ id: 'any' }, 'x'.repeat(1_100_000));
    const replies = await Promise.all([
      bot().propose([step], { key: undefined }),
      ...[[], Array(21).fill(step), [tooLarge]].map((steps) => bot().propose(steps)),
    ]);
    expect(replies.map(({ http }) => http)).toEqual([400, 400, 400, 413]);
    const asText = await bot().propose(JSON.stringify([step]));
    expect([replies[1].detail, replies[2].detail, asText.detail]).toEqual([
      'body.steps: must not be empty.',
      'body.steps: may have at most 20 items.',
      'body.steps: must be a list, such as [a, b].',
    ]);
  });

  test('a plan can be rejected, but not edited, and an edit of its action makes it stale', async () => {
    const [order] = orders(1);
    const [rejected, outdated] = await Promise.all(
      ['a', 'b'].map((note) => bot().propose([noteStep(order, note)])),
    );
    expect(await business.reviewer.post(`/v1/proposals/${rejected.id}/revise`, { args: {} })).toMatchObject({
      code: 'not_editable',
    });
    expect(await reviewer().reject(rejected, 'No.')).toMatchObject({ status: 'rejected', outcome: 'none' });
    await business.reconfigure((document) => (document.actions.set_note.apply.body.more = 1));
    expect(await bot().outcome(outdated)).toMatchObject({ status: 'stale', outcome: 'none' });
  });

  test("a customer confirms once, and a step's check can rely on the step before it", async () => {
    const [desk] = await business.system.as('desk-bot');
    const task = await desk.handOff({ onBehalfOf: 'ann', requesterToken: true });
    const [order] = orders(1);
    const close = { action: 'close_order', args: { order_id: order.id } };
    expect(await plansOf(task).propose([close, refundStep(order, 100)])).toMatchObject({
      code: 'refund_first',
    });
    const plan = await plansOf(task).propose([refundStep(order, 100), close]);
    const customer = plansOf(business.system.withToken(task.minted.requesterToken));
    const [step] = (await customer.read(plan)).steps;
    expect(step).toMatchObject({ summary: `Pay 100 cents back on ${order.id}` });
    expect(step).not.toHaveProperty('observed');
    await reviewer().vote(plan);
    expect(await customer.approve(plan)).toMatchObject({ status: 'executed' });
  });
}
