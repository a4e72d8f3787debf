import { beforeEach, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { latch } from '../support/target.ts';

const business = useBusiness({
  killable: true,
  instances: 2,
  edit({ connections, actions, agents, policy }) {
    connections.shop.timeout = '3s';
    const { reconcile, ...repeatable } = actions.refund_order;
    const { idempotent, ...plainApply } = actions.refund_order.apply;
    actions.repeatable_refund = repeatable;
    actions.settling_refund = { ...actions.refund_order, apply: plainApply, settles_within: '1s' };
    agents['support-bot'].actions.push('repeatable_refund', 'settling_refund');
    policy.push({
      name: 'brief',
      when: "has(args.note) && args.note == 'brief'",
      then: 'ask',
      expires: '3s',
    });
  },
});
beforeEach(business.reset);
const { order, refund, setNote } = business;
const refundBy = (action, { id }) => business.bot.propose(action, { order_id: id, amount_cents: 100 });
const commitAndDrop = (proceed) => void proceed();

test('scenario 24: a lost reply is found out by reconciling, or by a resend that the target ignores', async () => {
  const [reconciled, resent] = [order(), order()];
  for (const paid of [reconciled, resent]) paid.onWrite(commitAndDrop);
  const found = { status: 'executed', reference: expect.stringMatching(/^re_/) };
  expect(await business.reviewer.approve(await refundBy('refund_order', reconciled))).toMatchObject({
    ...found,
    attempts: 1,
  });
  expect(await business.reviewer.approve(await refundBy('repeatable_refund', resent))).toMatchObject({
    ...found,
    attempts: 2,
  });
  const [first, second] = resent
    .writesReceived()
    .map(({ headers }) => [headers['idempotency-key'], headers['if-match']]);
  expect(second).toEqual(first);
  expect([reconciled, resent].map((paid) => paid.effects().length)).toEqual([1, 1]);
});

test('scenario 24: what cannot be found out is unknown, and holds its target until an operator resolves it', async () => {
  const { bot, reviewer, oncall } = business;
  const paid = order();
  paid.onWrite(commitAndDrop);
  const lost = await reviewer.approve(await setNote(bot, paid, 'lost', { key: paid.id }));
  expect(lost).toMatchObject({ status: 'unknown', outcome: 'unknown', final: false });
  expect(await setNote(bot, paid, 'lost', { key: paid.id })).toMatchObject({
    replayed: true,
    status: 'unknown',
  });
  expect(await setNote(bot, paid, 'other', { key: paid.id, revises: lost.id })).toMatchObject({ http: 409 });
  expect(await setNote(bot, paid, 'next')).toMatchObject({
    status: 'denied',
    code: 'target_unresolved',
  });
  expect(paid.writesReceived()).toHaveLength(1);

  expect(await reviewer.resolve(lost, 'done')).toMatchObject({ http: 403 });
  expect(await oncall.resolve(lost, 'done')).toMatchObject({
    status: 'executed',
    approvedBy: ['reviewer'],
    endedBy: { kind: 'person', name: 'oncall' },
    decidedBy: ['reviewer', 'oncall'],
  });
  expect(await oncall.resolve(lost, 'none')).toMatchObject({ http: 409, code: 'not_unknown' });
  expect(await reviewer.approve(await setNote(bot, paid, 'next'))).toMatchObject({ status: 'executed' });
});

test('a 5xx proves nothing and a 4xx proves failure, unless it answers a resend', async () => {
  const { bot, reviewer } = business;
  const [broken, refusing, confusing] = [order(), order(), order()];
  broken.onWrite(() => ({ status: 500 }));
  expect(await reviewer.approve(await setNote(bot, broken, 'x'))).toMatchObject({ status: 'unknown' });

  refusing.onWrite(() => ({ status: 422, body: { error: 'card closed' } }));
  const failed = await reviewer.approve(await refund(bot, refusing, 100, { key: refusing.id }));
  expect(failed).toMatchObject({ status: 'failed', outcome: 'none', result: { error: 'card closed' } });
  await reviewer.approve(await refund(bot, refusing, 100, { key: refusing.id, revises: failed.id }));
  expect(new Set(refusing.writesReceived().map(({ headers }) => headers['idempotency-key'])).size).toBe(2);

  confusing.onWrite(commitAndDrop);
  confusing.onWrite(() => ({ status: 412 }), Infinity);
  expect(await reviewer.approve(await refundBy('repeatable_refund', confusing))).toMatchObject({
    status: 'unknown',
  });
  expect(confusing.effects()).toHaveLength(1);
});

test('a write that reconcile cannot find has failed only once it must have settled', async () => {
  const paid = order();
  paid.onWrite(() => undefined);
  const proposal = await business.reviewer.approve(await refundBy('settling_refund', paid));
  expect(proposal).toMatchObject({ status: 'unknown' });
  expect(await business.bot.until(proposal, 'failed')).toMatchObject({ code: 'never_arrived' });
  expect(paid.writesReceived()).toHaveLength(1);
});

test('nothing is resent under a stop', async () => {
  const { reviewer, oncall } = business;
  const paid = order();
  paid.onWrite(async () => void (await oncall.stop({ target: `order/${paid.id}` })));
  expect(await reviewer.approve(await refundBy('repeatable_refund', paid))).toMatchObject({
    status: 'unknown',
    attempts: 1,
  });
  expect(paid.writesReceived()).toHaveLength(1);
});

test('scenario 25: a write that outlasts its lease is not sent again, and its late answer is recorded', async () => {
  const { bot, reviewer } = business;
  const [plain, repeatable, held] = [order(), order(), latch()];
  for (const paid of [plain, repeatable]) paid.onWrite((proceed) => held.opened.then(proceed));
  const proposals = [await setNote(bot, plain, 'slow'), await refundBy('repeatable_refund', repeatable)];
  const timedOut = await Promise.all(proposals.map((proposal) => reviewer.approve(proposal)));
  expect(timedOut).toMatchObject([{ status: 'unknown' }, { status: 'unknown' }]);
  const { leaseUntilMs } = (await reviewer.events(proposals[1])).find(
    ({ type }) => type === 'ExecutionStarted',
  ).data;
  await expect.poll(() => Date.now()).toBeGreaterThan(leaseUntilMs + 1000);
  held.open();
  for (const proposal of proposals)
    expect(await reviewer.until(proposal, 'executed')).toMatchObject({ attempts: 1 });
  expect([plain, repeatable].map((paid) => paid.writesReceived().length)).toEqual([1, 1]);
});

test('a success that arrives after "no effect" is recorded, and trips a stop', async () => {
  const { bot, reviewer, oncall } = business;
  const [paid, held] = [order(), latch()];
  paid.onWrite((proceed) => held.opened.then(proceed));
  const proposal = await reviewer.approve(await setNote(bot, paid, 'slow'));
  expect(await oncall.resolve(proposal, 'none')).toMatchObject({ status: 'failed' });
  held.open();
  expect(await bot.until(proposal, 'executed')).toMatchObject({ code: 'late_effect' });
  expect(await oncall.stops()).toMatchObject([
    { trigger: 'late_effect', scope: { action: 'set_note' }, evidence: [proposal.id] },
  ]);
});

test('scenario 24: an executor that is killed as the target commits leaves one effect', async () => {
  const { bot, reviewer, system } = business;
  await system.runAsProgram({ alone: true });
  const orders = [order(), order(), order()];
  for (const paid of orders) paid.onWrite((proceed) => proceed() && latch().opened);
  const proposals = [
    await refundBy('refund_order', orders[0]),
    await refundBy('repeatable_refund', orders[1]),
    await setNote(bot, orders[2], 'plain'),
  ];
  await Promise.all(proposals.map((proposal) => reviewer.vote(proposal)));
  await expect.poll(() => orders.map((paid) => paid.effects().length)).toEqual([1, 1, 1]);
  await system.whileExecutorsAreDown(() => {}, 'SIGKILL');
  await Promise.all(
    proposals.map((proposal, index) => bot.until(proposal, index < 2 ? 'executed' : 'unknown')),
  );
  expect(orders.map((paid) => paid.effects().length)).toEqual([1, 1, 1]);
});

test('scenario 26: a restart in every status keeps the link, the votes and the original deadline', async () => {
  const { bot, reviewer, lead, oncall, system } = business;
  const note = (paid = order(), text = 'x', more?) => setNote(bot, paid, text, more);
  const disturbed = async (disturb) => {
    const paid = order();
    const proposal = await note(paid);
    await disturb(paid);
    return reviewer.approve(proposal);
  };
  const lapsing = await note(order(), 'brief');
  const superseded = await note(order(), 'x', { key: 'revised' });
  await note(order(), 'y', { key: 'revised', revises: superseded.id });
  const proposals = {
    denied: await refund(bot, order(), 0),
    pending: await reviewer.vote(await refund(bot, order(), 4500)),
    rejected: await reviewer.reject(await note(), 'No.'),
    cancelled: await bot.post(`/v1/proposals/${(await note()).id}/cancel`),
    superseded,
    executed: await disturbed(() => {}),
    stale: await disturbed((paid) => paid.change({ note: 'moved' })),
    failed: await disturbed((paid) => paid.onWrite(() => ({ status: 400 }))),
    unknown: await disturbed((paid) => paid.onWrite(commitAndDrop)),
    stopped: await disturbed((paid) => oncall.stop({ target: `order/${paid.id}` })),
    expired: await bot.outcome(lapsing),
  };
  const readAll = () => Promise.all(Object.values(proposals).map((proposal) => reviewer.read(proposal)));
  const before = await readAll();
  expect(before.map(({ status }) => status)).toEqual(Object.keys(proposals));

  await system.runAsProgram({ withoutExecutors: true });
  const approved = await reviewer.vote(await note());
  const covered = order();
  const barred = await note(covered);
  const stop = await oncall.stop({ target: `order/${covered.id}` });
  const overdue = await note(order(), 'brief');
  await system.crash(() => expect.poll(() => Date.now()).toBeGreaterThan(Date.parse(overdue.expiresAt)));

  expect(await readAll()).toEqual(before);
  expect(await reviewer.outcome(approved)).toMatchObject({
    status: 'executed',
    votes: approved.votes,
    expiresAt: approved.expiresAt,
  });
  expect(await reviewer.outcome(overdue)).toMatchObject({ status: 'expired', expiresAt: overdue.expiresAt });
  expect(await lead.approve(proposals.pending)).toMatchObject({
    status: 'executed',
    decidedBy: ['reviewer', 'lead'],
  });
  expect(await oncall.stops()).toContainEqual(
    expect.objectContaining({ id: stop.id, by: 'oncall', scope: { target: `order/${covered.id}` } }),
  );
  expect(await reviewer.approve(barred)).toMatchObject({ status: 'stopped' });
  expect(covered.writesReceived()).toEqual([]);
});
