import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { CREDENTIALS, latch } from '../support/target.ts';

const isRefund = "action.name == 'refund_order'";
const business = useBusiness({
  inProcess: true,
  edit(document) {
    document.people.cfo = { roles: ['finance'] };
    document.policy.find(({ name }) => name === 'refunds').when += ' && args.amount_cents > 10';
    document.policy.push(
      { name: 'tiny', when: `${isRefund} && args.amount_cents <= 10`, then: 'allow' },
      { name: 'unlucky', when: `${isRefund} && args.amount_cents == 13`, then: 'deny', message: 'Not 13.' },
      { name: 'broken', when: `${isRefund} && args.amount_cents == 14 && context.missing`, then: 'ask' },
    );
    document.limits = [
      { name: 'cap', actions: ['refund_order'], sum: '{{ args.amount_cents }}', max: 4900, window: '1h' },
    ];
    document.actions.refund_once = { ...document.actions.refund_order, key: '{{ args.order_id }}' };
    document.agents['support-bot'].actions.push('refund_once');
  },
});
beforeEach(business.reset);

const revise = (person, { id, args }, changes, more?) =>
  person.post(`/v1/proposals/${id}/revise?wait=60`, { args: { ...args, ...changes }, ...more });
const check = (person, proposal, changes) => revise(person, proposal, changes, { dryRun: true });

/** It waits for a second vote. */
async function halfApproved(agent = business.bot) {
  const order = business.order();
  const proposal = await business.refund(agent, order, 4200);
  await business.reviewer.vote(proposal);
  return { order, proposal };
}

test('an edit that would be denied is refused with the reason, and leaves the proposal and its votes', async () => {
  const { lead, reviewer, system } = business;
  const { order, proposal } = await halfApproved();
  const broken = business.order();
  broken.onRead(() => ({ status: 500 }), Infinity);
  const before = await reviewer.events(proposal);
  for (const [changes, denialCode, reason] of [
    [{ amount_cents: '40.00' }, 'invalid_arguments', 'must be of type integer'],
    [{ order_id: CREDENTIALS.WRITE_TOKEN }, 'invalid_arguments', 'holds a credential'],
    [{ amount_cents: 42000 }, 'amount_blocked', "one of the action's checks"],
    [{ amount_cents: 13 }, 'policy_denied', 'Not 13.'],
    [{ amount_cents: 14 }, 'policy_error', 'has a fault'],
    [{ amount_cents: 4950 }, 'limit_exceeded', 'limit'],
    [{ order_id: '../admin' }, 'out_of_scope', 'may not act on this target'],
    [{ order_id: broken.id }, 'observation_failed', 'could not be'],
  ]) {
    for (const send of [check, revise]) {
      const refused = await send(lead, proposal, changes);
      expect(refused).toMatchObject({ http: 409, code: 'edit_denied', denialCode });
      expect(refused.detail).toContain(reason);
      expect(refused.detail).not.toMatch(new RegExp(`revises|${CREDENTIALS.WRITE_TOKEN}`));
    }
  }
  expect(await revise(lead, proposal, {})).toMatchObject({ http: 409, code: 'edit_unchanged' });
  const mistyped = JSON.stringify({ ...proposal.args, amount_cents: 42000 });
  expect(await system.remote(lead, ['revise', proposal.id, '--args', mistyped])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('the proposal stays as it is'),
  });
  expect(await reviewer.events(proposal)).toEqual(before);
  expect((await reviewer.wholeList('status=denied')).items).toEqual([]);
  await lead.reject(proposal, 'It would use up the limit.');
  expect(order.effects()).toEqual([]);
});

test('an edit that changes a derived key, or that a stop would end at once, is refused too', async () => {
  const { bot, reviewer, oncall } = business;
  const keyed = await bot.propose('refund_once', { order_id: business.order().id, amount_cents: 100 });
  expect(await revise(reviewer, keyed, { order_id: business.order().id })).toMatchObject({
    code: 'revision_conflict',
    detail: expect.stringContaining('which operation this is'),
  });
  const proposal = await business.refund(bot, business.order(), 100);
  const stop = await oncall.stop({ action: 'refund_order' });
  onTestFinished(() => oncall.resume(stop));
  expect(await revise(reviewer, proposal, { amount_cents: 5 })).toMatchObject({ denialCode: 'stopped' });
  expect((await check(reviewer, proposal, { amount_cents: 50 })).warnings).toEqual([
    expect.stringContaining('A stop covers'),
  ]);
  for (const waiting of [keyed, proposal])
    expect(await reviewer.read(waiting)).toMatchObject({ status: 'pending' });
});

test('a dry run records nothing, and its edit can be sent twice to one effect', async () => {
  const { lead, reviewer, system } = business;
  const { order, proposal } = await halfApproved();
  const before = await reviewer.events(proposal);
  const preview = await check(lead, proposal, { amount_cents: 300 });
  expect(preview).toMatchObject({
    http: 200,
    summary: `Pay 300 cents back on ${order.id}`,
    changes: [{ path: 'args.amount_cents', before: 4200, after: 300 }],
    decision: 'ask',
    requirements: [{ rule: 'refunds' }],
    voidVotes: ['reviewer'],
    warnings: [],
  });
  const args = JSON.stringify({ ...proposal.args, amount_cents: 300 });
  const { stdout } = await system.remote(lead, ['revise', proposal.id, '--args', args, '--dry-run']);
  expect(stdout).toMatch(new RegExp(`4200 -> 300[^]*Void votes +reviewer[^]*${preview.fingerprint}`));
  expect(await reviewer.events(proposal)).toEqual(before);

  const confirm = () => revise(lead, proposal, { amount_cents: 300 }, { fingerprint: preview.fingerprint });
  const edited = await confirm();
  expect(edited).toMatchObject({ http: 201, status: 'pending', summary: preview.summary });
  expect(await confirm()).toMatchObject({ http: 200, id: edited.id, replayed: true });
  expect(await check(lead, proposal, { amount_cents: 300 })).toMatchObject({ code: 'revision_conflict' });
});

test.each([
  ['the target', ({ order }) => order.change({ refunded_cents: 1 })],
  ['a vote', ({ proposal }) => business.reviewer.vote(proposal)],
  [
    'a rule',
    () => business.reconfigure(({ policy }) => void ((policy[1].then = 'allow'), delete policy[1].role)),
  ],
])('an edit is refused if %s has changed what its dry run showed', async (_, change) => {
  const order = business.order();
  const proposal = await business.refund(business.bot, order, 4200);
  const { fingerprint } = await check(business.lead, proposal, { amount_cents: 300 });
  await change({ order, proposal });
  expect(await revise(business.lead, proposal, { amount_cents: 300 }, { fingerprint })).toMatchObject({
    code: 'edit_outdated',
  });
  expect(await business.lead.read(proposal)).toMatchObject({ status: 'pending' });
});

test('a vote that arrives while the edit reads the target is not made void unseen', async () => {
  const { bot, lead, reviewer } = business;
  const order = business.order();
  const proposal = await business.refund(bot, order, 4200);
  const { fingerprint } = await check(lead, proposal, { amount_cents: 300 });
  const [reading, voted] = [latch(), latch()];
  order.onRead((proceed) => (reading.open(), voted.opened.then(proceed)));
  const editing = revise(lead, proposal, { amount_cents: 300 }, { fingerprint });
  await reading.opened;
  await reviewer.vote(proposal);
  voted.open();
  expect(await editing).toMatchObject({ code: 'edit_outdated' });
  expect(await lead.read(proposal)).toMatchObject({ status: 'pending', votes: [{ by: 'reviewer' }] });
});

test('an edit that a rule allows runs at once, unless its editor may not approve the proposal', async () => {
  const { bot, lead, reviewer, system } = business;
  const plain = await business.refund(bot, business.order(), 100);
  expect(await check(lead, plain, { amount_cents: 5 })).toMatchObject({
    decision: 'allow',
    requirements: [],
  });
  expect(await revise(lead, plain, { amount_cents: 5 })).toMatchObject({ status: 'executed' });

  const [owned, desk] = await system.as('second-bot', 'desk-bot');
  for (const agent of [owned, await desk.handOff({ onBehalfOf: 'Lead' })]) {
    const order = business.order();
    const proposal = await business.refund(agent, order, 100);
    expect(await check(lead, proposal, { amount_cents: 5 })).toMatchObject({
      decision: 'ask',
      keepsRequirements: true,
    });
    const again = await revise(lead, await revise(lead, proposal, { amount_cents: 5 }), { amount_cents: 6 });
    expect(again).toMatchObject({ status: 'pending', requirements: [{ rule: 'refunds', role: 'finance' }] });
    expect(await lead.vote(again)).toMatchObject({ code: 'self_approval' });
    expect(order.effects()).toEqual([]);
    expect(await reviewer.approve(again)).toMatchObject({ status: 'executed' });
  }
  expect((await system.verify()).faults).toEqual([]);
});

test('an edit that would leave no quorum is warned of, before and after', async () => {
  const [owned] = await business.system.as('second-bot');
  const { proposal } = await halfApproved(owned);
  const warnings = [expect.stringContaining('so only cfo could approve it.')];
  expect(await check(business.reviewer, proposal, { amount_cents: 4100 })).toMatchObject({ warnings });
  expect(await revise(business.reviewer, proposal, { amount_cents: 4100 })).toMatchObject({
    status: 'pending',
    warnings,
  });
});
