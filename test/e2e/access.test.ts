import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { ROOT } from '../support/program.ts';
import { CREDENTIALS } from '../support/target.ts';

const business = useBusiness({
  killable: true,
  edit({ actions, agents, policy }) {
    actions.confirmed_note = { ...actions.set_note, expose: ['summary', 'observed'] };
    actions.single_refund = { ...actions.refund_order, key: 'refund of {{ args.order_id }}' };
    for (const name of ['support-bot', 'second-bot', 'desk-bot'])
      agents[name].actions.push('confirmed_note', 'single_refund');
    policy.push({ name: 'confirm', when: "action.name == 'confirmed_note'", then: 'ask', by: 'requester' });
  },
});
const { order, refund, setNote } = business;

test('no route of the API serves anything without a valid token', async () => {
  const { paths } = JSON.parse(readFileSync(join(ROOT, 'schemas', 'openapi.json'), 'utf8'));
  const { id } = await setNote(business.bot, order(), 'x');
  const [header, claims, signature] = business.bot.token.split('.');
  const promoted = Buffer.from(
    Buffer.from(claims, 'base64url').toString().replace('support-bot', 'second-bot'),
  );
  for (const token of [undefined, 'nonsense', `${header}.${promoted.toString('base64url')}.${signature}`]) {
    for (const [path, methods] of Object.entries(paths)) {
      for (const method of Object.keys(methods)) {
        const reply = await business.system
          .withToken(token)
          .send(method.toUpperCase(), path.replace('{id}', id));
        expect({ path, ...reply }).toMatchObject({ path, http: 401, code: 'unauthenticated' });
      }
    }
  }
});

test("an agent reaches no person's route, and a person proposes nothing", async () => {
  const { bot, reviewer } = business;
  const proposal = await setNote(bot, order(), 'x');
  const replies = [
    await bot.get('/v1/proposals'),
    await bot.get(`/v1/proposals/${proposal.id}/events`),
    await bot.reject(proposal, 'No.'),
    await bot.stop(),
    await setNote(reviewer, order(), 'x'),
    await reviewer.post(`/v1/proposals/${proposal.id}/cancel`),
  ];
  expect(replies.map(({ http }) => http)).toEqual(Array(6).fill(403));
  expect(
    Object.keys(proposal).filter((name) => ['observed', 'request', 'summary', 'votes'].includes(name)),
  ).toEqual([]);
});

test('revoking a token ends its handoffs, its waiting work and its votes, and no other token', async () => {
  const { system, reviewer, lead, bot } = business;
  const [leaked, stolen] = [await system.withNewToken('support-bot'), await system.withNewToken('reviewer')];
  const [child, paid] = [await leaked.handOff({}), order()];
  const waiting = await setNote(child, paid, 'planted');
  const large = await refund(bot, paid, 4500);
  await stolen.vote(large);
  for (const { token } of [leaked, stolen])
    expect(await system.local('token', 'revoke', token)).toMatchObject({ exitCode: 0 });

  for (const client of [leaked, child, stolen]) {
    expect(await client.read(waiting)).toMatchObject({ http: 401, detail: 'This token was revoked.' });
  }
  expect(await reviewer.approve(waiting)).toMatchObject({ status: 'denied', code: 'token_revoked' });
  expect(await lead.vote(large)).toMatchObject({ status: 'pending' });
  expect(paid.writesReceived()).toEqual([]);
  expect(await reviewer.approve(large)).toMatchObject({ status: 'executed' });
});

test('`by: requester` asks the person whom the agent acts for, through a token that the agent lacks', async () => {
  const { system, lead, reviewer, bot } = business;
  const [desk, owned] = await system.as('desk-bot', 'second-bot');
  const note = (agent) => agent.propose('confirmed_note', { order_id: order().id, note: 'x' });
  const [anna, bo] = await Promise.all(
    ['anna', 'bo'].map((onBehalfOf) => desk.handOff({ onBehalfOf, requesterToken: true })),
  );
  const [annaHerself, boHimself] = [anna, bo].map(({ minted }) => system.withToken(minted.requesterToken));

  const proposal = await note(anna);
  expect(proposal).toMatchObject({ status: 'pending', observed: { order: { note: '' } } });
  const refused = [await anna.vote(proposal), await lead.vote(proposal), await boHimself.vote(proposal)];
  expect(refused.map(({ code }) => code)).toEqual(['forbidden', 'role_required', 'not_found']);
  expect(await annaHerself.get('/v1/proposals')).toMatchObject({ http: 403 });
  expect(await annaHerself.vote(await refund(anna, order(), 100))).toMatchObject({ code: 'not_found' });
  expect(await annaHerself.approve(proposal)).toMatchObject({ status: 'executed' });

  const forLead = await refund(await desk.handOff({ onBehalfOf: 'lead' }), order(), 100);
  expect(await lead.vote(forLead)).toMatchObject({ code: 'self_approval' });
  const ownAgents = await note(owned);
  expect(await reviewer.vote(ownAgents)).toMatchObject({ code: 'role_required' });
  expect(await lead.approve(ownAgents)).toMatchObject({ status: 'executed' });
  expect(await note(bot)).toMatchObject({ status: 'denied', code: 'policy_error' });
});

test('a derived key holds across agents, whatever key the model sends', async () => {
  const { bot, reviewer, system } = business;
  const [[second], paid] = [await system.as('second-bot'), order()];
  const once = (agent, cents) => agent.propose('single_refund', { order_id: paid.id, amount_cents: cents });
  expect(await once(second, 0)).toMatchObject({ code: 'amount_blocked' });
  const done = await reviewer.approve(await once(bot, 100));
  expect(await once(bot, 100)).toMatchObject({ id: done.id, replayed: true });
  expect(await once(bot, 200)).toMatchObject({ code: 'key_conflict' });
  expect(await once(second, 100)).toMatchObject({ http: 409, code: 'duplicate' });
  expect(paid.effects()).toHaveLength(1);
});

test('an argument never changes which URL is reached', async () => {
  const { bot, target } = business;
  for (const id of ['#W1', 'a/b', 'a?b=c', '%2e%2e', 'ü ñ']) {
    order({}, id);
    expect(await bot.propose('get_order', { order_id: id })).toMatchObject({
      status: 'executed',
      result: { id },
    });
    expect(target.requests.at(-1).path).toBe(`/orders/${encodeURIComponent(id)}`);
  }
  const received = target.requests.length;
  for (const id of ['..', '.', '', 'a\nb', '../orders/1']) {
    expect(await bot.propose('get_order', { order_id: id })).toMatchObject({ status: 'denied' });
  }
  expect(target.requests).toHaveLength(received);
});

test('a credential that the target echoes is never recorded, and logs hold neither it nor a payload', async () => {
  const { bot, reviewer, system } = business;
  // Whatever the program prints counts, and not only what its logger is given.
  await system.runAsProgram();
  const paid = order({ note: 'an old private note' });
  const echo = (proceed, { headers }) => ({
    ...proceed(),
    body: { note: `old private ${headers.authorization}` },
  });
  paid.onRead(echo, Infinity);
  paid.onWrite(echo);
  const source = { reference: 'a private source' };
  const done = await reviewer.approve(await setNote(bot, paid, 'a new private note', { source }));
  expect(done).toMatchObject({
    status: 'executed',
    result: { note: expect.stringMatching(/^old private Bearer \[redacted\]#\w{12}$/) },
  });
  const carrying = await setNote(bot, paid, `it is ${CREDENTIALS.READ_TOKEN}`);
  expect(carrying).toMatchObject({ status: 'denied', code: 'invalid_arguments' });

  const linesOf = () =>
    system
      .logs()
      .split('\n')
      .filter((line) => line.includes(done.id))
      .map((line) => JSON.parse(line));
  await expect.poll(linesOf).toContainEqual(expect.objectContaining({ status: 'executed' }));
  const common = { operationId: done.id.split('-')[0], digest: done.digest };
  expect(linesOf()).toContainEqual(expect.objectContaining({ ...common, approver: 'reviewer' }));
  expect(linesOf()).toContainEqual(
    expect.objectContaining({ ...common, attempt: 1, credential: 'shop.write' }),
  );

  const recorded = JSON.stringify([
    await reviewer.events(done),
    await reviewer.events(carrying),
    system.logs(),
  ]);
  for (const secret of [...Object.values(CREDENTIALS), bot.token]) expect(recorded).not.toContain(secret);
  expect(system.logs()).not.toMatch(new RegExp(`private|${paid.id}`));
});

test('a target that cannot be observed denies, at the proposal and at the re-check', async () => {
  const { bot, reviewer } = business;
  const [down, failing] = [order(), order()];
  down.onRead(() => ({ status: 503 }));
  expect(await setNote(bot, down, 'x')).toMatchObject({ status: 'denied', code: 'observation_failed' });
  const proposal = await setNote(bot, failing, 'x');
  failing.onRead(() => ({ status: 302, headers: { location: '/orders/other' } }), Infinity);
  expect(await reviewer.approve(proposal)).toMatchObject({ status: 'denied', code: 'observation_failed' });
  expect([...down.writesReceived(), ...failing.writesReceived()]).toEqual([]);
});

test('proposals are found by status, agent, action and target, in pages that new ones do not shift', async () => {
  const { bot, reviewer } = business;
  const made = [];
  for (let index = 0; index < 5; index++)
    made.push((await setNote(bot, order({}, `paged-${index}`), 'x')).id);
  const page = (more = '') =>
    reviewer.get(
      `/v1/proposals?status=pending&agent=support-bot&action=set_note&target=order/paged-*&limit=3${more}`,
    );
  const first = await page();
  await setNote(bot, order({}, 'paged-late'), 'x');
  const second = await page(`&cursor=${first.next}`);
  expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(made.toReversed());
  expect(second.next).toBeNull();
});
