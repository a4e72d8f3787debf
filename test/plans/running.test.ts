import { digestOf, hashedId, operationStream } from '@countersign/core';
import { eraseMatching } from '@countersign/erasure';
import { loadProposal } from '@countersign/log';
import { REAL_WORLD } from '@countersign/process';
import { beforeEach, describe, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { noteStep, plansOf, refundStep, statusesOf } from '../support/plans.ts';
import { latch } from '../support/target.ts';

const text = { type: 'string' };
const write = (properties, rest) => ({
  effect: 'irreversible',
  connection: 'shop',
  args: { type: 'object', required: Object.keys(properties), properties },
  recovery: { instructions: 'Tell the customer.' },
  ...rest,
});

const business = useBusiness({
  inProcess: true,
  edit(document) {
    const added = {
      open_ticket: write(
        { queue: text },
        {
          target: 'ticket/new',
          apply: { post: '/queues/{{ args.queue }}' },
          result: { id: '{{ result.id }}' },
        },
      ),
      comment: write(
        { ticket: { ...text, pattern: '^[\\w#-]+$' }, text },
        {
          target: 'ticket/{{ args.ticket }}',
          observe: { ticket: { get: '/tickets/{{ args.ticket }}' } },
          checks: [{ require: 'observed.ticket != null', else: 'no_ticket' }],
          summary: 'Comment on {{ args.ticket }}',
          apply: {
            patch: '/tickets/{{ args.ticket }}',
            body: { comment: '{{ args.text }}' },
            if_match: 'ticket',
          },
        },
      ),
      // It quotes the version in its request, and happens once for each order and carrier.
      ship: write(
        { order_id: text, carrier: text },
        {
          target: 'order/{{ args.order_id }}',
          key: '{{ args.order_id }}/{{ args.carrier }}',
          observe: { order: { get: '/orders/{{ args.order_id }}', bind: ['version'] } },
          version: '{{ observed.order.version }}',
          apply: {
            patch: '/orders/{{ args.order_id }}',
            body: { carrier: '{{ args.carrier }}', version: '{{ observed.order.version }}' },
          },
        },
      ),
      flag: write(
        { order_id: text },
        {
          target: 'order/{{ args.order_id }}',
          observe: { order: { get: '/orders/{{ args.order_id }}' } },
          apply: { patch: '/orders/{{ args.order_id }}', body: { flagged: true }, if_match: 'order' },
        },
      ),
      close_order: write(
        { order_id: text },
        {
          target: 'order/{{ args.order_id }}',
          checks: [{ require: "earlier.exists(e, e.action == 'refund_order')", else: 'refund_first' }],
          apply: { patch: '/orders/{{ args.order_id }}', body: { closed: true } },
        },
      ),
      by_hand: { ...write({}, { target: 'order/any' }), manual: true },
    };
    Object.assign(document.actions, added);
    document.agents['support-bot'].actions.push(...Object.keys(added));
    document.agents['desk-bot'].actions.push('close_order', 'set_note');
    document.policy.push(
      { name: 'routine', when: "action.name == 'set_note' && args.note.startsWith('auto')", then: 'allow' },
      { name: 'rude', when: "action.name == 'set_note' && args.note == 'rude'", then: 'deny' },
      { name: 'customers', when: "agent.name == 'desk-bot'", then: 'ask', by: 'requester' },
    );
    document.limits = [
      {
        name: 'per-order',
        actions: ['refund_order'],
        per: '{{ target }}',
        sum: '{{ args.amount_cents }}',
        max: 6000,
        window: '1h',
      },
    ];
  },
});
beforeEach(business.reset);

const bot = () => plansOf(business.bot);
const reviewer = () => plansOf(business.reviewer);
const orders = (count) => Array.from({ length: count }, () => business.order());
const run = async (steps, more?) => reviewer().approve(await bot().propose(steps, more));
const refuse = () => ({ status: 422, body: { error: 'no' } });

/** Approves a plan, and runs `meanwhile` while the target is answering the write to `order`. */
async function interrupt(plan, order, meanwhile) {
  const [arrived, release] = [latch(), latch()];
  order.onWrite(async (proceed) => {
    arrived.open();
    await release.opened;
    return proceed();
  });
  await reviewer().vote(plan);
  await arrived.opened;
  await meanwhile();
  release.open();
  return plansOf(business.oncall).outcome(plan);
}

describe('asking', () => {
  test('a plan needs all that its steps would need, and asks nobody if none would', async () => {
    const [order] = orders(1);
    expect(await bot().propose([noteStep(order, 'auto 1'), noteStep(order, 'auto 2')])).toMatchObject({
      status: 'executed',
    });
    const plan = await bot().propose([noteStep(order, 'auto 3'), refundStep(order, 4500)]);
    expect(await reviewer().vote(plan)).toMatchObject({ status: 'pending' });
    expect(order.record.note).toBe('auto 2');
    expect(await plansOf(business.lead).approve(plan)).toMatchObject({ status: 'executed' });
  });

  test.for([
    ['policy_denied', (order) => noteStep(order, 'rude')],
    ['amount_blocked', (order) => refundStep(order, 5001)],
    ['limit_exceeded', (order) => refundStep(order, 3001)],
    ['unknown_tool', () => ({ action: 'roll_back' })],
    ['not_plannable', ({ id }) => ({ action: 'get_order', args: { order_id: id } })],
    ['not_plannable', () => ({ action: 'by_hand' })],
    ['invalid_arguments', (order) => noteStep(order, { $step: 1, path: 'id' })],
  ])('a step that is denied as %s denies the plan before anyone is asked', async ([code, stepOn]) => {
    const [order] = orders(1);
    const plan = await bot().propose([refundStep(order, 3000), stepOn(order), noteStep(order, 'auto')]);
    expect(plan).toMatchObject({ status: 'denied', final: true, outcome: 'none', code, failedStep: 1 });
    expect(plan.message).toMatch(/^Step 2\b/);
    expect(statusesOf(plan)).toEqual(['skipped', 'denied', 'skipped']);
    expect(order.writesReceived()).toEqual([]);
  });

  test('a plan with no key, no step, too many or too large ones is refused', async () => {
    const step = noteStep({ id: 'any' }, 'auto');
    const tooLarge = noteStep({ id: 'any' }, 'x'.repeat(1_100_000));
    const replies = await Promise.all([
      bot().propose([step], { key: undefined }),
      ...[[], Array(21).fill(step), [tooLarge]].map((steps) => bot().propose(steps)),
    ]);
    expect(replies.map(({ http }) => http)).toEqual([400, 400, 400, 413]);
    const asText = await bot().propose(JSON.stringify([step]));
    expect([replies[1].detail, replies[2].detail, asText.detail]).toEqual([
      'body.steps: must not be empty.',
      'body.steps: may have at most 20 items.',
      'body.steps: must be a list, such as [a, b].',
    ]);
  });

  test('a plan can be rejected, but not edited, and an edit of its action makes it stale', async () => {
    const [order] = orders(1);
    const [rejected, outdated] = await Promise.all(
      ['a', 'b'].map((note) => bot().propose([noteStep(order, note)])),
    );
    expect(await business.reviewer.post(`/v1/proposals/${rejected.id}/revise`, { args: {} })).toMatchObject({
      code: 'not_editable',
    });
    expect(await reviewer().reject(rejected, 'No.')).toMatchObject({ status: 'rejected', outcome: 'none' });
    await business.reconfigure((document) => (document.actions.set_note.apply.body.more = 1));
    expect(await bot().outcome(outdated)).toMatchObject({ status: 'stale', outcome: 'none' });
  });

  test("a customer confirms once, and a step's check can rely on the step before it", async () => {
    const [desk] = await business.system.as('desk-bot');
    const task = await desk.handOff({ onBehalfOf: 'ann', requesterToken: true });
    const [order] = orders(1);
    const close = { action: 'close_order', args: { order_id: order.id } };
    expect(await plansOf(task).propose([close, refundStep(order, 100)])).toMatchObject({
      code: 'refund_first',
    });
    const plan = await plansOf(task).propose([refundStep(order, 100), close]);
    const customer = plansOf(business.system.withToken(task.minted.requesterToken));
    const [step] = (await customer.read(plan)).steps;
    expect(step).toMatchObject({ summary: `Pay 100 cents back on ${order.id}` });
    expect(step).not.toHaveProperty('observed');
    await reviewer().vote(plan);
    expect(await customer.approve(plan)).toMatchObject({ status: 'executed' });
  });
});

describe('the state of each step', () => {
  const ship = ({ id }, carrier) => ({ action: 'ship', args: { order_id: id, carrier } });

  test('writes to one order each find what the one before left, with its version and ETag', async () => {
    const [order] = orders(1);
    const steps = [
      refundStep(order, 1000),
      noteStep(order, 'Sorry'),
      refundStep(order, 2000),
      ship(order, 'post'),
    ];
    const done = await run(steps);
    expect(done).toMatchObject({ status: 'executed', steps: [{ after: [] }, {}, { after: [0, 1] }, {}] });
    expect(order.record).toMatchObject({ refunded_cents: 3000, note: 'Sorry', version: 5 });
    expect(order.writesReceived().at(-1).body).toEqual({ carrier: 'post', version: 4 });
    expect(await bot().propose([ship(order, 'post')])).toMatchObject({ status: 'denied', code: 'duplicate' });
  });

  test("someone else's change before the plan is not put down to its first step", async () => {
    const [order] = orders(1);
    const plan = await bot().propose([noteStep(order, 'Sorry'), refundStep(order, 1000)]);
    order.change({ refunded_cents: 10 });
    expect(await reviewer().approve(plan)).toMatchObject({
      status: 'failed',
      outcome: 'none',
      code: 'stale',
    });
    expect(order.writesReceived()).toEqual([]);
  });

  test("a plan does not begin if a later step's target changed while it waited", async () => {
    const [paid, other] = orders(2);
    const plan = await bot().propose([refundStep(paid, 1000), noteStep(other, 'Sorry')]);
    other.change({ note: 'by someone else' });
    const ended = await reviewer().approve(plan);
    expect(ended).toMatchObject({
      status: 'stale',
      outcome: 'none',
      failedStep: 1,
      drift: [{ after: 'by someone else' }],
    });
    expect(paid.writesReceived()).toEqual([]);
    expect(JSON.stringify(await bot().read(plan))).not.toContain('by someone else');
  });

  test.for([
    [undefined, 'executed', 100],
    [{ total_cents: 8000 }, 'partial', 0],
  ])(
    "the ETag of a write's answer tells the change %j just after it from its own",
    async ([change, status, refunded]) => {
      const [order] = orders(1);
      const flag = { action: 'flag', args: { order_id: order.id } };
      order.onWrite((proceed) => {
        const answer = { ...proceed(), headers: { etag: `"${order.record.version}"` } };
        if (change) order.change(change);
        return answer;
      });
      expect(await run([flag, refundStep(order, 100)])).toMatchObject({ status });
      expect(order.record.refunded_cents).toBe(refunded);
    },
  );

  test("someone else's change between two steps makes the later one stale", async () => {
    const [order, other] = orders(2);
    const plan = await bot().propose([
      refundStep(order, 100),
      noteStep(other, 'x'),
      refundStep(order, 200),
      noteStep(other, 'y'),
    ]);
    const ended = await interrupt(plan, other, () => order.change({ total_cents: 8000 }));
    expect(ended).toMatchObject({
      status: 'partial',
      final: true,
      outcome: 'partial',
      code: 'stale',
      failedStep: 2,
    });
    expect(statusesOf(ended)).toEqual(['executed', 'executed', 'stale', 'skipped']);
    expect(ended.message).toMatch(
      /^Steps 1 and 2 took effect, and no other step did\. Step 3 \(refund_order\) did not run/,
    );
    expect(await business.bot.read(plan)).toMatchObject({ status: 'partial', outcome: 'partial' });
    expect(order.record.refunded_cents).toBe(100);
  });
});

describe('a value from an earlier result', () => {
  const id = { $step: 0, path: 'id' };

  /** A step whose result is this, with a field that the action keeps from the agent. */
  function opening(result) {
    const queue = business.target.add('queues', {});
    queue.onWrite(() => ({ status: 201, body: { secret: 'hidden', ...result } }));
    return { action: 'open_ticket', args: { queue: queue.id } };
  }
  const comment = (ticket, words = 'Hello') => ({ action: 'comment', args: { ticket, text: words } });

  test.for([7001, 'T#7'])('a ticket is created as %s, and then commented on', async (made) => {
    const plan = await bot().propose([opening({ id: made }), comment(id)]);
    const [, shown] = (await reviewer().read(plan)).steps;
    expect(shown).toMatchObject({
      args: { ticket: id },
      targets: ['ticket/__step0.id__'],
      summary: 'Comment on __step0.id__',
      request: { url: expect.stringMatching(/\/tickets\/__step0\.id__$/), body: { comment: 'Hello' } },
      unseen: { observations: ['ticket'], checks: ['no_ticket'] },
    });
    const ticket = business.target.add('tickets', {}, String(made));
    expect(await reviewer().approve(plan)).toMatchObject({ status: 'executed' });
    expect(ticket.record.comment).toBe('Hello');
  });

  test('erasing the ticket erases the plan too, which could not name it', async () => {
    const ticket = business.target.add('tickets', {});
    const plan = await run([opening({ id: ticket.id }), comment(id, 'Private words')]);
    await business.system.inLog(async (log) => {
      const eraser = { ...log, ...log.signer('admin'), world: REAL_WORLD };
      for await (const { outcome } of eraseMatching(eraser, { target: `ticket/${ticket.id}` }))
        expect(outcome).toBe('erased');
    });
    const erased = await reviewer().read(plan);
    expect(erased).toMatchObject({
      erased: 'all',
      outcome: 'done',
      steps: [{ action: 'open_ticket' }, { args: null }],
    });
    expect(JSON.stringify(erased)).not.toContain('Private words');
  });

  test('it is held to the scope of the task', async () => {
    const task = plansOf(await business.bot.handOff({ targets: ['ticket/new', 'ticket/mine-*'] }));
    const theirs = business.target.add('tickets', {}, 'theirs-1');
    const plan = await task.propose([opening({ id: theirs.id }), comment(id)]);
    expect(await reviewer().approve(plan)).toMatchObject({ status: 'partial', code: 'out_of_scope' });
    expect(business.target.requests.filter(({ path }) => path.includes(theirs.id))).toEqual([]);
    expect(await task.propose([opening({}), noteStep({ id }, 'x')])).toMatchObject({
      status: 'denied',
      code: 'out_of_scope',
    });
  });

  test('it cannot reach what the agent may not see', async () => {
    const [order] = orders(1);
    const ended = await run([opening({ id: 1 }), noteStep(order, { $step: 0, path: 'secret' })]);
    expect(ended).toMatchObject({ status: 'partial', code: 'result_missing' });
    expect(JSON.stringify(ended)).not.toContain('hidden');
  });

  test('a rule that turns on it is taken to ask, and one that denies does so at its turn', async () => {
    const [order] = orders(1);
    const plan = await bot().propose([opening({ id: 300 }), refundStep(order, id)]);
    expect(await reviewer().vote(plan)).toMatchObject({ status: 'pending' });
    expect(await plansOf(business.lead).approve(plan)).toMatchObject({ status: 'executed' });
    expect(order.record.refunded_cents).toBe(300);
    expect(await run([opening({ id: 'rude' }), noteStep(order, id)])).toMatchObject({
      status: 'partial',
      code: 'policy_denied',
    });
  });
});

describe('a failure', () => {
  test('with onFailure undo, what ran is undone in reverse, each through policy', async () => {
    const [order, other] = [business.order({ note: 'first' }), business.order()];
    other.onWrite(refuse);
    const steps = [
      noteStep(order, 'auto'),
      refundStep(other, 1),
      noteStep(order, 'last'),
      noteStep(other, 'x'),
    ];
    const [refunded] = orders(1);
    const plan = await bot().propose(steps.with(1, refundStep(refunded, 1)), { onFailure: 'undo' });
    await reviewer().vote(plan);
    let undo;
    await expect.poll(async () => (undo = (await bot().read(plan)).steps[0].undo)?.status).toBe('pending');
    expect(order.record.note).toBe('auto');
    expect(await bot().read(plan)).toMatchObject({ status: 'running', final: false });
    await business.reviewer.approve(await business.reviewer.read(undo));
    const ended = await bot().outcome(plan);
    expect(ended).toMatchObject({ status: 'partial', outcome: 'partial', failedStep: 3 });
    expect(ended.steps.map((step) => step.undo?.status)).toEqual([
      'executed',
      'not_undoable',
      'executed',
      undefined,
    ]);
    expect(ended.message).toContain('Steps 1 and 3 have since been undone. Step 2 has not been undone.');
    expect(order.record.note).toBe('first');
  });

  test('an unknown step keeps the plan open, and settling it by hand runs nothing more', async () => {
    const [order, later] = orders(2);
    order.onWrite((proceed) => void proceed(), 5);
    const plan = await run([noteStep(order, 'lost'), noteStep(later, 'x')]);
    expect(plan).toMatchObject({ status: 'unknown', final: false, outcome: 'unknown' });
    expect(statusesOf(plan)).toEqual(['unknown', 'planned']);
    expect((await business.oncall.resolve(plan, 'done')).detail).toContain(
      'Resolve the step that is unknown',
    );
    await business.oncall.resolve(plan.steps[0], 'done');
    expect(await bot().outcome(plan)).toMatchObject({ status: 'partial', code: 'plan_interrupted' });
    expect(later.writesReceived()).toEqual([]);
  });

  const stopAndResume = async () =>
    business.oncall.resume(await business.oncall.stop({ action: 'refund_order' }));
  test.for([
    ['cancelled', (plan, agent) => plansOf(agent).cancel(plan)],
    ['stopped', stopAndResume],
    ['token_revoked', (_plan, agent) => business.system.revoke(agent.token)],
    [
      'approval_withdrawn',
      () => business.reconfigure((document) => (document.people.reviewer.roles = ['approver'])),
    ],
    [
      'policy_denied',
      () =>
        business.reconfigure(
          (document) => (document.policy[1] = { ...document.policy[1], then: 'deny', role: undefined }),
        ),
    ],
    ['expired', () => business.reconfigure((document) => (document.policy[1].expires = '1ms'))],
  ])('a plan ends between two steps as %s', async ([code, meanwhile]) => {
    const [first, second] = orders(2);
    const agent = await business.system.withNewToken('support-bot');
    const plan = await plansOf(agent).propose([noteStep(first, 'x'), refundStep(second, 100)]);
    expect(await interrupt(plan, first, () => meanwhile(plan, agent))).toMatchObject({
      status: 'partial',
      code,
      failedStep: 1,
    });
    expect(second.writesReceived()).toEqual([]);
  });
});

test('a plan without a key is recognised when it is sent again, even if it ended partway', async () => {
  const [order, other] = orders(2);
  other.onWrite(refuse);
  const send = (more?) =>
    bot().propose([noteStep(order, 'auto'), noteStep(other, 'auto')], {
      key: undefined,
      repeats: { run: order.id, ...more },
    });
  const first = await send();
  expect(first).toMatchObject({ status: 'partial' });
  expect(await send()).toMatchObject({ id: first.id, replayed: true });
  expect(await send({ again: first.id })).toMatchObject({ http: 201, status: 'executed' });
});

test('a plan does not begin if a stop already bars one of its steps', async () => {
  const [order] = orders(1);
  const plan = await bot().propose([noteStep(order, 'x'), refundStep(order, 100)]);
  await business.oncall.stop({ action: 'refund_order' });
  expect(await reviewer().approve(plan)).toMatchObject({ status: 'stopped', outcome: 'none', failedStep: 1 });
  expect(order.writesReceived()).toEqual([]);
});

test('a plan goes on after a restart between two steps, and repeats nothing', async () => {
  const [first, second] = orders(2);
  const plan = await bot().propose([refundStep(first, 100), refundStep(second, 100)]);
  let isDown = true;
  first.onWrite((proceed) => {
    second.onRead((read) => (isDown ? { status: 503 } : read()), 1000);
    return proceed();
  });
  await reviewer().vote(plan);
  await expect.poll(async () => statusesOf(await bot().read(plan))).toEqual(['executed', 'planned']);
  await business.system.restart(() => (isDown = false));
  expect(await bot().outcome(plan)).toMatchObject({ status: 'executed' });
  expect([first, second].map((order) => order.writesReceived().length)).toEqual([1, 1]);
});

// It comes last, so that the verifier also reads what every other case has recorded.
test('a forged step is refused by policy and by the executor, and named by the verifier', async () => {
  const { system } = business;
  const [order] = orders(1);
  const plan = await run([noteStep(order, 'approved')]);
  /** Appends a copy of the plan's step, and then what the holders of these further keys could add to it. */
  const forge = (name, signers) =>
    system.inLog(async (log) => {
      const { facts, details, approval } = (await loadProposal(log.reader, plan.steps[0].id)).proposal;
      const operationId = hashedId('forged', name);
      const proposalId = `${operationId}-1`;
      const review = { ...details.review, proposalId, observed: { order: { note: 'approved' } } };
      const common = { proposalId, digest: digestOf(details.nonce, review), lane: proposalId };
      const later = Date.now() + 60_000;
      const cited = { id: plan.id, by: ['reviewer'], requirements: [] };
      const drafts = {
        proposer: [{ type: 'ProposalMade', data: { ...facts, ...common }, payload: { ...details, review } }],
        policy: [
          {
            type: 'ProposalAllowed',
            data: {
              ...common,
              rules: [],
              stopsRevision: approval.stopsRevision,
              expiresAtMs: later,
              plan: cited,
            },
          },
        ],
        executor: [
          { type: 'ExecutionStarted', data: { ...common, attempt: 1, leaseUntilMs: later } },
          { type: 'ExecutionSucceeded', data: { proposalId } },
        ],
      };
      const stream = operationStream(operationId);
      const byPolicy = signers.includes('policy')
        ? { journal: log.signer('policy').journal, decide: () => drafts.policy }
        : undefined;
      await log
        .signer('proposer')
        .journal.change(stream, () => ({ ok: true, value: drafts.proposer }), byPolicy);
      if (signers.includes('executor'))
        await log.signer('executor').journal.record(stream, () => drafts.executor);
      return { id: proposalId };
    });

  const sent = await system.whileExecutorsAreDown(() => forge('by all', ['policy', 'executor']));
  for (const signers of [[], ['policy']]) {
    const forged = await forge(signers.join(), signers);
    expect(await business.oncall.outcome(forged)).toMatchObject({ status: 'denied', code: 'not_in_plan' });
  }
  expect(order.writesReceived()).toHaveLength(1);
  const { faults, unchecked } = await system.verify();
  expect(faults.map(({ message }) => message)).toEqual([
    `Proposal ${sent.id} took effect, but it claims to be a step of the plan ${plan.id}, which was not running.`,
  ]);
  // Only the two steps of the plan that was erased could not be compared with it.
  expect(unchecked).toContainEqual(expect.objectContaining({ code: 'plan_unknown', count: 2 }));
});
