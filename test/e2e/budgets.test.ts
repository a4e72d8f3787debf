import { randomUUID } from 'node:crypto';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { signIn } from '../inbox/session.ts';
import { useNotifiedBusiness, verified, webhook } from '../notifications/receiver.ts';
import { finish, proposeJob, start, withPerformedActions } from '../support/performing.ts';

const perCustomer = { actions: ['refund_order'], per: '{{ observed.order.customer }}', window: '24h' };
const cents = { ...perCustomer, sum: '{{ args.amount_cents }}' };
const BUDGET = { rule: 'budget', role: 'release', quorum: 1, limit: { max: 300, window: '24h' } };
const HOUR_MS = 3_600_000;

const { business, receiver } = useNotifiedBusiness({
  inProcess: true,
  instances: 2,
  edit(document) {
    withPerformedActions(document);
    document.notifications = { team: webhook('team', { roles: ['release'] }) };
    document.people.reviewer.roles.push('auditor');
    document.policy = [
      { name: 'anything', then: 'allow' },
      {
        name: 'odd',
        when: "action.name == 'refund_order' && args.amount_cents == 77",
        then: 'ask',
        role: 'auditor',
      },
    ];
    document.limits = [
      { name: 'ceiling', ...cents, max: 500 },
      { name: 'budget', ...cents, max: 300, then: 'ask', role: 'release', expires: '2h' },
      {
        name: 'jobs',
        actions: ['run_job'],
        per: '{{ args.command }}',
        max: 1,
        window: '1h',
        then: 'ask',
        quorum: 2,
      },
    ];
  },
});
beforeEach(business.reset);
afterAll(async () => expect((await business.system.verify()).faults).toEqual([]));

/** Refunds for a customer whose budget nobody has touched, each on an order of its own. */
function newCustomer() {
  const customer = randomUUID();
  const request = (amount_cents, order = business.order({ customer })) => ({
    action: 'refund_order',
    args: { order_id: order.id, amount_cents },
    key: randomUUID(),
  });
  return {
    order: () => business.order({ customer }),
    refund: (amount, order?) => business.bot.post('/v1/proposals?wait=60', request(amount, order)),
    /** All pass the early check, since none has run when the last is allowed. */
    async race(amounts) {
      const { system, bot } = business;
      const made = await system.whileExecutorsAreDown(async () => {
        const proposals = [];
        for (const amount of amounts)
          proposals.push(await bot.until(await bot.post('/v1/proposals', request(amount)), 'approved'));
        return proposals;
      });
      const readAll = () => Promise.all(made.map(business.oncall.read));
      await expect
        .poll(async () => (await readAll()).every(({ final, status }) => final || status === 'pending'))
        .toBe(true);
      return readAll();
    },
  };
}

test('writes run unasked up to the budget, the next is asked about, and it counts once approved', async () => {
  const { lead, reviewer, oncall } = business;
  const { refund } = newCustomer();
  expect(await refund(250)).toMatchObject({ status: 'executed' });
  const over = await refund(60);
  expect(over).toMatchObject({ status: 'pending' });
  expect(JSON.stringify(over)).not.toMatch(/budget|requirements/);
  expect(await oncall.read(over)).toMatchObject({ requirements: [BUDGET] });
  expect(Date.parse(over.expiresAt) - Date.parse(over.proposedAt)).toBe(2 * HOUR_MS);
  expect(await reviewer.vote(over)).toMatchObject({ code: 'role_required' });
  expect(await lead.approve(over)).toMatchObject({ status: 'executed' });
  expect(await refund(1)).toMatchObject({ status: 'pending' });
  expect(await refund(200)).toMatchObject({ status: 'denied', code: 'limit_exceeded' });
});

test('a write that waits for a vote takes nothing from the budget', async () => {
  const { refund } = newCustomer();
  expect(await refund(301)).toMatchObject({ status: 'pending' });
  expect(await refund(300)).toMatchObject({ status: 'executed' });
});

test('of writes that race on two executors, the budget runs and the rest go back to people, who are told', async () => {
  const { lead } = business;
  const raced = await newCustomer().race(Array(8).fill(100));
  const asked = raced.filter(({ status }) => status === 'pending');
  expect(raced.filter(({ status }) => status === 'executed')).toHaveLength(3);
  expect(asked).toHaveLength(5);
  for (const proposal of asked) {
    expect(proposal).toMatchObject({ requirements: [BUDGET], attempts: 0 });
    expect(proposal).not.toHaveProperty('allowedBy');
    expect(Date.parse(proposal.expiresAt) - Date.now()).toBeGreaterThan(1.9 * HOUR_MS);
    expect(verified(await receiver.next('team', proposal)).data).toMatchObject({ rules: ['budget'] });
  }
  const ends = [];
  for (const proposal of asked.slice(0, 3)) ends.push(await lead.approve(proposal));
  expect(ends.map(({ status, code }) => code ?? status)).toEqual(['executed', 'executed', 'limit_exceeded']);
});

test('a write that goes back to people frees its target', async () => {
  const { bot, setNote, system } = business;
  const { order, refund } = newCustomer();
  const [shared, other] = [order(), order()];
  const waiting = await refund(77, shared);
  await refund(300, other);
  // The refund has to queue behind a note, so it takes a place among the target's holders before it meets the budget.
  const blocking = await proposeJob(bot, { job: shared.id, command: '' }, 'note_by_agent');
  await start(bot, blocking);
  await business.reviewer.vote(waiting);
  const holdersOf = ({ reader }) => reader.store.readAll(undefined, 10_000);
  await expect
    .poll(async () =>
      (await system.inLog(holdersOf, 'read')).some(
        ({ event }) => event.data.holders?.[0]?.proposalId === waiting.id,
      ),
    )
    .toBe(true);
  await finish(bot, blocking, 'none');
  await bot.until(waiting, 'pending');
  expect(await setNote(bot, shared, '')).toMatchObject({ status: 'executed' });
});

test('a rule and a budget ask at once, and a vote outlasts a budget that is used up after it', async () => {
  const { lead, reviewer, oncall } = business;
  const { refund } = newCustomer();
  const early = await refund(77);
  await refund(300);
  const late = await refund(77);
  const both = [{ rule: 'odd' }, BUDGET];
  expect(await oncall.read(late)).toMatchObject({ requirements: both });

  await reviewer.vote(early);
  await expect.poll(() => oncall.read(early)).toMatchObject({ status: 'pending', requirements: both });
  expect(await oncall.read(early)).toMatchObject({ expiresAt: early.expiresAt });
  expect(await lead.approve(early)).toMatchObject({ status: 'executed', approvedBy: ['reviewer', 'lead'] });
});

test('an edit is judged by its own amount', async () => {
  const { lead, oncall } = business;
  const over = await newCustomer().refund(400);
  const edit = (proposal, amount_cents) =>
    lead.post(`/v1/proposals/${proposal.id}/revise?wait=60`, { args: { ...proposal.args, amount_cents } });
  const stillOver = await edit(over, 350);
  expect(await oncall.read(stillOver)).toMatchObject({ status: 'pending', requirements: [BUDGET] });
  expect(await edit(await newCustomer().refund(400), 300)).toMatchObject({ status: 'executed' });
});

test('a budget escalates as a rule does', async () => {
  const { reviewer, reconfigure } = business;
  await reconfigure(({ limits }) =>
    Object.assign(limits[1], { escalate: { after: '100ms', role: 'auditor' } }),
  );
  const over = await newCustomer().refund(301);
  await expect.poll(async () => (await reviewer.read(over)).requirements[0].escalatedAtMs).toBeDefined();
  expect(await reviewer.approve(over)).toMatchObject({ status: 'executed' });
});

test('a standing approval covers writes within the budget, and none past it', async () => {
  const { reviewer, oncall, reconfigure } = business;
  await reconfigure(({ policy }) => Object.assign(policy[1], { standing: { max: '1h' } }));
  const { refund } = newCustomer();
  const { id, digest } = await refund(77);
  const standing = { for: '1h', targets: ['order/*'] };
  await reviewer.post(`/v1/proposals/${id}/approve?wait=60`, { digest, standing });
  for (const amount of [77, 77]) expect(await refund(amount)).toMatchObject({ status: 'executed' });
  expect(await oncall.read(await refund(77))).toMatchObject({
    status: 'pending',
    requirements: [{ rule: 'odd' }, BUDGET],
  });
});

test('a plan is counted over all its steps, and one vote of the role covers them', async () => {
  const { bot, lead, oncall } = business;
  const { order } = newCustomer();
  const propose = (amounts) => {
    const steps = amounts.map((amount_cents) => ({
      action: 'refund_order',
      args: { order_id: order().id, amount_cents },
    }));
    return bot.post('/v1/plans?wait=60', { key: randomUUID(), steps });
  };
  expect(await propose([300, 201])).toMatchObject({
    status: 'denied',
    code: 'limit_exceeded',
    failedStep: 1,
  });
  const { id, digest } = await propose([200, 200]);
  expect(await oncall.get(`/v1/plans/${id}`)).toMatchObject({ status: 'pending', requirements: [BUDGET] });
  expect(await lead.post(`/v1/plans/${id}/approve?wait=60`, { digest })).toMatchObject({
    status: 'executed',
  });
});

test('the review says which limit asks, and why', async () => {
  const { system } = business;
  const over = await newCustomer().refund(301);
  const { cookieName, token } = await signIn(system, 'lead');
  const page = await fetch(`${system.url}/inbox/proposals/${over.id}`, {
    headers: { cookie: `${cookieName}=${token}` },
  });
  expect((await page.text()).replace(/<[^>]+>/g, '')).toContain(
    'Limit budget asks one person with the role release, because this would pass its budget of 300 in 24h.',
  );
});

test('an agent whose start finds the budget used up is refused, waits for the quorum and then starts', async () => {
  const { bot, lead, reviewer } = business;
  const command = randomUUID();
  const [first, second] = [await proposeJob(bot, { command }), await proposeJob(bot, { command })];
  expect(await start(bot, first)).toMatchObject({ http: 200 });
  expect(await start(bot, second)).toMatchObject({
    http: 409,
    code: 'not_approved',
    proposal: { status: 'pending' },
  });
  expect(await lead.vote(second)).toMatchObject({ status: 'pending' });
  expect(await reviewer.vote(second)).toMatchObject({ status: 'approved' });
  expect(await start(bot, second)).toMatchObject({ http: 200 });
  for (const proposal of [first, second])
    expect(await finish(bot, proposal, 'done')).toMatchObject({ status: 'executed' });
});
