import { afterAll, beforeEach, expect, test } from 'vitest';
import { startProxy } from '../../infra/cluster/proxy.js';
import { eventsIn } from './log.ts';
import { useNotifiedBusiness } from './receiver.ts';
import {
  BOT_TOKEN,
  buttonsOf,
  SIGNING_SECRET,
  slackApp,
  startSlack,
  TEAM,
  textsOf,
  wordsOf,
} from './slack-stand-in.ts';

const slack = await startSlack();
// Presses come through a cluster's proxy, which here knows only of an approval service.
const proxy = await startProxy(0, (service) => (service === 'approval' ? [business.system.url] : []));
afterAll(() => {
  slack.close();
  proxy.close();
});

const [FINANCE, QUIET, RELEASE] = ['C0FINANCE', 'C0QUIET', 'C0RELEASE'];
const [REVIEWER, LEAD, ONCALL] = ['U0REVIEWER', 'U0LEAD', 'U0ONCALL'];
const cents = (amount) => `action.name == 'refund_order' && args.amount_cents == ${amount}`;

const { business } = useNotifiedBusiness({
  inProcess: true,
  env: slack.env,
  edit(document) {
    const { people, policy, actions } = document;
    for (const [name, user] of Object.entries({ reviewer: REVIEWER, lead: LEAD, oncall: ONCALL }))
      people[name].slack = { team: TEAM, user };
    people.manager = { roles: ['manager'], slack: { team: TEAM, user: 'U0MANAGER' } };
    people.leaver = { roles: ['finance'], slack: { team: TEAM, user: 'U0LEAVER' } };
    for (const rule of policy) if (rule.role === 'finance') rule.slack = true;
    actions.refund_order.args.properties.why = { type: 'string' };
    policy.push(
      { name: 'inbox-only', when: cents(13), then: 'ask', role: 'finance' },
      { name: 'brief', when: cents(14), then: 'ask', role: 'release', slack: true },
      {
        name: 'rising',
        when: cents(15),
        then: 'ask',
        role: 'operator',
        slack: true,
        escalate: { after: '1ms', role: 'manager' },
      },
    );
    document.notifications = {
      finance: slackApp(FINANCE, {
        roles: ['finance', 'operator'],
        include_private: true,
        events: ['approval.requested'],
      }),
      quiet: slackApp(QUIET, { roles: ['finance'], events: ['approval.requested'] }),
      release: slackApp(RELEASE, { roles: ['release', 'manager'], include_private: true }),
    };
  },
});
beforeEach(business.reset);
const { order, refund } = business;
const press = (...args) => slack.pressOf(...args).answerFrom(proxy.url);
const votesOn = async (proposal) => (await business.lead.read(proposal)).votes;
const refundBecause = (why) =>
  business.bot.propose('refund_order', { order_id: order().id, amount_cents: 100, why });
/** For a press that needs no message of its own. */
const asButtonFor = ({ id, digest }) => ({ value: `${id} ${digest}` });
const ANY_MESSAGE = { channel: FINANCE, blocks: [] };

test('a press approves what the message showed whole, and the message then says so and nothing private', async () => {
  const why = '<!channel> <https://example.com|click> *now* :tada:';
  const proposal = await refundBecause(why);
  const message = await slack.message(FINANCE, proposal);
  for (const part of [
    proposal.args.order_id,
    '"amount_cents": 100',
    '/refunds',
    '"total_cents": 9000',
    'irreversible',
  ])
    expect(wordsOf(message)).toContain(part);
  expect(textsOf(message).filter(({ text }) => text.includes(why))).toEqual([
    { type: 'plain_text', emoji: false, text: expect.any(String) },
  ]);
  expect(message.text).toBe('Approval is needed for refund_order by support-bot.');
  expect(buttonsOf(message).map(({ value }) => value)).toEqual(
    Array(2).fill(`${proposal.id} ${proposal.digest}`),
  );
  const quiet = await slack.message(QUIET, proposal);
  expect([buttonsOf(quiet), wordsOf(quiet).includes('amount_cents')]).toEqual([[], false]);

  expect(await press(message, REVIEWER, 'approve', { note: 'Fine & fair.' })).toContain(
    'The proposal is approved.',
  );
  expect(await business.lead.outcome(proposal)).toMatchObject({
    status: 'executed',
    votes: [{ by: 'reviewer', via: 'slack', comment: 'Fine & fair.' }],
  });
  const ended = await slack.message(FINANCE, proposal, 'has taken effect.');
  expect(wordsOf(ended)).toContain('Approved by reviewer.');
  expect([buttonsOf(ended), wordsOf(ended).includes('amount_cents')]).toEqual([[], false]);
  expect(await press(message, LEAD, 'reject')).toContain('already taken effect');
});

test('a rejection carries its reason to the agent, and is recorded as from Slack', async () => {
  const proposal = await refund(business.bot, order(), 100);
  await press(ANY_MESSAGE, LEAD, 'reject', { ...asButtonFor(proposal), note: 'Wrong order.' });
  expect(await business.bot.read(proposal)).toMatchObject({ status: 'rejected', message: 'Wrong order.' });
  expect((await business.lead.events(proposal)).at(-1).data).toMatchObject({ by: ['lead'], via: 'slack' });
});

test('whoever may not vote is told why, and nothing is recorded', async () => {
  const [owned] = await business.system.as('second-bot');
  const proposal = await refund(owned, order(), 100);
  const answerTo = (user, more?, message = ANY_MESSAGE) =>
    press(message, user, 'approve', { ...asButtonFor(proposal), ...more });
  expect(await answerTo('U0STRANGER')).toContain(`team ${TEAM} and user U0STRANGER`);
  expect(await answerTo(REVIEWER, { team: 'T0OTHER' })).toContain('does not know your Slack account');
  expect(await answerTo(ONCALL)).toContain('Policy asks one person with the role finance');
  expect(await answerTo(LEAD)).toContain('you own the agent');
  expect(await answerTo(REVIEWER, { value: `${proposal.id} v1:${'0'.repeat(64)}` })).toContain(
    'something other',
  );
  expect(await answerTo(REVIEWER, { value: 'nonsense' })).toContain('no such proposal');
  expect(await answerTo(REVIEWER, {}, { ...ANY_MESSAGE, channel: QUIET })).toContain(
    'no votes in this channel',
  );
  expect(await votesOn(proposal)).toEqual([]);
  await business.reviewer.reject(proposal, 'Done with it.');
});

test('a request that Slack did not sign just now is refused', async () => {
  const proposal = await refund(business.bot, order(), 100);
  const pressWith = (more?) =>
    slack.pressOf(ANY_MESSAGE, REVIEWER, 'approve', { ...asButtonFor(proposal), ...more });
  const [{ url }, genuine] = [business.system, pressWith()];
  for (const more of [{ secret: 'another' }, { ageSeconds: 400 }, { ageSeconds: -400 }])
    expect(await pressWith(more).send(url)).toBe(401);
  expect(await genuine.send(url, { body: genuine.body.replace(REVIEWER, LEAD) })).toBe(401);
  expect(await genuine.send(url, { body: undefined, headers: {} })).toBe(401);
  expect(await genuine.send(url, { body: 'x'.repeat(300_000) })).toBe(413);
  expect(await slack.pressOf(ANY_MESSAGE, 'not an id', 'approve', asButtonFor(proposal)).send(url)).toBe(400);
  expect(await slack.pressOf(ANY_MESSAGE, REVIEWER, 'other', asButtonFor(proposal)).send(url)).toBe(200);
  expect(await votesOn(proposal)).toEqual([]);
  await business.reviewer.reject(proposal, 'Done with it.');
});

test.each([
  ['a rule that does not allow it', () => refund(business.bot, order(), 13), 'The rules do not let'],
  ['hidden characters', () => refundBecause('a\u202eb'), 'hidden characters'],
])('a proposal with %s gets only a link, and takes no vote from Slack', async (_, propose, why) => {
  const proposal = await propose();
  const message = await slack.message(FINANCE, proposal, 'Open in Countersign');
  expect([buttonsOf(message), wordsOf(message).includes(proposal.args.order_id)]).toEqual([[], false]);
  for (const action of ['approve', 'reject'])
    expect(await press(message, REVIEWER, action, asButtonFor(proposal))).toContain(why);
  expect(await business.lead.read(proposal)).toMatchObject({ status: 'pending', votes: [] });
});

test('a press that was refused does not count when it is replayed after it would', async () => {
  const proposal = await refund(business.bot, order(), 4500);
  const early = slack.pressOf(ANY_MESSAGE, ONCALL, 'approve', asButtonFor(proposal));
  expect(await early.answerFrom(business.system.url)).toContain('Nothing was recorded');
  await business.reconfigure(({ people }) => people.oncall.roles.push('finance'));
  expect(await early.send(business.system.url)).toBe(200);
  expect(await press(ANY_MESSAGE, REVIEWER, 'approve', asButtonFor(proposal))).toContain('waits for others');
  expect([(await votesOn(proposal)).length, slack.replies.get(early.id).length]).toEqual([1, 1]);
  await business.reviewer.reject(proposal, 'Done with it.');
});

test('the role that a rule escalates to gets buttons of its own, and every message follows the votes', async () => {
  const proposal = await refund(business.bot, order(), 15);
  const message = await slack.message(RELEASE, proposal, 'is escalated to you');
  expect(await press(message, 'U0MANAGER', 'approve')).toContain('waits for others');
  await slack.message(
    FINANCE,
    proposal,
    'manager has voted for it. It needs one person with the role finance.',
  );
  await business.reviewer.approve(proposal);
  await slack.message(RELEASE, proposal, 'Approved by manager and reviewer.');
});

test('a plan is one message, and votes on it run all its steps, also after an escalation', async () => {
  const steps = [100, 15].map((amount_cents) => ({
    action: 'refund_order',
    args: { order_id: order().id, amount_cents },
  }));
  const plan = await business.bot.post('/v1/plans?wait=60', { key: steps[0].args.order_id, steps });
  const message = await slack.message(FINANCE, plan);
  expect(message.text).toBe('Approval is needed for a plan of 2 steps (refund_order) by support-bot.');
  expect(wordsOf(message)).toMatch(/Step 1 of 2.*"amount_cents": 100.*Step 2 of 2.*"amount_cents": 15/s);
  await press(message, REVIEWER, 'approve');
  await press(message, 'U0MANAGER', 'approve');
  const ended = await business.bot.get(`/v1/plans/${plan.id}?wait=60`);
  expect(ended.status).toBe('executed');
  await slack.message(FINANCE, plan, 'has taken effect.');
  expect(ended.steps.flatMap(slack.callsAbout)).toEqual([]);
});

test('revoking a person discards their votes from Slack, and bars them there until their generation is raised', async () => {
  const proposal = await refund(business.bot, order(), 4500);
  const vote = (user) => press(ANY_MESSAGE, user, 'approve', asButtonFor(proposal));
  await vote('U0LEAVER');
  expect((await business.system.local('token', 'revoke', 'leaver')).stdout).toMatch(/^Revoked slack_/);
  expect(await vote(REVIEWER)).toContain('waits for others');
  expect(await vote('U0LEAVER')).toContain('was revoked');
  await business.reconfigure(({ people }) => (people.leaver.slack.generation = 2));
  await vote('U0LEAVER');
  expect(await business.lead.outcome(proposal)).toMatchObject({ status: 'executed' });
});

test('the executor does not count a vote from Slack if the rule no longer allows it', async () => {
  const proposal = await refund(business.bot, order(), 4500);
  await press(ANY_MESSAGE, REVIEWER, 'approve', asButtonFor(proposal));
  await business.system.whileExecutorsAreDown(async () => {
    expect(await business.lead.vote(proposal)).toMatchObject({ status: 'approved' });
    await business.reconfigure(({ policy }) => delete policy[1].slack);
  });
  expect(await business.lead.outcome(proposal)).toMatchObject({
    status: 'denied',
    code: 'approval_withdrawn',
  });
});

test('a message is updated on an expiry, which is then announced', async () => {
  const proposal = await refund(business.bot, order(), 14);
  await slack.message(RELEASE, proposal);
  await business.reconfigure(({ policy }) => (policy.find(({ name }) => name === 'brief').expires = '1ms'));
  expect(buttonsOf(await slack.message(RELEASE, proposal, 'has expired.'))).toEqual([]);
  await expect
    .poll(() => slack.callsAbout(proposal).map(({ body }) => body.text))
    .toContain('Time ran out before refund_order by support-bot was decided. Nothing was done.');
});

test("a message outlasts Slack's refusals, falls back to a link, and is updated after an edit and a restart", async () => {
  await business.reconfigure(({ notifications }) => delete notifications.quiet);
  slack.failOnce('chat.postMessage', 'stubborn', {
    status: 429,
    headers: { 'retry-after': '2' },
    body: { ok: false, error: 'ratelimited' },
  });
  slack.failOnce('chat.postMessage', 'stubborn', { body: { ok: false, error: 'msg_blocks_too_long' } });
  const proposal = await refundBecause('stubborn');
  expect(buttonsOf(await slack.message(FINANCE, proposal, 'Decide it in the inbox.'))).toEqual([]);
  const [limited, next] = slack.callsAbout(proposal);
  expect(next.atMs - limited.atMs).toBeGreaterThanOrEqual(2000);

  slack.failOnce('chat.update', proposal.id, { body: '<html>Not Slack</html>' });
  const edit = await business.lead.post(`/v1/proposals/${proposal.id}/revise?wait=60`, {
    args: { ...proposal.args, amount_cents: 50 },
  });
  await expect.poll(() => slack.callsAbout(proposal).at(-1).method).toBe('chat.update');
  await business.system.restart();
  expect(wordsOf(await slack.message(FINANCE, proposal, 'was replaced.'))).toContain(
    `/inbox/proposals/${edit.id}|`,
  );
  expect(wordsOf(await slack.message(FINANCE, edit))).toContain('Edited or asked for by');
});

test('the log verifies, and neither it nor the output holds a secret', async () => {
  const proposal = await refund(business.bot, order(), 100);
  await press(ANY_MESSAGE, REVIEWER, 'approve', asButtonFor(proposal));
  await business.lead.outcome(proposal);
  expect(await business.system.verify()).toMatchObject({ faults: [] });
  const written = JSON.stringify([await eventsIn(business.system), business.system.logs()]);
  for (const secret of [BOT_TOKEN, SIGNING_SECRET, '/replies/']) expect(written).not.toContain(secret);
});
