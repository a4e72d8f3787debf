import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { latch, startTarget } from '../support/target.ts';

const business = useBusiness({
  inProcess: true,
  edit(document) {
    const { actions, agents } = document;
    const { idempotent, if_match, ...post } = actions.refund_order.apply;
    const { reconcile, reference, ...refund } = { ...actions.refund_order, apply: post };
    const { observe, diff, ...note } = actions.set_note;
    const added = {
      plain: refund,
      conditioned: {
        ...refund,
        apply: {
          ...post,
          done_when: "result.state == 'paid'",
          failed_when: "has(result.error) || headers['x-refused'] == 'yes'",
        },
      },
      only_on_success: { ...refund, apply: { ...post, failed_when: 'has(result.error)' } },
      queued: {
        ...refund,
        reconcile: { get: '/jobs/{{ answer.job }}', found_when: "result.state == 'finished'" },
      },
      searched: { ...refund, reconcile: { get: '/refunds/{{ key }}' } },
      trimmed: { ...refund, result: { id: '{{ result.id }}' }, reference: '{{ result.receipt }}' },
      posted: {
        ...note,
        apply: { post: note.apply.put, body: note.apply.body },
        undo: { action: 'posted', args: {} },
      },
      verified: { ...actions.set_note, verify: 'after.order.note == args.note' },
      blind: { ...note, undo: { action: 'blind', args: { order_id: '{{ args.order_id }}', note: '' } } },
    };
    Object.assign(actions, added);
    agents['support-bot'].actions.push(...Object.keys(added));
    document.policy = [
      { name: 'asked', when: "action.name == 'refund_order'", then: 'ask' },
      { name: 'all', then: 'allow' },
    ];
  },
});
beforeEach(business.reset);
const { order } = business;
const pay = (action, { id }, more?) =>
  business.bot.propose(action, { order_id: id, amount_cents: 100 }, more);
const note = (action, { id }, text) => business.bot.propose(action, { order_id: id, note: text });
const undo = ({ id }) => business.oncall.post(`/v1/proposals/${id}/undo?wait=60`, { reason: 'A mistake.' });
const commitAndDrop = (proceed) => void proceed();

function answering(reply) {
  const paid = order();
  paid.onWrite(() => reply);
  return paid;
}

describe.concurrent('what a target answers', () => {
  const no = { headers: { 'x-refused': 'no' } };
  test.for([
    ['plain', { status: 200, body: { errors: [{ message: 'Card closed.' }] } }, 'unknown', 'no_answer'],
    ['plain', { status: 201, body: { errors: [] } }, 'executed', undefined],
    ['conditioned', { status: 200, body: { state: 'paid', success: false }, ...no }, 'executed', undefined],
    [
      'conditioned',
      { status: 200, body: { state: 'paid' }, headers: { 'x-refused': 'yes' } },
      'failed',
      'target_refused',
    ],
  ])(
    '%s, answered %j, is %s, and the agent reads the reply',
    async ([action, reply, status, code], { expect }) => {
      const proposal = await pay(action, answering(reply));
      expect([proposal.status, proposal.code, proposal.result]).toEqual([status, code, reply.body]);
    },
  );

  test("a gateway's error is no refusal, and only people read its page", async ({ expect }) => {
    const proposal = await pay(
      'only_on_success',
      answering({ status: 502, body: { error: 'db-7.internal' } }),
    );
    expect(proposal.status).toBe('unknown');
    expect(JSON.stringify(proposal)).not.toContain('db-7');
    expect((await business.reviewer.read(proposal)).detail).toContain('db-7.internal');
  });

  test('`result` trims what is kept of a success, and a refusal keeps only its reason', async ({
    expect,
  }) => {
    const body = { id: 're_9', receipt: 'r-1', card: '4111 1111', error: 'Card closed.' };
    const [done, refused] = [
      await pay('trimmed', answering({ status: 200, body })),
      await pay('trimmed', answering({ status: 422, body })),
    ];
    expect([done.result, done.reference, refused.result]).toEqual([
      { id: 're_9' },
      'r-1',
      { error: 'Card closed.' },
    ]);
    for (const proposal of [done, refused])
      expect(JSON.stringify(await business.oncall.events(proposal))).not.toContain('4111 1111');
  });
});

test('a 202 stays open until reconcile finds that its job has finished, and a lagging verify until it holds', async () => {
  const job = business.target.add('jobs', { state: 'queued' });
  const queued = await pay('queued', answering({ status: 202, body: { job: job.id } }));
  expect(queued).toMatchObject({ status: 'unknown', code: 'accepted', final: false });
  job.change({ state: 'finished' });

  const lagging = answering({ status: 200 });
  const unverified = await note('verified', lagging, 'new');
  expect(unverified).toMatchObject({ outcome: 'unknown', code: 'verify_failed' });
  lagging.change({ note: 'new' });
  expect(await business.bot.until(queued, 'executed')).toMatchObject({ result: { state: 'finished' } });
  await business.bot.until(unverified, 'executed');
  expect(await undo(unverified)).toMatchObject({ status: 'executed', args: { note: '' } });
});

test('a rate limit and a failed re-check spend no vote, and the write can be withdrawn meanwhile', async () => {
  const { bot, reviewer } = business;
  const slowDown = (seconds) => ({ status: 429, headers: { 'retry-after': seconds } });
  const [limited, blocked] = [answering(slowDown('1')), answering(slowDown('300'))];
  const proposals = [await pay('refund_order', limited), await pay('refund_order', blocked)];
  limited.onRead(() => ({ status: 503 }));
  await reviewer.vote(proposals[1]);
  expect(await reviewer.approve(proposals[0])).toMatchObject({
    status: 'executed',
    attempts: 2,
    votes: [{ by: 'reviewer' }],
  });
  expect(limited.effects()).toHaveLength(1);
  expect(await bot.read(proposals[1])).toMatchObject({
    status: 'approved',
    outcome: 'none',
    code: 'rate_limited',
  });
  expect(await bot.post(`/v1/proposals/${proposals[1].id}/cancel`)).toMatchObject({ status: 'cancelled' });
  expect(blocked.writesReceived()).toHaveLength(1);
});

test('writes that wait behind a rate limit arrive in the order in which they were approved', async () => {
  const [paid, proposals] = [order(), []];
  paid.onWrite(() => ({ status: 429, headers: { 'retry-after': '1' } }));
  for (const text of ['1', '2', '3', '4', '5']) {
    const args = { order_id: paid.id, note: text };
    proposals.push(
      await business.bot.post('/v1/proposals', { action: 'posted', args, key: `order-${text}` }),
    );
    await expect.poll(async () => (await business.bot.read(proposals.at(-1))).status).not.toBe('proposed');
  }
  await Promise.all(proposals.map((proposal) => business.bot.until(proposal, 'executed')));
  expect(paid.effects().map(({ body }) => body.note)).toEqual(['1', '2', '3', '4', '5']);
});

test('a vote that is revoked during the re-check sends nothing', async () => {
  const [paid, reading, held] = [order(), latch(), latch()];
  const voter = await business.system.withNewToken('lead');
  const proposal = await pay('refund_order', paid);
  paid.onRead((proceed) => (reading.open(), held.opened.then(proceed)));
  await voter.vote(proposal);
  await reading.opened;
  await business.system.revoke(voter.token);
  held.open();
  expect(await business.bot.outcome(proposal)).toMatchObject({
    status: 'denied',
    code: 'approval_withdrawn',
  });
  expect(paid.writesReceived()).toEqual([]);
});

test('a stop ends the writes that still wait for a socket, and lets those that have left finish', async () => {
  const { bot, oncall, system } = business;
  // On a busy machine the first write must not time out before the last has started.
  await business.reconfigure(({ connections }) => (connections.shop.timeout = '5m'));
  const [orders, held] = [Array.from({ length: 260 }, (_, index) => order({}, `crowd-${index}`)), latch()];
  onTestFinished(held.open);
  for (const paid of orders) paid.onWrite((proceed) => held.opened.then(proceed));
  const propose = ({ id }) =>
    bot.post('/v1/proposals', { action: 'blind', args: { order_id: id, note: 'x' }, key: id });
  const proposals = await Promise.all(orders.map(propose));
  const arrived = () => orders.filter((paid) => paid.writesReceived().length > 0).length;
  const count = async (status) =>
    (await oncall.get(`/v1/proposals?target=order/crowd-*&status=${status}&limit=500`)).items.length;
  await expect.poll(arrived).toBe(256);
  // The others have not started, so no lease runs while they wait.
  await expect.poll(async () => [await count('executing'), await count('approved')]).toEqual([256, 4]);
  const [secondBot] = await system.as('second-bot');
  expect(await secondBot.propose('set_note', { order_id: order().id, note: 'x' })).toMatchObject({
    status: 'executed',
  });
  await oncall.stop({ action: 'blind' });
  await expect.poll(() => count('stopped')).toBe(4);
  expect(await bot.outcome(await propose(order()))).toMatchObject({ status: 'stopped' });
  held.open();
  await Promise.all(proposals.map((proposal) => bot.outcome(proposal)));
  expect([arrived(), await count('executed')]).toEqual([256, 256]);
});

describe('an undo', () => {
  test('waits for later writes to be undone first, also where nothing is observed', async () => {
    const paid = order();
    const [first, second] = [await note('blind', paid, 'vip'), await note('blind', paid, 'fraud')];
    expect(await undo(first)).toMatchObject({ status: 'denied', code: 'target_changed' });
    expect(paid.record.note).toBe('fraud');
    expect([(await undo(second)).status, (await undo(first)).status]).toEqual(['executed', 'executed']);
  });

  test('is not taken back by a retry of the write', async () => {
    const paid = order({ note: 'good' });
    const write = () =>
      business.bot.propose('set_note', { order_id: paid.id, note: 'bad' }, { key: undefined, repeats: {} });
    await undo(await write());
    expect([(await write()).replayed, paid.record.note]).toEqual([true, 'good']);
  });

  test('acts again once it has itself been undone', async () => {
    const paid = order({ note: 'good' });
    const bad = await note('set_note', paid, 'bad');
    for (let round = 0; round < 2; round++) {
      const undone = await undo(bad);
      expect([undone.http, paid.record.note]).toEqual([201, 'good']);
      expect(await undo(bad)).toMatchObject({ id: undone.id, replayed: true });
      await undo(undone);
    }
    expect(paid.record.note).toBe('bad');
  });

  test('works for a write that an operator confirmed, while the state shows that write', async () => {
    const [kept, overwritten] = [order({ note: 'old' }), order({ note: 'old' })];
    const confirmed = [];
    for (const paid of [kept, overwritten]) {
      paid.onWrite(commitAndDrop);
      confirmed.push(await business.oncall.resolve(await note('set_note', paid, 'new'), 'done'));
    }
    overwritten.change({ note: 'theirs' });
    for (const proposal of confirmed) await undo(proposal);
    expect([kept.record.note, overwritten.record.note]).toEqual(['old', 'theirs']);
  });
});

test('a retry finds its write whatever has become of the rules', async () => {
  await business.reconfigure(({ actions }) => (actions.trimmed.key = '{{ args.order_id }}'));
  const orders = [order(), order(), order()];
  const send = () =>
    Promise.all([
      pay('plain', orders[0], { key: 'ticket-1' }),
      pay('plain', orders[1], { key: undefined, repeats: {} }),
      pay('trimmed', orders[2], { key: undefined }),
    ]);
  const replays = (await send()).map(({ id }) => ({ id, outcome: 'done', replayed: true }));
  const edits = [
    (action) => (action.args.properties.reason = { type: 'string', default: 'none' }),
    (action) => (action.args.properties.amount_cents.maximum = 1),
    (action) => (action.key = 'order {{ args.order_id }}'),
  ];
  for (const edit of edits) {
    await business.reconfigure(({ actions }) => {
      actions.trimmed.key = '{{ args.order_id }}';
      for (const name of ['plain', 'trimmed']) edit((actions[name] = structuredClone(actions[name])));
    });
    expect(await send()).toMatchObject(replays);
  }
  await business.reconfigure();
  expect(await pay('trimmed', orders[2], { key: undefined, repeats: {} })).toMatchObject(replays[2]);
  await business.reconfigure(({ agents }) => (agents['support-bot'].actions = ['get_order']));
  expect(await send()).toMatchObject(
    Array(3).fill({ http: 409, code: 'duplicate', proposalStatus: 'executed' }),
  );
  expect(orders.map((paid) => paid.effects().length)).toEqual([1, 1, 1]);
});

test("a retry with the caller's key finds its write after the action has lost its own key", async () => {
  await business.reconfigure(({ actions }) => (actions.trimmed.key = '{{ args.order_id }}'));
  const paid = order();
  const first = await pay('trimmed', paid, { key: 'ticket-2' });
  await business.reconfigure();
  expect(await pay('trimmed', paid, { key: 'ticket-2' })).toMatchObject({ id: first.id, replayed: true });
  expect(paid.effects()).toHaveLength(1);
  await pay('trimmed', paid, { key: 'ticket-3' });
  expect(paid.effects()).toHaveLength(2);
});

test('finding out outlives the removal of an action, and never asks another host', async () => {
  const { system, target, oncall } = business;
  const [paid, other] = [order(), await startTarget()];
  onTestFinished(other.close);
  let commit;
  paid.onWrite((proceed) => void (commit = proceed));
  const lost = await pay('searched', paid);
  expect(lost.status).toBe('unknown');
  await system.restart(commit, other.env);
  // The other host's own write, made later, has been looked for by now, so ours has had its turn too.
  const theirs = other.add('orders', { state: 'paid', total_cents: 900, refunded_cents: 0 }, 'theirs');
  theirs.onWrite(() => undefined);
  await pay('searched', theirs);
  const searches = () =>
    other.requests.filter(({ path }) => path.startsWith('/refunds/')).map(({ path }) => path);
  await expect.poll(() => searches().length).toBeGreaterThan(1);
  expect(new Set(searches()).size).toBe(1);

  system.write(
    'countersign.yaml',
    business.configWith(({ actions, agents }) => {
      delete actions.searched;
      agents['support-bot'].actions = ['get_order'];
    }),
  );
  await system.restart(undefined, target.env);
  expect(await oncall.until(lost, 'executed')).toMatchObject({ result: { amount_cents: 100 } });
});
