import { expect, test } from 'vitest';
import { noteStep, refundStep, statusesOf } from '../support/plans.ts';
import { planningIn } from './planning.ts';

export function stepStateSuite(business) {
  const { bot, reviewer, orders, run, interrupt } = planningIn(business);

  const ship = ({ id }, carrier) => ({ action: 'ship', args: { order_id: id, carrier } });

  test('writes to one order each find what the one before left, with its version and ETag', async () => {
    const [order] = orders(1);
    const steps = [
      refundStep(order, 1000),
      noteStep(order, 'Sorry'),
      refundStep(order, 2000),
      ship(order, 'post'),
    ];
    const done = await run(steps);
    expect(done).toMatchObject({ status: 'executed', steps: [{ after: [] }, {}, { after: [0, 1] }, {}] });
    expect(order.record).toMatchObject({ refunded_cents: 3000, note: 'Sorry', version: 5 });
    expect(order.writesReceived().at(-1).body).toEqual({ carrier: 'post', version: 4 });
    expect(await bot().propose([ship(order, 'post')])).toMatchObject({ status: 'denied', code: 'duplicate' });
  });

  test("someone else's change before the plan is not put down to its first step", async () => {
    const [order] = orders(1);
    const plan = await bot().propose([noteStep(order, 'Sorry'), refundStep(order, 1000)]);
    order.change({ refunded_cents: 10 });
    expect(await reviewer().approve(plan)).toMatchObject({
      status: 'failed',
      outcome: 'none',
      code: 'stale',
    });
    expect(order.writesReceived()).toEqual([]);
  });

  test("a plan does not begin if a later step's target changed while it waited", async () => {
    const [paid, other] = orders(2);
    const plan = await bot().propose([refundStep(paid, 1000), noteStep(other, 'Sorry')]);
    other.change({ note: 'by someone else' });
    const ended = await reviewer().approve(plan);
    expect(ended).toMatchObject({
      status: 'stale',
      outcome: 'none',
      failedStep: 1,
      drift: [{ after: 'by someone else' }],
    });
    expect(paid.writesReceived()).toEqual([]);
    expect(JSON.stringify(await bot().read(plan))).not.toContain('by someone else');
  });

  test.for([
    ['nothing follows it', 'executed', {}],
    ['the ETag is a weak one of its own', 'executed', { etag: 'W/"of-the-reply"' }],
    ["someone else's change follows it", 'partial', { change: { total_cents: 8000 } }],
  ])(
    "a step's write is answered with an ETag. If %s, the plan is %s",
    async ([, status, { etag, change }]) => {
      const [order] = orders(1);
      const flag = { action: 'flag', args: { order_id: order.id } };
      order.onWrite((proceed) => {
        const answer = { ...proceed(), headers: { etag: etag ?? `"${order.record.version}"` } };
        if (change) order.change(change);
        return answer;
      });
      const ended = await run([flag, refundStep(order, 100)]);
      expect(ended).toMatchObject({ status });
      expect(order.record.refunded_cents).toBe(change ? 0 : 100);
      expect(JSON.stringify(ended.steps[0]).includes('did not show the ETag')).toBe(change !== undefined);
    },
  );

  test("someone else's change between two steps makes the later one stale", async () => {
    const [order, other] = orders(2);
    const plan = await bot().propose([
      refundStep(order, 100),
      noteStep(other, 'x'),
      refundStep(order, 200),
      noteStep(other, 'y'),
    ]);
    const ended = await interrupt(plan, other, () => order.change({ total_cents: 8000 }));
    expect(ended).toMatchObject({
      status: 'partial',
      final: true,
      outcome: 'partial',
      code: 'stale',
      failedStep: 2,
    });
    expect(statusesOf(ended)).toEqual(['executed', 'executed', 'stale', 'skipped']);
    expect(ended.message).toMatch(
      /^Steps 1 and 2 took effect, and no other step did\. Step 3 \(refund_order\) did not run/,
    );
    expect(await business.bot.read(plan)).toMatchObject({ status: 'partial', outcome: 'partial' });
    expect(order.record.refunded_cents).toBe(100);
  });
}
