import { expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { noteStep, plansOf, refundStep } from '../support/plans.ts';

// This runs on every store. The other cases are in test/plans.
const business = useBusiness({ inProcess: true });
const bot = () => plansOf(business.bot);
const reviewer = () => plansOf(business.reviewer);

test('one vote covers every step, and each runs in order as a proposal of its own', async () => {
  const [first, second] = [business.order(), business.order()];
  const steps = [refundStep(first, 1000), noteStep(second, 'Sorry'), refundStep(second, 500)];
  const plan = await bot().propose(steps, { key: first.id });
  expect(plan).toMatchObject({ http: 201, status: 'pending', final: false, outcome: 'none' });
  expect(plan.steps[0]).not.toHaveProperty('request');
  const shown = await reviewer().read(plan);
  expect(shown.steps.map(({ request }) => request.body)).toEqual([
    { amount_cents: 1000 },
    { note: 'Sorry' },
    { amount_cents: 500 },
  ]);
  expect(shown.requirements.map(({ rule }) => rule)).toEqual(['refunds', '(default)']);
  expect((await business.reviewer.wholeList('status=pending')).items.map(({ id }) => id)).toEqual([plan.id]);
  expect(await reviewer().vote({ ...plan, digest: 'v1:other' })).toMatchObject({ code: 'digest_mismatch' });

  const done = await reviewer().approve(plan);
  expect(done).toMatchObject({ status: 'executed', final: true, outcome: 'done' });
  expect(business.target.effects.slice(-3).map(({ body }) => body)).toEqual(
    shown.steps.map(({ request }) => request.body),
  );
  expect(await business.bot.read(done.steps[2])).toMatchObject({
    status: 'executed',
    authorisedBy: { kind: 'plan', id: plan.id },
  });
  expect(new Set([plan, ...done.steps].map(({ digest }) => digest)).size).toBe(4);

  expect(await bot().propose(steps, { key: first.id })).toMatchObject({
    http: 200,
    id: plan.id,
    replayed: true,
    outcome: 'done',
  });
  expect(await bot().propose(steps.slice(1), { key: first.id })).toMatchObject({
    http: 422,
    code: 'key_conflict',
  });
  expect(first.writesReceived()).toHaveLength(1);
  const [other] = await business.system.as('second-bot');
  expect(await plansOf(other).read(plan)).toMatchObject({ http: 404 });
  expect(await business.system.verify()).toMatchObject({ faults: [], effects: 3 });
});
