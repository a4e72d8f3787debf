import { beforeEach, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { noteStep, plansOf, refundStep } from '../support/plans.ts';

const shop = useBusiness({
  inProcess: true,
  edit(document) {
    document.policy.find(({ name }) => name === 'refunds').standing = { max: '1h' };
    document.policy.push({ name: 'tickets', when: "action.name == 'categorise'", then: 'allow' });
    document.limits = [{ name: 'some-tickets', actions: ['categorise'], max: 2, window: '1h', then: 'ask' }];
  },
});
beforeEach(shop.reset);

const refundOf = (order) => refundStep(order, 100);
const proposePlan = (...steps) => plansOf(shop.bot).propose(steps);
const run = (client, ...args) => shop.system.remote(client, args);

test('a plan is proposed from a file, shown whole, approved once, and exits with 4 if it ran in part', async () => {
  const [paid, moved] = [shop.order(), shop.order({ note: 'old' })];
  const steps = [refundOf(paid), noteStep(moved, { $step: 0, path: 'id' })];
  shop.system.write('plan.json', `\uFEFF${JSON.stringify({ steps }, null, 2).replaceAll('\n', '\r\n')}`);
  const proposed = await run(shop.bot, 'propose-plan', `${shop.system.folder}/plan.json`, '--key', 'one');
  expect(proposed).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/Status +pending/) });
  const [, id] = /^Plan +(\S+)/.exec(proposed.stdout);
  expect(
    (await run(shop.reviewer, 'list', '--action', 'set_note', '--target', `order/${moved.id}`)).stdout,
  ).toMatch(new RegExp(`${id} +pending +support-bot +plan of 2`));

  paid.onWrite((proceed) => (moved.change({ note: 'new' }), proceed()));
  const approved = await shop.system.remote(shop.reviewer, ['approve', id], 'y\n');
  expect(approved.stdout).toMatch(
    /Step 1 of 2[^]*\/refunds[^]*Step 2 of 2\nNote +The argument “note” is the field “id”[^]*Exact request[^]*__step0\.id__/,
  );
  expect(approved.stdout).toMatch(/Progress +Step 1 took effect\. Step 2 did not take effect\./);
  expect(approved.exitCode).toBe(4);

  const shown = JSON.parse((await run(shop.reviewer, 'show', id, '--json')).stdout);
  expect((await run(shop.reviewer, 'show', shown.steps[0].id)).stdout).toContain(`the plan ${id}, as step 1`);
  const { effects } = await shop.oncall.post('/v1/incidents', { since: '1h', reason: 'A look.' });
  expect(effects.filter(({ planId }) => planId === id)).toMatchObject([
    { proposalId: shown.steps[0].id, approvedBy: ['reviewer'] },
  ]);
});

test('a waiting plan counts under a stop as its covered steps, and can be rejected or withdrawn', async () => {
  const order = shop.order();
  const steps = [noteStep(order, 'a'), refundOf(shop.order()), refundOf(order)];
  const [first, second] = [await proposePlan(...steps), await proposePlan(...steps)];
  const scope = { action: 'refund_order', target: `order/${order.id}` };
  expect((await shop.oncall.post('/v1/stops/preview', { scope })).writes).toMatchObject({
    waiting: 2,
    started: 0,
  });
  expect((await run(shop.reviewer, 'reject', first.id, '--reason', 'No.')).stdout).toMatch(
    /rejected[^]*3 +refund_order +skipped/,
  );
  expect((await run(shop.bot, 'cancel', second.id)).stdout).toMatch(/^Plan .*\nStatus +cancelled/);
});

test('a vote on a plan gives no standing approval, and each refusal says why', async () => {
  const { reviewer, oncall } = shop;
  const plan = await proposePlan(refundOf(shop.order()));
  const why = expect.stringContaining('a vote on a plan covers that plan alone');
  expect(await run(reviewer, 'approve', plan.id, '--for', '1h')).toMatchObject({ stdout: '', stderr: why });
  const vote = { digest: plan.digest, standing: { for: '1h' } };
  expect(await reviewer.post(`/v1/proposals/${plan.id}/approve`, vote)).toMatchObject({ detail: why });
  expect((await plansOf(oncall).vote(plan)).detail).toMatch(/this plan\. You do not have the role finance/);
  await plansOf(reviewer).reject(plan, 'No.');
});

test('lists and the overview call a plan unknown while one of its steps is', async () => {
  const { reviewer, oncall } = shop;
  const order = shop.order();
  order.onWrite((proceed) => void proceed(), 5);
  const plan = await plansOf(reviewer).approve(await proposePlan(noteStep(order, 'lost'), refundOf(order)));
  const listed = async (query) =>
    (await reviewer.wholeList(`target=order/${order.id}&${query}`)).items.map(({ id, status }) => [
      id,
      status,
    ]);
  const both = [plan.steps[0], plan].map(({ id }) => [id, 'unknown']);
  expect(await listed('')).toEqual(both);
  expect(await listed('status=unknown')).toEqual(both);
  expect(await listed('status=running')).toEqual([]);
  expect(await reviewer.read(plan)).toMatchObject({ status: 'unknown', final: false, outcome: 'unknown' });
  const { outcomes } = await reviewer.get('/v1/overview');
  expect([outcomes.unknown, outcomes.running]).toEqual([1, undefined]);

  await oncall.resolve(plan.steps[0], 'done');
  await expect.poll(() => listed('status=unknown,running,partial')).toEqual([[plan.id, 'partial']]);
});

test.each([
  ['{"key": "k", "steps": [}', /bad\.json: /],
  ['{"key": "k", "step": []}', /steps/],
])('the plan %s is refused with its fault', async (text, fault) => {
  shop.system.write('bad.json', text);
  const { exitCode, stderr } = await run(shop.bot, 'propose-plan', `${shop.system.folder}/bad.json`);
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(fault)]);
});

test('the overview counts the votes that a plan, a standing approval and a budget have spared', async () => {
  const { bot, reviewer, system } = shop;
  const before = await reviewer.get('/v1/overview');
  const plan = await proposePlan(...[1, 2, 3, 4].map(() => noteStep(shop.order(), 'a')));
  expect(await plansOf(reviewer).approve(plan)).toMatchObject({ status: 'executed' });

  const order = shop.order();
  const { id, digest } = await shop.refund(bot, order, 1);
  await reviewer.post(`/v1/proposals/${id}/approve?wait=60`, { digest, standing: { for: '10m' } });
  expect(await shop.refund(bot, order, 2)).toMatchObject({ status: 'executed' });

  for (const status of ['executed', 'executed', 'pending']) {
    const ticket = shop.target.add('tickets', { category: 'access' });
    expect(await bot.propose('categorise', { ticket: ticket.id, category: 'billing' })).toMatchObject({
      status,
    });
  }

  const after = await reviewer.get('/v1/overview?period=week');
  expect(after.votesSpared).toEqual({ plans: before.votesSpared.plans + 3, standingApprovals: 1, limits: 2 });
  expect(after.decidedByPeople - before.decidedByPeople).toBe(2);
  expect(after.outcomes.executed - (before.outcomes.executed ?? 0)).toBe(5);
  expect((await system.local('audit', 'erase', '--target', `order/${order.id}`)).exitCode).toBe(0);
  expect((await reviewer.get('/v1/overview')).votesSpared).toEqual(after.votesSpared);
  expect(await bot.get('/v1/overview')).toMatchObject({ http: 403 });
});
