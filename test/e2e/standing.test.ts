import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { finish, proposeJob, start } from '../support/performing.ts';
import { give, useStanding } from '../support/standing.ts';
import { latch } from '../support/target.ts';

const { business, newTask, active, find, end, given } = useStanding();

test('it covers that agent, context, action and target until its uses run out, and each write names it', async () => {
  const { reviewer, system } = business;
  const { agent, order, first, id, again } = await given({ uses: 2 });
  const second = await again(200);
  expect(second).toMatchObject({ status: 'executed', authorisedBy: { kind: 'standing', id } });
  expect(await find(id)).toMatchObject({
    proposalId: first.id,
    givenBy: ['reviewer'],
    rules: ['refunds'],
    covers: `refund_order on order/${order.id}, with any arguments`,
    used: 1,
    usesLeft: 1,
    usedBy: [second.id],
  });
  expect((await system.remote(reviewer, ['show', second.id])).stdout).toContain(id);
  expect((await system.remote(reviewer, ['standing'])).stdout).toMatch(new RegExp(`${id}[^]*1 left`));
  for (const other of [
    await again(100, business.order()),
    await business.refund(await newTask(), order, 100),
    await business.setNote(agent, order, 'Hello'),
  ])
    expect(other.status).toBe('pending');
  expect((await again()).status).toBe('executed');
  expect((await again()).status).toBe('pending');
  expect(await find(id)).toBeUndefined();
  expect(order.effects()).toHaveLength(3);
  expect((await agent.get('/v1/standing')).http).toBe(403);
});

test('it never meets another rule, a deny, a limit or a budget, nor an edit', async () => {
  const { again, order } = await given();
  const large = await again(4100);
  expect(large.status).toBe('pending');
  const edit = { args: { ...large.args, amount_cents: 50 } };
  expect((await business.lead.post(`/v1/proposals/${large.id}/revise?wait=60`, edit)).status).toBe('pending');
  const denied = await again(13);
  expect(denied).toMatchObject({ status: 'denied', code: 'policy_denied' });
  expect(await business.lead.post(`/v1/proposals/${denied.id}/revise`, edit)).toMatchObject({
    code: 'role_required',
    detail: expect.stringContaining('it ended before any vote was needed'),
  });
  expect((await again(4000)).status).toBe('executed');
  expect((await again(500)).status).toBe('pending');
  expect(await again(900)).toMatchObject({ status: 'denied', code: 'limit_exceeded' });
  expect(order.effects()).toHaveLength(2);
});

test('terms that the rule does not offer, or that cannot work, are refused and record no vote', async () => {
  const [{ reviewer }, agent] = [business, await newTask()];
  const proposal = await business.refund(agent, business.order(), 100);
  for (const [terms, detail] of [
    [{ for: '9h' }, 'at most 8 hours'],
    [{ for: '0s' }, 'longer than zero'],
    [{ for: undefined }, 'standing.for'],
    [{ uses: 0 }, 'at least 1'],
    [{ targets: ['**'] }, 'more than this agent may reach'],
    [{ when: 'args.amount < 5' }, 'there is no argument "amount"'],
    [{ when: 'args.amount_cents <' }, 'cannot be used'],
    [{ when: 'args.amount_cents' }, 'cannot be used'],
    [{ when: 'context.missing' }, 'cannot be used'],
    [{ when: 'true || '.repeat(200) }, 'standing.when'],
  ])
    expect(await give(reviewer, proposal, terms)).toMatchObject({
      http: 400,
      detail: expect.stringContaining(detail),
    });
  expect(await give(business.oncall, proposal)).toMatchObject({ http: 403, code: 'role_required' });
  expect((await reviewer.read(proposal)).votes).toEqual([]);

  const ticket = business.target.add('tickets', { category: 'access' });
  const unoffered = await agent.propose('categorise', { ticket: ticket.id, category: 'billing' });
  expect(await give(reviewer, unoffered)).toMatchObject({ http: 409, code: 'standing_not_offered' });
  await reviewer.approve(proposal);
  expect(await give(reviewer, proposal)).toMatchObject({ http: 409, code: 'already_voted' });
});

test('`targets` widens it and `when` narrows it, and a `when` that throws covers nothing', async () => {
  const { again } = await given({ targets: ['order/*'], when: '1000 / (args.amount_cents - 7) > 2' });
  const statusOf = async (cents) => (await again(cents, business.order())).status;
  expect([await statusOf(50), await statusOf(900), await statusOf(7)]).toEqual([
    'executed',
    'pending',
    'pending',
  ]);
});

test('with a quorum of two, both must give one, and the narrower terms hold', async () => {
  const { reviewer, lead } = business;
  const [agent, order] = [await newTask(), business.order()];
  const note = (text, other = order) => business.setNote(agent, other, text);
  const first = await note('one');
  await give(reviewer, first, {}, 0);
  await lead.approve(first);
  const second = await note('two');
  expect(second.status).toBe('pending');
  await give(reviewer, second, { targets: ['order/*'], uses: 1 }, 0);
  await give(lead, second, { for: '10m', uses: 5, when: "args.note != 'no'" });
  const item = await find(`standing_${second.id}`);
  expect(item).toMatchObject({ givenBy: ['reviewer', 'lead'], usesLeft: 1 });
  expect(Date.parse(item.expiresAt) - Date.parse(item.givenAt)).toBeLessThanOrEqual(600_000);
  expect(await find(`standing_${first.id}`)).toBeUndefined();
  for (const outside of [await note('no'), await note('three', business.order())])
    expect(outside.status).toBe('pending');
  expect((await note('three')).status).toBe('executed');
});

test('the command line says what it gives', async () => {
  const { system, reviewer } = business;
  const { id } = await business.refund(await newTask(), business.order(), 100);
  const approve = (...flags) => system.remote(reviewer, ['approve', id, '--yes', '--uses', '4', ...flags]);
  expect((await approve()).stderr).toContain('always expires');
  expect(await approve('--for', '0s')).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('longer than zero'),
  });
  expect((await approve('--for', '2h', '--targets', 'order/a*')).stdout).toContain(
    'for 2h, at most 4 more times, this agent in this context: refund_order on any target that matches order/a*',
  );
  expect(await find(`standing_${id}`)).toMatchObject({ usesLeft: 4, terms: [{ targets: ['order/a*'] }] });
});

test('it expires', async () => {
  const { id, again } = await given({ for: '200ms' });
  await expect.poll(() => find(id)).toBeUndefined();
  expect((await again()).status).toBe('pending');
});

test('a giver or an operator ends it, also for a write that is being checked, and a repeated vote does not revive it', async () => {
  const { reviewer, lead, oncall, system } = business;
  const { agent, order, first, id, again } = await given();
  expect(await end(lead, id)).toMatchObject({ http: 403 });
  expect(await end(reviewer, 'standing_nothing')).toMatchObject({ http: 404 });
  const [reached, ended] = [latch(), latch()];
  order.onRead((proceed) => proceed());
  order.onRead((proceed) => (reached.open(), ended.opened.then(proceed)));
  const body = { action: 'refund_order', args: first.args, key: randomUUID() };
  const write = await agent.post('/v1/proposals', body);
  await reached.opened;
  expect(await system.remote(oncall, ['standing', 'end', id])).toMatchObject({ exitCode: 0 });
  ended.open();
  expect(await reviewer.until(write, 'pending')).not.toHaveProperty('authorisedBy');
  expect(order.effects()).toHaveLength(1);
  expect(await reviewer.approve(write)).toMatchObject({
    status: 'executed',
    authorisedBy: { kind: 'votes' },
  });

  expect(await end(reviewer, id)).toMatchObject({ http: 200, endedAs: 'withdrawn' });
  expect((await give(reviewer, first)).http).toBe(200);
  expect((await again()).status).toBe('pending');
});

test('a write that is tried again takes one use, even the last', async () => {
  const { order, again } = await given({ uses: 1 });
  order.onWrite(() => ({ status: 429, headers: { 'retry-after': '0' } }));
  const write = await business.reviewer.outcome(await again());
  expect(write).toMatchObject({ status: 'executed', attempts: 2, authorisedBy: { kind: 'standing' } });
});

test('a stop ends those that it covers, and resuming does not bring them back', async () => {
  const { oncall } = business;
  const [stopped, wide] = [await given(), await given({ targets: ['order/*'] })];
  await oncall.resume(await oncall.stop({ target: `order/${stopped.order.id}` }));
  expect(await find(stopped.id)).toBeUndefined();
  expect((await stopped.again()).status).toBe('pending');
  expect((await wide.again(100, stopped.order)).status).toBe('pending');
  expect((await wide.again()).status).toBe('executed');
});

test("revoking its giver's token ends it", async () => {
  const giver = await business.system.withNewToken('cfo');
  const { id, again } = await given({}, giver);
  await business.system.revoke('cfo');
  expect(await find(id)).toBeUndefined();
  expect((await again()).status).toBe('pending');
});

test('a rule’s `same` takes the place of the target, for an action that the agent performs', async () => {
  const [agent, { reviewer }] = [await newTask(), business];
  const deploy = () => proposeJob(agent, { command: 'deploy' });
  const first = await deploy();
  await give(reviewer, first, {}, 0);
  const id = `standing_${first.id}`;
  const [second, third] = [await deploy(), await deploy()];
  expect(second).toMatchObject({ status: 'approved', authorisedBy: { kind: 'standing', id } });
  expect(await find(id)).toMatchObject({ covers: 'this command', usesLeft: 2 });
  expect((await start(agent, second)).http).toBe(200);
  await finish(agent, second, 'done');
  await end(reviewer, id);
  expect(await start(agent, third)).toMatchObject({ http: 409, code: 'not_approved' });
  expect((await reviewer.read(third)).status).toBe('pending');
});

test('reads are counted too', async () => {
  const [agent, ticket] = [await newTask(), business.target.add('tickets', {})];
  const read = () => agent.propose('get_ticket', { ticket: ticket.id });
  await give(business.reviewer, await read(), { uses: 1 });
  expect([(await read()).status, (await read()).status]).toEqual(['executed', 'pending']);
});

test('a customer gives one for their own task, and sees and ends only that', async () => {
  const { id: others } = await given();
  const order = business.order({ customer: 'ann' });
  const handOff = () =>
    business.bot.handOff({ context: { customer: 'ann' }, onBehalfOf: 'ann', requesterToken: true });
  const agent = await handOff();
  const customer = business.system.withToken(agent.minted.requesterToken);
  const first = await business.refund(agent, order, 100);
  await give(customer, first);
  expect((await business.refund(agent, order, 100)).status).toBe('executed');
  expect((await business.refund(await handOff(), order, 100)).status).toBe('pending');
  const [own, ...rest] = await active(customer);
  expect([own.proposalId, own.context, rest]).toEqual([first.id, undefined, []]);
  expect([(await end(customer, others)).http, (await end(customer, own.id)).http]).toEqual([404, 200]);
});

test('the log of all that verifies', async () => {
  expect(await business.system.verify()).toMatchObject({ faults: [] });
});
