import { randomUUID } from 'node:crypto';
import { AGAIN_TOOL, Countersign, fromStep, PLAN_TOOL, startRun, WAIT_TOOL } from '@countersign/client';
import { expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { converse, FRAMEWORKS } from './frameworks.ts';

const business = useBusiness({ inProcess: true, edit: (document) => (document.breakers = []) });
const connect = (options?) =>
  new Countersign({ url: business.system.url, token: business.bot.token, ...options });
const approve = (plan) => business.reviewer.vote(plan);
const refund = ({ id }, amount_cents = 100) => ({
  action: 'refund_order',
  args: { order_id: id, amount_cents },
});
const note = ({ id }, text) => ({ action: 'set_note', args: { order_id: id, note: text } });
const invoke = (run, name, args) => run.tools.find((tool) => tool.name === name).call(args);

test('a plan without a key is made once although its answer is lost, and can be withdrawn', async () => {
  const ids = [];
  async function losingFirst(url, request) {
    const reply = await fetch(url, request);
    if (ids.push((await reply.clone().json()).id) === 1) throw new Error('lost');
    return reply;
  }
  const client = connect({ fetch: losingFirst });
  const plan = await client.proposePlan([refund(business.order()), refund(business.order())]);
  expect([plan.status, ids]).toEqual(['pending', [plan.id, plan.id]]);
  expect(await client.waitForPlan(plan, { waitMs: 20 })).toMatchObject({ final: false, outcome: 'none' });
  await client.cancelPlan(plan);
  expect(await client.getPlan(plan.id)).toMatchObject({ status: 'cancelled', final: true, outcome: 'none' });
});

test('a run has the tool only when it is asked for', async () => {
  expect((await startRun(connect())).tools.map(({ name }) => name)).not.toContain(PLAN_TOOL);
});

test.each(FRAMEWORKS)('a model in %s completes a plan on one vote', async (framework) => {
  const [order, run] = [business.order(), await startRun(connect(), { plans: true, onPending: approve })];
  const steps = [refund(order), note(order, fromStep(0, 'id'))];
  const { results } = await converse(framework, run, [[{ id: 'a', name: PLAN_TOOL, args: { steps } }]]);
  expect(results).toMatchObject([{ outcome: 'done', steps: [{ result: { id: order.record.note } }, {}] }]);
  expect(await run.checkClaims('You have been refunded.')).toEqual({ ok: true, flags: [] });
});

test('a model waits for a plan after a restart, is told of a repeat, and asks for a second one', async () => {
  const [id, order] = [randomUUID(), business.order()];
  const steps = [refund(order), note(order, fromStep(0, 'id'))];
  const before = await startRun(connect(), { id, plans: true, waitMs: 0 });
  const waiting = await invoke(before, PLAN_TOOL, { steps });
  expect(waiting).toMatchObject({ status: 'pending', note: expect.stringContaining('No step has run yet') });
  expect((await before.checkClaims('You have been refunded.')).ok).toBe(false);

  const run = await startRun(connect(), { id, plans: true, onPending: approve });
  expect(await invoke(run, WAIT_TOOL, { id: waiting.id })).toMatchObject({ outcome: 'done' });
  expect(await invoke(run, PLAN_TOOL, { steps })).toMatchObject({ id: waiting.id, repeated: true });
  const second = await invoke(run, AGAIN_TOOL, { id: waiting.id });
  expect(order.record).toMatchObject({ refunded_cents: 200, note: second.steps[0].result.id });
  expect((await run.plans()).map(({ outcome }) => outcome)).toEqual(['done', 'done']);
});

test('a partial plan bears out only the steps that ran', async () => {
  const [paid, closed] = [business.order(), business.order()];
  closed.onWrite(() => ({ status: 400 }));
  const run = await startRun(connect(), { plans: true, onPending: approve });
  const partial = await invoke(run, PLAN_TOOL, { steps: [refund(paid), refund(closed)] });
  expect(partial).toMatchObject({ final: true, outcome: 'partial', failedStep: 1 });
  expect(await invoke(run, AGAIN_TOOL, { id: partial.id })).toMatchObject({ code: 'not_executed' });
  const isBorneOut = async ({ id }) => (await run.checkClaims(`Order ${id} was refunded.`)).ok;
  expect([await isBorneOut(paid), await isBorneOut(closed)]).toEqual([true, false]);
});

test('arguments that are no plan propose nothing', async () => {
  const run = await startRun(connect(), { plans: true });
  for (const args of [
    {},
    { steps: [] },
    { steps: [7] },
    { steps: [refund(business.order())], on_failure: 'undo' },
  ])
    expect(await invoke(run, PLAN_TOOL, args)).toMatchObject({
      status: 'error',
      note: 'Nothing was proposed.',
    });
});
