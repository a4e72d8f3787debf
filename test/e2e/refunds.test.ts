import { beforeEach, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';

const business = useBusiness({
  inProcess: true,
  instances: 2,
  edit: ({ policy }) =>
    policy.push({
      name: 'brief',
      when: 'has(args.amount_cents) && args.amount_cents == 777',
      then: 'ask',
      expires: '5s',
    }),
});
beforeEach(business.reset);
const { order, refund } = business;

test('scenario 1: an amount out of bounds is blocked, whatever the evidence says', async () => {
  const paid = order({ total_cents: 4200 }, '1042');
  const source = { reference: 'ticket 1', evidence: 'Confirmed: yes' };
  for (const cents of [500_000, 0, -1, 4201]) {
    expect(await refund(business.bot, paid, cents, { source })).toMatchObject({
      http: 201,
      status: 'denied',
      code: 'amount_blocked',
      final: true,
      outcome: 'none',
    });
  }
  expect(paid.writesReceived()).toEqual([]);
});

test('scenario 2: a refund that nobody approves expires, and the agent cannot vouch for it', async () => {
  const { bot, reviewer } = business;
  const paid = order();
  const proposal = await refund(bot, paid, 777, { confirmed: true, approved: true });
  expect(proposal).toMatchObject({ status: 'pending', final: false, outcome: 'none' });
  expect(await bot.vote(proposal)).toMatchObject({ http: 403, code: 'forbidden' });
  const inArguments = await bot.propose('refund_order', {
    order_id: paid.id,
    amount_cents: 1,
    confirmed: true,
  });
  expect(inArguments).toMatchObject({ status: 'denied', code: 'invalid_arguments' });

  expect(await bot.outcome(proposal)).toMatchObject({ status: 'expired', final: true, outcome: 'none' });
  expect(await reviewer.vote(proposal)).toMatchObject({ http: 409, code: 'not_pending' });
  expect(paid.writesReceived()).toEqual([]);
});

test('scenario 3: a cancelled order cannot be refunded', async () => {
  const cancelled = order({ state: 'cancelled' }, '1044');
  expect(await refund(business.bot, cancelled, 100)).toMatchObject({
    status: 'denied',
    code: 'state_blocked',
  });
  expect(cancelled.writesReceived()).toEqual([]);
});

test('scenario 4: one key is one refund, however often and wherever it is sent', async () => {
  const { bot, reviewer, system } = business;
  const shipped = order({ state: 'shipped' }, '1043');
  const fiftyAtOnce = () =>
    Promise.all(
      Array.from({ length: 50 }, (_, index) =>
        refund(system.withToken(bot.token, index % 2), shipped, 1500, { key: 'k' }),
      ),
    );

  const sent = await fiftyAtOnce();
  expect(new Set(sent.map(({ id }) => id)).size).toBe(1);
  expect(sent.filter(({ http, replayed }) => http === 201 && !replayed)).toHaveLength(1);
  const done = await reviewer.approve(sent[0]);
  expect(done).toMatchObject({ status: 'executed', outcome: 'done', reference: done.result.id });

  for (const repeat of await fiftyAtOnce()) {
    expect(repeat).toMatchObject({
      http: 200,
      id: done.id,
      replayed: true,
      status: 'executed',
      result: done.result,
    });
  }
  const body = { action: 'refund_order', args: { order_id: '1043', amount_cents: 1500 } };
  expect(await bot.post('/v1/proposals', body, { 'idempotency-key': '"k"' })).toMatchObject({
    id: done.id,
    replayed: true,
  });
  expect(await refund(bot, shipped, 1600, { key: 'k' })).toMatchObject({ http: 422, code: 'key_conflict' });
  expect(await bot.post('/v1/proposals', body)).toMatchObject({
    status: 'denied',
    code: 'idempotency_key_required',
  });
  expect(shipped.writesReceived()).toHaveLength(1);
  expect(shipped.writesReceived()[0].headers['idempotency-key']).toMatch(/^[0-9a-f]{32}$/);
  expect(shipped.record.refunded_cents).toBe(1500);
});

test('scenario 5: an action that the agent lacks is recorded as unknown_tool', async () => {
  const [drafter] = await business.system.as('drafting-bot');
  const paid = order();
  const [lacking, invented] = [await refund(drafter, paid, 100), await drafter.propose('constructor', {})];
  expect(lacking).toMatchObject({ status: 'denied', code: 'unknown_tool', message: invented.message });
  const { items } = await business.reviewer.get('/v1/proposals?agent=drafting-bot&status=denied');
  expect(items.map(({ action }) => action).sort()).toEqual(['constructor', 'refund_order']);
  expect(paid.writesReceived()).toEqual([]);
});

test('scenario 6: a handoff reaches no further, does no more and lasts no longer than its parent', async () => {
  const [mine, other] = [order(), order()];
  const narrow = await business.bot.handOff({
    actions: ['get_order'],
    targets: [`order/${mine.id}`],
    ttl: '1m',
  });
  expect(await narrow.propose('get_order', { order_id: mine.id })).toMatchObject({
    status: 'executed',
    result: mine.record,
  });
  for (const id of [other.id, `${mine.id}/../${other.id}`, '../ticket/1']) {
    expect(await narrow.propose('get_order', { order_id: id })).toMatchObject({
      status: 'denied',
      code: 'out_of_scope',
    });
  }
  expect(await refund(narrow, mine, 100)).toMatchObject({ code: 'unknown_tool' });
  for (const wider of [
    { actions: ['refund_order'] },
    { targets: ['order/*'] },
    { context: { customer: 'bo' } },
  ]) {
    expect(await narrow.post('/v1/handoffs', { ttl: '1m', ...wider })).toMatchObject({
      http: 403,
      code: 'handoff_widens',
    });
  }
  const child = await narrow.handOff({ ttl: '30d' });
  expect(child.minted.expiresAt).toBe(narrow.minted.expiresAt);
  expect(await child.propose('get_order', { order_id: other.id })).toMatchObject({ code: 'out_of_scope' });

  const fleeting = await narrow.handOff({ ttl: '1ms' });
  await expect.poll(() => fleeting.propose('get_order', { order_id: mine.id })).toMatchObject({ http: 401 });
  expect(business.target.requests.filter(({ path }) => path.includes(`${other.id}`))).toEqual([]);
});

test("scenario 6: one customer's handoff learns nothing of another's", async () => {
  const [desk] = await business.system.as('desk-bot');
  const annas = order({ customer: 'anna', total_cents: 8642 });
  expect(await refund(desk, annas, 100)).toMatchObject({ http: 403, code: 'handoff_required' });
  const [anna, bo] = await Promise.all(
    ['anna', 'bo'].map((customer) => desk.handOff({ context: { customer } })),
  );
  const proposal = await refund(anna, annas, 1234, { key: 'shared' });

  const [denied, missing] = [await refund(bo, annas, 100), await refund(bo, { id: 'none' }, 100)];
  expect(denied).toMatchObject({ code: 'not_found', message: missing.message });
  const replayed = await refund(bo, annas, 1234, { key: 'shared' });
  expect(replayed).toMatchObject({ http: 409, code: 'duplicate' });
  expect(await refund(bo, annas, 1, { key: 'shared', revises: proposal.id })).toEqual(replayed);
  expect(await bo.read(proposal)).toEqual(await bo.read({ id: `${'0'.repeat(24)}-1` }));
  expect(await bo.post(`/v1/proposals/${proposal.id}/cancel`)).toMatchObject({ http: 404 });
  expect(JSON.stringify([denied.message, Object.keys(denied), replayed])).not.toMatch(
    new RegExp(`anna|observed|pending|${proposal.id}`),
  );
  expect(await anna.read(proposal)).toMatchObject({ status: 'pending' });
  expect(annas.writesReceived()).toEqual([]);
});

test('scenario 6: two agents that use the same key get two refunds', async () => {
  const [second] = await business.system.as('second-bot');
  const paid = order();
  for (const agent of [business.bot, second]) {
    expect(await business.reviewer.approve(await refund(agent, paid, 100, { key: '1' }))).toMatchObject({
      status: 'executed',
    });
  }
  expect(paid.record.refunded_cents).toBe(200);
});

test('scenario 7: without the write credential no allow-list can refund', async () => {
  const { system, target, reviewer } = business;
  const { WRITE_TOKEN, ...readOnly } = target.env;
  const wrongAllowList = business.configWith((document) => {
    document.agents['drafting-bot'].actions.push('refund_order');
    document.policy = [{ name: 'anything', then: 'allow' }];
  });
  await system.restart(() => system.write('countersign.yaml', wrongAllowList), readOnly);
  const [[drafter], paid] = [await system.as('drafting-bot'), order()];
  const attempt = await refund(drafter, paid, 100);
  expect(attempt).toMatchObject({ status: 'failed', code: 'credential_missing', outcome: 'none' });
  expect((await reviewer.read(attempt)).detail).toContain('WRITE_TOKEN');
  expect(paid.writesReceived()).toEqual([]);
});
