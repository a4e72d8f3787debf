import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { filesHolding } from '../audit/fixture.ts';
import { useBusiness } from '../support/business.ts';

const business = useBusiness({
  inProcess: true,
  edit(document) {
    document.agents['desk-bot'].actions.push('set_note');
    const small = "has(context.customer) && action.name == 'refund_order' && args.amount_cents < 1000";
    document.policy.push({ name: 'confirm', when: small, then: 'ask', by: 'requester' });
  },
});
const { order, refund, setNote } = business;
let desk;
beforeAll(async () => void ([desk] = await business.system.as('desk-bot')));

async function taskFor(name) {
  const agent = await desk.handOff({ onBehalfOf: name, context: { customer: name }, requesterToken: true });
  return { agent, customer: business.system.withToken(agent.minted.requesterToken) };
}

test("a customer's token finds no proposal that did not ask it, by any route", async () => {
  const [{ agent, customer }, bo] = [await taskFor('anna'), await taskFor('bo')];
  const [own, foreign] = [order({ customer: 'anna' }), order({ customer: 'bo' })];
  const hidden = [
    await refund(agent, foreign, 100),
    await agent.propose('get_order', { order_id: own.id }),
    await refund(agent, own, 2000),
    await refund(bo.agent, foreign, 100),
  ];
  expect(hidden.map(({ status }) => status)).toEqual(['denied', 'executed', 'pending', 'pending']);
  const missing = await customer.read({ id: `${'0'.repeat(24)}-1` });
  for (const one of hidden) {
    const replies = [await customer.read(one), await customer.vote(one), await customer.reject(one, 'No.')];
    expect(replies).toEqual([missing, missing, missing]);
  }
});

test('no route or page but reading, approving and rejecting admits a customer', async () => {
  const { agent, customer } = await taskFor('anna');
  const { id } = await refund(agent, order({ customer: 'anna' }), 100);
  const { paths } = await customer.get('/openapi.json');
  const admitted = [];
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, { operationId }] of Object.entries(methods)) {
      const { http } = await customer.send(method.toUpperCase(), path.replace('{id}', id));
      if (http !== 403) admitted.push(operationId);
    }
  }
  expect(admitted.sort()).toEqual(
    [
      ...['approve', 'confirmationLink', 'getProposal', 'reject'],
      ...['approvePlan', 'getPlan', 'rejectPlan'],
      ...['endStanding', 'listStanding'],
    ].sort(),
  );

  const { aud: logId } = JSON.parse(Buffer.from(customer.token.split('.')[1], 'base64url'));
  const headers = { cookie: `countersign-session-${logId.slice(0, 8)}=${customer.token}` };
  for (const page of [
    '',
    `/proposals/${id}`,
    `/batch?id=${id}`,
    '/history',
    '/unknown',
    '/stops',
    '/overview',
  ]) {
    const response = await fetch(`${business.system.url}/inbox${page}`, { headers, redirect: 'manual' });
    expect(response.status, page).toBe(403);
  }
});

test('a customer confirms on the command line, and learns nothing of staff or of the target', async () => {
  const { system, reviewer } = business;
  const { agent, customer } = await taskFor('anna');
  const proposal = await refund(agent, order({ customer: 'anna', total_cents: 987_654 }), 100);
  const { id, digest } = proposal;
  await reviewer.post(`/v1/proposals/${id}/approve`, { digest, comment: 'Often complains.' });
  const { stdout, exitCode } = await system.remote(customer, ['approve', id, '--digest', digest]);
  expect({ stdout, exitCode }).toEqual({ exitCode: 0, stdout: expect.stringMatching(/Pay 100[^]*executed/) });

  const [read, late] = [await customer.read(proposal), await customer.reject(proposal, 'No.')];
  expect([read.outcome, late.code]).toEqual(['done', 'not_pending']);
  expect(stdout + JSON.stringify([read, late])).not.toMatch(/reviewer|finance|complains|987654|re_\d|http:/);
  expect(JSON.stringify(await agent.post(`/v1/proposals/${id}/cancel`))).not.toContain('reviewer');
});

test('a successor is shown to a customer only if it asks them too', async () => {
  const { agent, customer } = await taskFor('anna');
  const own = order({ customer: 'anna' });
  const editTo = async (args) => {
    const first = await refund(agent, own, 100);
    await business.reviewer.post(`/v1/proposals/${first.id}/revise?wait=60`, { args });
    return customer.read(first);
  };
  expect(await editTo({ order_id: own.id, amount_cents: 50 })).toMatchObject({
    successor: { status: 'pending', args: { amount_cents: 50 } },
    changes: [{ path: 'args.amount_cents', before: 100, after: 50 }],
  });
  const larger = await editTo({ order_id: own.id, amount_cents: 2000 });
  expect(larger).toMatchObject({ status: 'superseded', args: { amount_cents: 100 } });
  const refused = await editTo({ order_id: order({ customer: 'bo' }, 'order-of-bo').id, amount_cents: 50 });
  expect(refused).toMatchObject({ status: 'pending', args: { amount_cents: 100 } });
  expect(JSON.stringify([larger, refused])).not.toMatch(/successor|changes|order-of-bo|not_found/);
});

test("an agent can neither read nor cancel an operator's undo, and erasing a subject takes the undo too", async () => {
  const { system, bot, reviewer, lead, oncall } = business;
  const [own, strangers] = [order({ note: 'Door code 4471' }), order()];
  const write = await reviewer.approve(await setNote(bot, own, 'Call kim@example.com.'));
  const kept = await reviewer.approve(await setNote(bot, strangers, 'Call jo.kim@example.com.'));
  const denied = await bot.propose('email_customer', { to: 'Kim@example.com' });
  const undo = await oncall.post(`/v1/proposals/${write.id}/undo?wait=60`, { reason: 'A mistake.' });
  expect(await bot.read(undo)).toMatchObject({ http: 404 });
  expect(await bot.post(`/v1/proposals/${undo.id}/cancel`)).toMatchObject({ http: 404 });
  expect(await lead.approve(undo)).toMatchObject({ status: 'executed', args: { note: 'Door code 4471' } });

  const erased = await system.local('audit', 'erase', '--subject', 'kim@example.com');
  expect(erased).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('of 3 operations') });
  for (const proposal of [write, denied, undo])
    expect(await reviewer.read(proposal)).toMatchObject({ erased: 'all', args: null });
  expect(await reviewer.read(kept)).toMatchObject({ args: { note: 'Call jo.kim@example.com.' } });
  for (const text of ['Call kim@', 'Kim@example', 'Door code', `order/${own.id}`])
    expect(filesHolding(join(system.folder, '.countersign'), text), text).toEqual([]);
  expect(await system.local('audit', 'erase', '--subject', '17')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('--field'),
  });
});

test("a write that a customer confirmed still verifies once it is erased, and an operator's note reaches no agent", async () => {
  const { system, reviewer, oncall } = business;
  const [{ agent, customer }, paid] = [await taskFor('carla'), order({ customer: 'carla' })];
  paid.onWrite(() => ({ status: 202 }));
  const proposal = await refund(agent, paid, 100);
  await customer.vote(proposal);
  await reviewer.approve(proposal);
  expect(await oncall.resolve(proposal, 'done')).toMatchObject({
    status: 'executed',
    detail: 'I asked the bank.',
  });
  expect(JSON.stringify(await agent.read(proposal))).not.toContain('bank');
  await system.local('audit', 'erase', '--on-behalf-of', 'carla');
  expect(await oncall.read(proposal)).toMatchObject({ erased: 'all' });
  expect(await system.verify()).toMatchObject({ ok: true });
});
