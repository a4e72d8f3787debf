import { beforeEach, describe, expect, test } from 'vitest';
import { eventsIn } from '../notifications/log.ts';
import { useBusiness } from '../support/business.ts';
import { give } from '../support/standing.ts';
import { latch } from '../support/target.ts';

const TRIGGERS = [
  'version_mismatch',
  'validation_failure',
  'authorization_error',
  'platform_warning',
  'unknown_target',
  'too_many_retries',
  'missing_rollback',
];

const business = useBusiness({
  inProcess: true,
  instances: 2,
  edit(document) {
    const { agents, actions, policy } = document;
    const { reconcile, ...repeatable } = actions.refund_order;
    const { apply, undo, ...note } = actions.set_note;
    Object.assign(actions, {
      capped_refund: {
        ...actions.refund_order,
        apply: { ...repeatable.apply, idempotent: false },
        reconcile: undefined,
      },
      repeatable_refund: repeatable,
      verified_note: { ...actions.set_note, verify: 'after.order.note == args.note' },
      counted_note: actions.set_note,
      repeated_note: actions.set_note,
      trial_note: { ...actions.set_note, preview: true },
      manual_note: {
        ...note,
        effect: 'irreversible',
        manual: true,
        recovery: { instructions: 'Ring the customer.' },
      },
      look_up: { ...actions.get_order, target: '{{ args.order_id }}' },
    });
    const everything = { actions: Object.keys(actions), targets: ['order/*', 'ticket/*'] };
    for (const name of [...TRIGGERS, 'support-bot', 'second-bot', 'third-bot', 'shadowed'])
      agents[name] = everything;
    policy.push(
      { name: 'capped', when: "action.name in ['capped_refund', 'counted_note']", then: 'allow' },
      { name: 'repeats', when: "action.name == 'repeated_note'", then: 'ask', standing: { max: '1h' } },
      { name: 'no-shouting', when: "has(args.note) && args.note == 'HELLO'", then: 'deny', shadow: true },
    );
    document.limits = [
      {
        name: 'per-customer',
        actions: ['capped_refund'],
        per: '{{ observed.order.customer }}',
        sum: '{{ args.amount_cents }}',
        max: 1000,
        window: '1h',
      },
      { name: 'per-order', actions: ['counted_note'], per: '{{ target }}', max: 1, window: '3s' },
    ];
    document.breakers = [
      ...TRIGGERS.map((trigger) => ({ trigger, threshold: 2, window: '1h' })),
      { name: 'would-stop-all', trigger: 'validation_failure', threshold: 1, scope: 'all', shadow: true },
    ];
  },
});
beforeEach(business.reset);
const { order, refund, setNote } = business;
const dropReply = (proceed) => void proceed();

describe('limits', () => {
  const capped = (agent, { id }, cents) =>
    agent.propose('capped_refund', { order_id: id, amount_cents: cents });

  test('scenario 8: refunds from several agents at once never pass a cumulative limit', async () => {
    const agents = await business.system.as('support-bot', 'second-bot', 'third-bot');
    const orders = Array.from({ length: 30 }, () => order({ customer: 'anna' }));
    const outcomes = await Promise.all(
      orders.map((paid, index) =>
        capped(business.system.withToken(agents[index % 3].token, index % 2), paid, 300),
      ),
    );
    expect(outcomes.map(({ status, code }) => code ?? status).sort()).toEqual([
      ...Array(3).fill('executed'),
      ...Array(27).fill('limit_exceeded'),
    ]);
    expect(orders.flatMap((paid) => paid.writesReceived())).toHaveLength(3);
    expect(await capped(agents[0], order({ customer: 'anna' }), 100)).toMatchObject({ status: 'executed' });
    expect(await capped(agents[0], order({ customer: 'bo' }), 1000)).toMatchObject({ status: 'executed' });
  });

  test('scenario 8: an unknown refund keeps its share, and only a certain failure gives it back', async () => {
    const { bot, oncall } = business;
    const [refused, lost, next] = Array.from({ length: 3 }, () => order({ customer: 'cai' }));
    refused.onWrite(() => ({ status: 400 }));
    expect(await capped(bot, refused, 900)).toMatchObject({ status: 'failed' });
    lost.onWrite(() => undefined);
    const unknown = await capped(bot, lost, 900);
    expect(unknown).toMatchObject({ status: 'unknown' });

    const early = await capped(bot, next, 200);
    expect(early).toMatchObject({ status: 'denied', code: 'limit_exceeded' });
    expect((await oncall.events(early)).map(({ signer }) => signer)).toEqual(['proposer', 'proposer']);
    await oncall.resolve(unknown, 'none');
    expect(await capped(bot, next, 200)).toMatchObject({ status: 'executed' });
  });

  test('a count frees up as its window rolls on', async () => {
    const paid = order();
    const note = () => business.bot.propose('counted_note', { order_id: paid.id, note: 'x' });
    expect(await note()).toMatchObject({ status: 'executed' });
    await expect.poll(note, { interval: 250 }).toMatchObject({ status: 'executed' });
    const { items } = await business.oncall.get(`/v1/proposals?target=order/${paid.id}&status=executed`);
    expect(Date.parse(items[0].updatedAt) - Date.parse(items[1].updatedAt)).toBeGreaterThanOrEqual(3000);
  });
});

describe('breakers', () => {
  const approved = async (agent, action, args, disturb) => {
    const paid = order();
    const proposal = await agent.propose(action, { order_id: paid.id, ...args });
    disturb(paid);
    return business.reviewer.approve(proposal);
  };
  const ticket = () => business.target.add('tickets', { category: 'review' }).id;

  /** For each trigger, two different ways in which it really comes about. */
  const MISHAPS = {
    version_mismatch: [
      (agent) =>
        agent.propose('categorise', { ticket: ticket(), category: 'access' }, { expectedVersion: 0 }),
      (agent) => approved(agent, 'set_note', { note: 'x' }, (paid) => paid.change({ note: 'moved' })),
    ],
    validation_failure: [
      (agent) => agent.propose('set_note', { note: 5 }),
      (agent) => refund(agent, order(), 0),
    ],
    authorization_error: [
      (agent) => agent.propose('drop_tables', {}),
      (agent) => approved(agent, 'set_note', { note: 'x' }, (paid) => paid.onWrite(() => ({ status: 403 }))),
    ],
    platform_warning: [
      (agent) =>
        approved(agent, 'set_note', { note: 'x' }, (paid) =>
          paid.onWrite((proceed) => ({ ...proceed(), headers: { warning: '299 - "unusual activity"' } })),
        ),
      (agent) =>
        approved(agent, 'verified_note', { note: 'x' }, (paid) => paid.onWrite(() => ({ status: 200 }))),
    ],
    unknown_target: ['invoice/1', 'payroll/2'].map(
      (id) => (agent) => agent.propose('look_up', { order_id: id }),
    ),
    too_many_retries: [
      (agent) => approved(agent, 'repeatable_refund', { amount_cents: 1 }, (paid) => paid.onWrite(dropReply)),
      async (agent) => {
        const paid = order();
        const first = await setNote(agent, paid, 'a', { key: paid.id });
        return setNote(agent, paid, 'b', { key: paid.id, revises: first.id });
      },
    ],
    missing_rollback: [
      (agent) =>
        approved(agent, 'refund_order', { amount_cents: 1 }, (paid) => paid.onWrite(() => ({ status: 200 }))),
      (agent) =>
        approved(agent, 'refund_order', { amount_cents: 1 }, (paid) =>
          paid.onWrite(() => ({ status: 201, body: [] })),
        ),
    ],
  };

  test.each(TRIGGERS)('%s stops its own agent at the threshold, until a person resumes', async (trigger) => {
    const { system, oncall, reviewer, bot } = business;
    const [agent] = await system.as(trigger);
    const own = async () => (await oncall.stops()).filter(({ scope }) => scope.agent === trigger);
    const first = await MISHAPS[trigger][0](agent);
    expect(await own()).toEqual([]);
    const second = await MISHAPS[trigger][1](agent);
    await expect.poll(own).toContainEqual(
      expect.objectContaining({
        trigger,
        by: null,
        scope: { agent: trigger },
        evidence: [first.id, second.id],
      }),
    );

    const paid = order();
    expect(await reviewer.approve(await setNote(agent, paid, 'held'))).toMatchObject({ status: 'stopped' });
    expect(paid.writesReceived()).toEqual([]);
    expect(await reviewer.approve(await setNote(bot, order(), 'spared'))).toMatchObject({
      status: 'executed',
    });
    for (const stop of await own()) {
      expect(await agent.resume(stop)).toMatchObject({ http: 403 });
      await oncall.resume(stop);
    }
    expect(await reviewer.approve(await setNote(agent, paid, 'free'))).toMatchObject({ status: 'executed' });
  });
});

test('a drill hears from every executor and holds no real write back', async () => {
  const { system, oncall, reviewer, bot } = business;
  const proposal = await setNote(bot, order(), 'before the drill');
  const { stdout, exitCode } = await system.remote(oncall, ['stop', '--drill']);
  expect([exitCode, stdout.match(/ stopped$/gm).length]).toEqual([0, 2]);
  expect(await oncall.stops()).toEqual([]);
  expect(await reviewer.approve(proposal)).toMatchObject({ status: 'executed' });
});

test('a write is read back, and `verify` leaves it open when the target did not end up as intended', async () => {
  const { system, reviewer } = business;
  const [[agent], obedient, deaf] = [await system.as('third-bot'), order(), order()];
  deaf.onWrite(() => ({ status: 200 }));
  const write = async ({ id }) =>
    reviewer.approve(await agent.propose('verified_note', { order_id: id, note: 'new' }));
  const good = await write(obedient);
  expect([good.left, good.warnings]).toEqual([{ order: { note: 'new' } }, undefined]);
  expect(await write(deaf)).toMatchObject({
    status: 'unknown',
    code: 'verify_failed',
    left: { order: { note: '' } },
    message: expect.stringContaining('did not end up as intended'),
  });
});

test('an irreversible write cannot be undone, and an undo works while its agent is stopped', async () => {
  const { bot, reviewer, oncall } = business;
  const paid = order({ note: 'old' });
  const undo = ({ id }) => oncall.post(`/v1/proposals/${id}/undo?wait=60`, { reason: 'A mistake.' });
  const [refunded, noted] = [
    await reviewer.approve(await refund(bot, paid, 1)),
    await reviewer.approve(await setNote(bot, paid, 'new')),
  ];
  await oncall.stop({ agent: 'support-bot' });
  expect(await undo(refunded)).toMatchObject({
    code: 'not_undoable',
    detail: expect.stringContaining('bill the customer'),
  });
  expect(await reviewer.approve(await undo(noted))).toMatchObject({ status: 'executed' });
  expect(paid.record.note).toBe('old');
});

describe('safe roll-out', () => {
  test('a shadow rule and a shadow breaker record what they would have done, and change nothing', async () => {
    const { system, reviewer, oncall } = business;
    const [agent] = await system.as('shadowed');
    const invalid = await agent.propose('set_note', {});
    expect(await oncall.stops()).toEqual([]);
    const wouldTrip = async () => (await eventsIn(system)).filter(({ type }) => type === 'BreakerWouldTrip');
    const hits = [expect.objectContaining({ proposalId: invalid.id })];
    await expect
      .poll(async () => (await wouldTrip()).map(({ data }) => data))
      .toContainEqual({ breaker: 'would-stop-all', hits });

    const done = await reviewer.approve(await setNote(agent, order(), 'HELLO'));
    expect(done).toMatchObject({ status: 'executed' });
    const { configuration } = await oncall.get('/readyz');
    expect((await oncall.events(done)).find(({ type }) => type === 'ApprovalRequested').data).toMatchObject({
      shadow: { rules: ['no-shouting'], decision: 'deny' },
      configurationHash: configuration,
    });
  });

  test('an action in preview is reviewed and never executed', async () => {
    const paid = order();
    const proposal = await business.bot.propose('trial_note', { order_id: paid.id, note: 'x' });
    expect(await business.reviewer.approve(proposal)).toMatchObject({
      status: 'previewed',
      final: true,
      outcome: 'none',
    });
    expect(paid.writesReceived()).toEqual([]);
  });

  test('a manual action is re-checked, then waits for a person to record its outcome', async () => {
    const { bot, reviewer, oncall } = business;
    const [paid, moved] = [order(), order()];
    const [proposal, outdated] = await Promise.all(
      [paid, moved].map(({ id }) => bot.propose('manual_note', { order_id: id, note: 'x' })),
    );
    moved.change({ note: 'changed' });
    expect(await reviewer.approve(outdated)).toMatchObject({ status: 'stale' });
    expect(await reviewer.approve(proposal)).toMatchObject({ status: 'unknown', code: 'manual' });
    const outcome = { outcome: 'done', reason: 'I typed it in.', reference: 'form 7' };
    expect(await oncall.post(`/v1/proposals/${proposal.id}/resolve`, outcome)).toMatchObject({
      status: 'executed',
      reference: 'form 7',
    });
    expect(paid.writesReceived()).toEqual([]);
  });
});

test('writes that race for the last uses of a standing approval take one each, and the rest are asked about', async () => {
  const { bot, reviewer, system } = business;
  const note = ({ id }, instance = 0) =>
    system.withToken(bot.token, instance).propose('repeated_note', { order_id: id, note: 'x' });
  await give(reviewer, await note(order()), { targets: ['order/*'], uses: 3 });
  const [orders, allChecked] = [Array.from({ length: 8 }, () => order()), latch()];
  let checkedCount = 0;
  for (const one of orders) {
    one.onRead((proceed) => proceed());
    // The re-check, which is the last step before the start.
    one.onRead((proceed) => {
      if (++checkedCount === orders.length) allChecked.open();
      return allChecked.opened.then(proceed);
    });
  }
  const statuses = (await Promise.all(orders.map((one, index) => note(one, index % 2)))).map(
    ({ status }) => status,
  );
  expect(statuses.sort()).toEqual([...Array(3).fill('executed'), ...Array(5).fill('pending')]);
  expect(orders.flatMap((one) => one.effects())).toHaveLength(3);
});
