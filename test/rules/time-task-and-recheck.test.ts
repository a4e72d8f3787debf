import { randomUUID } from 'node:crypto';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { finish, proposeJob, start, withPerformedActions } from '../support/performing.ts';
import { latch } from '../support/target.ts';

const ONE_REFUND = "!earlier.exists(write, write.action == 'refund_order')";
const NOTED = "earlier.exists(write, write.action == 'set_note' && write.target == target)";

const business = useBusiness({
  inProcess: true,
  instances: 2,
  edit(document) {
    withPerformedActions(document);
    const { actions, agents, policy } = document;
    actions.run_job.checks = [{ require: 'size(earlier) == 0', else: 'not_first' }];
    const { refund_order: refund, set_note: note } = actions;
    refund.checks.push({ require: ONE_REFUND, else: 'one_refund' });
    actions.close_order = { ...note, checks: [{ require: NOTED, else: 'not_noted' }] };
    actions.book = {
      ...note,
      observe: {
        order: { ...note.observe.order, bind: ['note'], recheck: ['seats', 'version', 'closes_at'] },
      },
      version: '{{ observed.order.version }}',
      checks: [
        { require: 'observed.order.seats >= 2', else: 'sold_out', message: 'Too few seats are left.' },
        { require: 'now < timestamp(observed.order.closes_at)', else: 'closed' },
      ],
      apply: { ...note.apply, if_match: 'order' },
    };
    agents['support-bot'].actions.push('close_order', 'book');
    policy.splice(
      0,
      policy.length,
      { name: 'anything', then: 'allow' },
      { name: 'bookings', when: "action.name == 'book'", then: 'ask' },
      {
        name: 'last-seats',
        when: "action.name == 'book' && observed.order.seats < 5",
        then: 'ask',
        role: 'release',
      },
    );
  },
});
beforeEach(business.reset);
afterAll(async () => expect((await business.system.verify()).faults).toEqual([]));

const newTask = () => business.bot.handOff({});
const write = (agent, action, order, more?) => agent.propose(action, { order_id: order.id, note: 'x' }, more);
const ended = async (agent, proposing) => agent.outcome(await proposing);
const refund = (task, order = business.order({ customer: randomUUID() })) =>
  ended(task, business.refund(task, order, 100));
const refundWithoutWaiting = (task, { id }) =>
  task.post('/v1/proposals', {
    action: 'refund_order',
    args: { order_id: id, amount_cents: 100 },
    key: randomUUID(),
  });
const eventOf = async (proposal, type) =>
  (await business.oncall.events(proposal)).find((event) => event.type === type);

describe('earlier', () => {
  test('a task sees the write that it was just told of, also through a further handoff, and no other task does', async () => {
    const [task, other, order] = [await newTask(), await newTask(), business.order()];
    expect(await ended(task, write(task, 'close_order', order))).toMatchObject({ code: 'not_noted' });
    const noted = await ended(task, write(task, 'set_note', order));
    expect(await ended(other, write(other, 'close_order', order))).toMatchObject({ code: 'not_noted' });
    const helper = await task.handOff({});
    const closed = await ended(helper, write(helper, 'close_order', order));
    expect(closed).toMatchObject({ status: 'executed' });
    for (const type of ['ProposalAllowed', 'ExecutionStarted'])
      expect((await eventOf(closed, type)).data.moment).toEqual({
        nowMs: expect.any(Number),
        earlier: [noted.id],
      });
  });

  test('of writes that all passed "at most one" when they were proposed, one runs', async () => {
    const [task, orders] = [await newTask(), [1, 2, 3, 4].map(() => business.order())];
    const [allReading, readers] = [latch(), new Set()];
    // The re-checks are answered together, so that all are judged on one history.
    const answerTogether = (order) => async (proceed) => {
      if (readers.add(order).size === orders.length) allReading.open();
      await allReading.opened;
      return proceed();
    };
    for (const order of orders) {
      order.onRead((proceed) => proceed());
      order.onRead(answerTogether(order));
    }
    const made = await Promise.all(orders.map((order) => refundWithoutWaiting(task, order)));
    const endings = await Promise.all(made.map(task.outcome));
    expect(endings.map(({ status, code }) => code ?? status).sort()).toEqual([
      'executed',
      ...Array(3).fill('one_refund'),
    ]);
    expect(orders.flatMap((order) => order.effects())).toHaveLength(1);
  });

  test('a write waits for one that is still running, and goes ahead if that fails', async () => {
    const [task, first, second, answer] = [await newTask(), business.order(), business.order(), latch()];
    first.onWrite(async () => (await answer.opened, { status: 422 }));
    const running = await task.until(await refundWithoutWaiting(task, first), 'executing');
    const waiting = await refundWithoutWaiting(task, second);
    await expect.poll(async () => (await task.read(waiting)).code).toBe('earlier_unresolved');
    answer.open();
    expect(await task.outcome(running)).toMatchObject({ status: 'failed' });
    expect(await task.outcome(waiting)).toMatchObject({ status: 'executed' });
  });

  test('an unknown write counts for nothing until it is resolved, and an undone one no longer counts', async () => {
    const { oncall } = business;
    const [task, order] = [await newTask(), business.order()];
    const close = () => ended(task, write(task, 'close_order', order));
    order.onWrite((proceed) => void proceed());
    const noted = await task.until(await write(task, 'set_note', order), 'unknown');
    expect(await close()).toMatchObject({ status: 'denied', code: 'earlier_unresolved' });
    expect(await refund(task)).toMatchObject({ status: 'executed' });
    await oncall.resolve(noted, 'done');
    const undo = await oncall.post(`/v1/proposals/${noted.id}/undo?wait=60`, { reason: 'A mistake.' });
    expect(undo).toMatchObject({ status: 'executed' });
    expect(await close()).toMatchObject({ code: 'not_noted' });
  });

  test('a step of a plan relies on the step before it, and a plan cannot hold two of "at most one"', async () => {
    const [task, order] = [await newTask(), business.order({ customer: 'ann' })];
    const step = (action, args) => ({ action, args: { order_id: order.id, ...args } });
    const plan = (...steps) => task.post('/v1/plans?wait=60', { key: randomUUID(), steps });
    const refunding = step('refund_order', { amount_cents: 1 });
    expect(await plan(refunding, refunding)).toMatchObject({
      status: 'denied',
      code: 'one_refund',
      failedStep: 1,
    });
    const [noting, closing] = [step('set_note', { note: 'a' }), step('close_order', { note: 'b' })];
    expect(await plan(closing, noting)).toMatchObject({ status: 'denied', code: 'not_noted' });
    expect(await plan(noting, closing)).toMatchObject({ status: 'executed' });
  });

  test('a write that its agent performs is listed, and judged again when the agent starts it', async () => {
    const task = await newTask();
    const [first, second] = [await proposeJob(task), await proposeJob(task)];
    expect(await start(task, first)).toMatchObject({ http: 200 });
    await finish(task, first, 'done');
    expect(await start(task, second)).toMatchObject({ http: 409, proposal: { code: 'not_first' } });
  });

  test('without a task, or in one that began before any rule read `earlier`, it denies', async () => {
    expect(await refund(business.bot)).toMatchObject({ status: 'denied', code: 'earlier_unknown' });
    const listed = await newTask();
    await business.reconfigure(({ actions }) => {
      actions.refund_order.checks.pop();
      actions.close_order.checks = actions.run_job.checks = [];
    });
    const unlisted = await newTask();
    for (const task of [listed, unlisted]) expect(await refund(task)).toMatchObject({ status: 'executed' });
    await business.reconfigure();
    expect(await refund(listed)).toMatchObject({ code: 'one_refund' });
    expect(await refund(unlisted)).toMatchObject({ code: 'earlier_unknown' });
  });
});

async function pendingBooking(fields?, more?) {
  const flight = business.order({ seats: 9, closes_at: '2999-01-01T00:00:00Z', ...fields });
  const proposal = await business.bot.until(await write(business.bot, 'book', flight, more), 'pending');
  return { flight, proposal, approve: () => business.reviewer.approve(proposal) };
}

describe('recheck', () => {
  test('a limit that reaches a moving field in a roundabout way lets no write run on the old amount', async () => {
    const sum = '{{ observed.order.values().filter(value, type(value) == int).sum() }}';
    await business.reconfigure((document) => {
      document.limits = [{ name: 'seats', actions: ['book'], sum, max: 100, window: '1h' }];
    });
    const [moved, still] = [await pendingBooking(), await pendingBooking()];
    moved.flight.change({ seats: 500 });
    expect(await moved.approve()).toMatchObject({
      status: 'stale',
      detail: expect.stringContaining('A limit'),
    });
    expect(moved.flight.writesReceived()).toEqual([]);
    expect(await still.approve()).toMatchObject({ status: 'executed' });
  });

  test('a seat sold elsewhere voids neither the approval nor the undo, and both states are shown', async () => {
    const { flight, proposal, approve } = await pendingBooking();
    flight.change({ seats: 8 });
    expect(await approve()).toMatchObject({
      status: 'executed',
      mayMove: ['order.seats', 'order.version', 'order.closes_at'],
      observed: { order: { seats: 9 } },
      observedAtWrite: { order: { seats: 8 } },
    });
    expect(flight.effects()).toMatchObject([{ body: { note: 'x' } }]);
    const { stdout } = await business.system.remote(business.reviewer, ['show', proposal.id]);
    expect(stdout).toMatch(/May move +order\.seats, order\.version[^]+State at the write[^]+"seats": 8/);
    flight.change({ seats: 7 });
    const undo = await business.oncall.post(`/v1/proposals/${proposal.id}/undo?wait=60`, { reason: 'No.' });
    expect(undo).toMatchObject({ status: 'executed' });
  });

  test('a move after the re-check is refused by the target, and compared with the state at the write', async () => {
    const { flight, approve } = await pendingBooking();
    flight.change({ seats: 8 });
    flight.onWrite((proceed) => (flight.change({ seats: 1 }), proceed()));
    const drift = expect.arrayContaining([{ path: 'observed.order.seats', before: 8, after: 1 }]);
    expect(await approve()).toMatchObject({ status: 'stale', drift });
    expect(flight.effects()).toEqual([]);
  });

  test.for([
    [
      'too few seats',
      { seats: 1 },
      { status: 'denied', code: 'sold_out', message: 'Too few seats are left.' },
    ],
    ['a rule that now asks more', { seats: 4 }, { status: 'denied', code: 'approval_withdrawn' }],
    ['a move of another field', { seats: 8, note: 'theirs' }, { status: 'stale' }],
    ['a version that the agent expected', { seats: 8 }, { status: 'stale' }, { expectedVersion: '1' }],
  ])('nothing is sent after %s', async ([, change, ending, more]) => {
    const { flight, approve } = await pendingBooking({}, more);
    flight.change(change);
    const drift = expect.arrayContaining([
      expect.objectContaining({ path: expect.stringMatching(/seats|version/) }),
    ]);
    expect(await approve()).toMatchObject({ ...ending, drift });
    expect(flight.writesReceived()).toEqual([]);
  });
});

/** A time after all that has been recorded, and before all that will be. */
async function present() {
  const timeMs = Date.now() + 1;
  await expect.poll(Date.now, { interval: 2 }).toBeGreaterThan(timeMs);
  return new Date(timeMs).toISOString();
}

const freezeFrom = (time) => ({ name: 'freeze', when: `now >= timestamp('${time}')`, then: 'deny' });

describe('now', () => {
  test('a check must still hold at the write', async () => {
    const { flight, approve } = await pendingBooking();
    flight.change({ closes_at: await present() });
    expect(await approve()).toMatchObject({ status: 'denied', code: 'closed' });
    expect(flight.writesReceived()).toEqual([]);
  });

  test('a write that was proposed before a freeze does not run during it', async () => {
    const { flight, approve } = await pendingBooking();
    const freeze = freezeFrom(await present());
    await business.reconfigure(({ policy }) => policy.push(freeze));
    expect(await approve()).toMatchObject({ status: 'denied', code: 'policy_denied' });
    expect(flight.writesReceived()).toEqual([]);
  });
});

test('simulate reproduces the time, the task, moved fields and limits, and replay shows them', async () => {
  const { system, oncall } = business;
  const since = await present();
  const [task, customer] = [await newTask(), randomUUID()];
  await refund(task, business.order({ customer }));
  const [second, ofAnotherTask] = [
    await refund(task),
    await refund(await newTask(), business.order({ customer })),
  ];
  const [soldOut, moved] = [await pendingBooking(), await pendingBooking()];
  const beforeWrites = await present();
  soldOut.flight.change({ seats: 1 });
  moved.flight.change({ seats: 6 });
  await Promise.all([soldOut.approve(), moved.approve()]);
  async function simulate(change) {
    system.write('candidate.yaml', business.configWith(change));
    const command = ['audit', 'simulate', 'candidate.yaml', '--since', since, '--json'];
    return JSON.parse((await system.remote(oncall, command)).stdout);
  }

  const unrelated = await simulate(({ policy }) => policy.push({ name: 'never', when: false, then: 'deny' }));
  expect(unrelated).toMatchObject({ items: [], unchanged: 5 });
  const changed = await simulate((document) => {
    document.actions.refund_order.checks.pop();
    document.policy.push(freezeFrom(beforeWrites));
    const per = '{{ observed.order.customer }}';
    const when = "action.name == 'refund_order' && size(earlier) > 0";
    document.policy.push({ name: 'again', when, then: 'ask', role: 'finance' });
    document.limits = [{ name: 'budget', actions: ['refund_order'], per, max: 1, window: '1h', then: 'ask' }];
  });
  expect(changed).toMatchObject({
    changed: 3,
    unchanged: 2,
    items: [
      { id: second.id, was: { code: 'one_refund' }, would: { decision: 'ask', rules: ['again'] } },
      { id: ofAnotherTask.id, was: { decision: 'allow' }, would: { decision: 'ask', rules: ['budget'] } },
      { id: moved.proposal.id, atWrite: expect.any(String), would: { code: 'policy_denied' } },
    ],
  });
  const { stdout } = await system.remote(oncall, ['audit', 'replay', moved.proposal.id]);
  expect(stdout).toMatch(/ExecutionStarted .*now 20.*state at the write .*"seats":6/);
});

test('simulate knows when a move makes a write stale, and says when it cannot know', async () => {
  const { system, oncall } = business;
  await business.reconfigure(({ actions }) => actions.book.observe.order.bind.push('price?'));
  const [moved, edited] = [await pendingBooking(), await pendingBooking()];
  moved.flight.change({ seats: 6 });
  edited.flight.change({ price: 5 });
  await Promise.all([moved.approve(), edited.approve()]);
  async function simulate({ proposal }, change) {
    system.write('candidate.yaml', business.configWith(change));
    const command = ['audit', 'simulate', 'candidate.yaml', '--proposal', proposal.id, '--json'];
    const { stdout, stderr } = await system.remote(oncall, command);
    expect(stderr).toBe('');
    return JSON.parse(stdout).items;
  }
  const rechecking = (recheck) => (document) =>
    Object.assign(document.actions.book.observe.order, { bind: ['note', 'seats', 'price?'], recheck });
  // Loading cannot see that this reads a field in `recheck`.
  const sum = "{{ [observed].map(state, state['or' + 'der']['se' + 'ats'])[0] }}";
  const limiting = (document) =>
    (document.limits = [{ name: 'seats', actions: ['book'], sum, max: 999, window: '1h' }]);

  const stale = [{ atWrite: expect.any(String), would: { decision: 'deny', code: 'stale' } }];
  expect(await simulate(moved, limiting)).toMatchObject(stale);
  expect(await simulate(moved, rechecking(['version', 'closes_at']))).toMatchObject(stale);
  expect(await simulate(edited, limiting)).toEqual([]);
  expect(await simulate(edited, rechecking(['price', 'seats', 'version', 'closes_at']))).toMatchObject([
    { was: { code: 'stale' }, unjudged: expect.stringContaining('was not recorded') },
  ]);

  await business.reconfigure(limiting);
  const miscounted = await pendingBooking();
  miscounted.flight.change({ seats: 6 });
  expect(await miscounted.approve()).toMatchObject({ status: 'stale' });
  expect(await simulate(miscounted, (document) => (document.limits = []))).toMatchObject([
    { was: { code: 'stale' }, would: { decision: 'ask' } },
  ]);
});
