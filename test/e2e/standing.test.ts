import { randomBytes, randomUUID } from 'node:crypto';
import { sourceOfLog, verify } from '@countersign/audit';
import { digestOf, operationIdOf, operationStream, standingUsesStream } from '@countersign/core';
import { beforeEach, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { finish, proposeJob, start, withPerformedActions } from '../support/performing.ts';
import { give, ruleIn } from '../support/standing.ts';
import { latch } from '../support/target.ts';

const business = useBusiness({
  inProcess: true,
  edit(document) {
    withPerformedActions(document);
    document.agents['support-bot'].handoff = 'required';
    document.people.cfo = { roles: ['finance'] };
    ruleIn(document, 'refunds').standing = { max: '8h' };
    ruleIn(document, 'deployments').standing = {
      max: '1h',
      uses: 2,
      same: 'args.command',
      covers: 'this command',
    };
    const standing = { max: '1h' };
    document.policy.push(
      { name: 'unlucky', when: "action.name == 'refund_order' && args.amount_cents == 13", then: 'deny' },
      { name: 'notes', when: "action.name == 'set_note'", then: 'ask', role: 'finance', quorum: 2, standing },
      { name: 'tickets', when: "action.name == 'get_ticket'", then: 'ask', standing },
      { name: 'customers', when: 'has(context.customer)', then: 'ask', by: 'requester', standing },
    );
    ruleIn(document, 'refunds').when += ' && !has(context.customer)';
    const limit = {
      actions: ['refund_order'],
      per: '{{ target }}',
      sum: '{{ args.amount_cents }}',
      window: '1h',
    };
    document.limits = [
      { name: 'cap', ...limit, max: 4900 },
      { name: 'budget', ...limit, max: 4500, then: 'ask', role: 'release' },
    ];
  },
});
beforeEach(business.reset);

const newTask = (more?) => business.bot.handOff({ context: { task: randomUUID() }, ...more });
const active = async (person = business.reviewer) => (await person.get('/v1/standing')).items;
const find = async (id) => (await active()).find((item) => item.id === id);
const end = (person, id) => person.send('DELETE', `/v1/standing/${id}`);

/** A task of its own, whose first refund was approved with a standing approval. */
async function given(terms = {}, giver = business.reviewer) {
  const [agent, order] = [await newTask(), business.order()];
  const first = await business.refund(agent, order, 100);
  expect(await give(giver, first, terms)).toMatchObject({
    status: 'executed',
    authorisedBy: { kind: 'votes' },
  });
  const again = (cents = 100, other = order) => business.refund(agent, other, cents);
  return { agent, order, first, id: `standing_${first.id}`, again };
}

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
  expect(await again(13)).toMatchObject({ status: 'denied', code: 'policy_denied' });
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

test('writes that race for the last uses take one each, and the rest are asked about', async () => {
  const { again } = await given({ targets: ['order/*'], uses: 3 });
  const allChecked = latch();
  const orders = Array.from({ length: 6 }, () => business.order());
  let waiting = 0;
  for (const order of orders) {
    order.onRead((proceed) => proceed());
    order.onRead(
      (proceed) => (++waiting === orders.length && allChecked.open(), allChecked.opened.then(proceed)),
    );
  }
  const writes = await Promise.all(orders.map((order) => again(100, order)));
  expect(
    writes
      .map(({ status }) => status)
      .sort()
      .join(),
  ).toBe('executed,executed,executed,pending,pending,pending');
  expect(orders.flatMap((order) => order.effects())).toHaveLength(3);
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

test('it ends for good with its giver’s role, its rule or its action, and survives other changes', async () => {
  const { system, lead, reconfigure } = business;
  const [byReviewer, byLead] = [await given(), await given({}, lead)];
  await reconfigure((document) => (document.people.reviewer.roles = ['approver']));
  expect((await byReviewer.again()).status).toBe('pending');
  expect((await byLead.again()).status).toBe('executed');
  const endings = () => system.inLog(({ reader }) => reader.store.read('standing', 0), 'read');
  await expect
    .poll(async () => (await endings()).map(({ event }) => event.data))
    .toContainEqual(expect.objectContaining({ standingId: byReviewer.id, cause: 'authority_lost' }));

  await reconfigure((document) => (ruleIn(document, 'refunds').when += ' && true'));
  expect((await byLead.again()).status).toBe('pending');
  const underNewRule = await given();
  await reconfigure((document) => {
    ruleIn(document, 'refunds').when += ' && true';
    document.actions.refund_order.apply.body.note = 'changed';
  });
  expect((await underNewRule.again()).status).toBe('pending');
  await reconfigure();
  expect((await byReviewer.again()).status).toBe('pending');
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

test('its terms are private, erasing its proposal erases and ends it, and the whole log verifies', async () => {
  const { system } = business;
  const { order, id, again } = await given({ when: "target != 'order/kept-private'" });
  const filter = { proposal: (await again()).id };
  expect(await system.inLog(({ reader }) => verify(sourceOfLog(reader, { filter })), 'read')).toMatchObject({
    faults: [],
  });
  const stored = async () =>
    JSON.stringify(await system.inLog(({ reader }) => reader.store.readAll(undefined, 5000), 'read'));
  const origin = () =>
    system.inLog(({ reader }) => reader.store.read(`operation-${id.slice(9, 33)}`, 0), 'read');
  expect(JSON.stringify(await origin())).toContain('kept-private');
  expect(await stored()).not.toContain('kept-private');
  expect(await system.verify()).toMatchObject({ faults: [] });

  expect(await system.local('audit', 'erase', '--target', `order/${order.id}`)).toMatchObject({
    exitCode: 0,
  });
  expect(JSON.stringify(await origin())).not.toContain('kept-private');
  expect(await find(id)).toBeUndefined();
  expect((await again()).status).toBe('pending');
  expect(await system.verify()).toMatchObject({
    faults: [],
    unchecked: expect.arrayContaining([expect.objectContaining({ code: 'standing_terms_unknown' })]),
  });
});

test('it survives a restart, but neither another address for its connection nor a restore', async () => {
  const { system, target, oncall } = business;
  const { id, again } = await given();
  await system.restart(undefined, {
    ...target.env,
    TARGET_URL: target.url.replace('127.0.0.1', 'localhost'),
  });
  expect(await find(id)).toBeDefined();
  expect((await again()).status).toBe('pending');
  await system.restart(async () => expect(await system.local('restore')).toMatchObject({ exitCode: 0 }));
  for (const stop of await oncall.stops()) await oncall.resume(stop);
  expect(await active()).toEqual([]);
});

/** With stolen keys, records a copy of a write that ran, as far as `lastType`. */
async function forgeCopyOf(
  log,
  write,
  { lastType = 'ExecutionSucceeded', standingId, target, isCounted = true },
) {
  const operationId = randomBytes(12).toString('hex');
  const proposalId = `${operationId}-1`;
  const history = await log.reader.store.read(operationStream(operationIdOf(write.id)).name, 0);
  const details = structuredClone(history[0].payload.value);
  Object.assign(details.review, { proposalId }, target && { targets: [target] });
  const digest = digestOf(details.nonce, details.review);
  for (const { event, payload } of history) {
    const { type } = event;
    const data = { ...event.data, proposalId, ...(event.data.digest && { digest }) };
    if (data.standing) data.standing = { ...data.standing, id: standingId };
    const { journal } = log.signer(log.reader.keyring.keys.get(event.keyId).signer);
    const use = { type: 'StandingUsed', data: { standingId, usedBy: proposalId } };
    if (type === 'ExecutionStarted' && isCounted)
      await journal.record(standingUsesStream(standingId), () => [use]);
    const draft = { type, data, payload: type === 'ProposalMade' ? details : payload?.value };
    await journal.record(operationStream(operationId), () => [draft]);
    if (type === lastType) break;
  }
  return { id: proposalId };
}

test('the executor does not take policy’s word for one, and `audit verify` names a forged, ended or overdrawn one', async () => {
  const { system, reviewer } = business;
  const [open, single, ended] = [await given(), await given({ uses: 1 }), await given()];
  const [ofOpen, ofSingle, ofEnded] = [await open.again(), await single.again(), await ended.again()];
  await end(reviewer, ended.id);
  let allowed;
  await system.restart(() =>
    system.inLog(async (log) => {
      allowed = await forgeCopyOf(log, ofEnded, { standingId: open.id, lastType: 'ProposalAllowed' });
      await forgeCopyOf(log, ofOpen, { standingId: `standing_${ofOpen.id}` });
      await forgeCopyOf(log, ofOpen, { standingId: open.id, target: 'order/another' });
      await forgeCopyOf(log, ofOpen, { standingId: open.id, isCounted: false });
      await forgeCopyOf(log, ofSingle, { standingId: single.id });
      await forgeCopyOf(log, ofEnded, { standingId: ended.id });
    }),
  );
  await reviewer.until(allowed, 'pending');
  expect((await system.verify()).faults.map(({ code, message }) => `${code}: ${message}`)).toEqual([
    expect.stringMatching(`forged_standing: .*standing_${ofOpen.id} was never given`),
    expect.stringMatching(`forged_standing: .*${open.id} does not cover it`),
    expect.stringMatching(`standing_overdrawn: .*no use of its standing approval ${open.id}`),
    expect.stringMatching(
      `standing_overdrawn: .*use 2 of the standing approval ${single.id}, which allows 1`,
    ),
    expect.stringMatching(`unapproved_effect: .*${ended.id} had been ended`),
  ]);
});
