import { beforeEach, expect, test } from 'vitest';
import { signIn } from '../inbox/session.ts';
import { useNotifiedBusiness, verified, webhook } from './receiver.ts';

const REMIND_MS = 400;
const REMINDING = { remind: `${REMIND_MS}ms`, expires: '40s' };
const ALL = ['approval.requested', 'approval.reminder', 'approval.escalated', 'approval.expired'];
const asking = (name, amount, more) => ({
  name,
  when: `action.name == 'refund_order' && args.amount_cents == ${amount}`,
  then: 'ask',
  role: 'release',
  ...more,
});

const { business, receiver } = useNotifiedBusiness({
  inProcess: true,
  instances: 2,
  edit(document) {
    document.people.manager = { roles: ['manager'] };
    Object.assign(document.policy[1], REMINDING);
    document.policy[1].when += ' && args.amount_cents >= 100';
    document.policy.push(
      asking('also-release', 101, REMINDING),
      asking('rising', 1, { escalate: { after: '1s', role: 'manager' } }),
      asking('later', 2, { escalate: { after: '10m', role: 'manager' } }),
      asking('brief', 3, { escalate: { after: '1ms', role: 'manager' } }),
      asking('customer', 4, { role: undefined, by: 'requester' }),
    );
    document.notifications = {
      finance: webhook('finance', { roles: ['finance'] }),
      release: webhook('release', { roles: ['release'], events: ALL }),
      managers: webhook('managers', { roles: ['manager'], events: ALL }),
      usual: webhook('usual', { roles: ['release'] }),
      customers: webhook('customers', { requesters: true, confirmation_links: true, events: ALL }),
    };
  },
});
beforeEach(business.reset);
const { order, refund } = business;
const typesTold = (channel, proposal) => receiver.about(channel, proposal).map((one) => verified(one).type);
async function queueOf(name) {
  const { cookieName, token } = await signIn(business.system, name);
  return (
    await fetch(`${business.system.url}/inbox`, { headers: { cookie: `${cookieName}=${token}` } })
  ).text();
}
/** Lets time run out for what a rule has asked, which a short `expires` might do before anyone was told. */
const cutShort = (rule, change?) =>
  business.reconfigure((document) => {
    document.policy.find(({ name }) => name === rule).expires = '2ms';
    change?.(document);
  });

test('reminders go once each to those whose votes are missing, and stop at the decision', async () => {
  const proposal = await refund(business.bot, order(), 101);
  expect(verified(await receiver.next('finance', proposal, 2))).toMatchObject({
    type: 'approval.reminder',
    data: { text: 'Reminder: approval is still needed for refund_order by support-bot.', rules: ['refunds'] },
  });
  await business.reviewer.vote(proposal);
  const moreOf = (channel, subject) =>
    receiver.next(channel, subject, receiver.about(channel, subject).length + 2);
  await moreOf('release', proposal);
  const toFinance = typesTold('finance', proposal).length;
  await moreOf('release', proposal);
  await business.lead.approve(proposal);
  const decidedAtMs = Date.now();
  const other = await refund(business.bot, order(), 101);
  await receiver.next('release', other, 3);
  await business.lead.reject(other, 'Done with it.');

  expect(typesTold('finance', proposal)).toHaveLength(toFinance);
  const times = receiver.about('release', proposal).map((one) => Date.parse(verified(one).timestamp));
  expect(new Set(times).size).toBe(times.length);
  expect(Math.max(...times)).toBeLessThan(decidedAtMs);
});

test('after an outage only the latest reminder is sent', async () => {
  const proposal = await refund(business.bot, order(), 100);
  await receiver.next('finance', proposal, 2);
  let [before, backAtMs] = [0, 0];
  await business.system.restart(async () => {
    before = receiver.about('finance', proposal).length;
    backAtMs = Date.now() + 3 * REMIND_MS;
    await expect.poll(() => Date.now()).toBeGreaterThan(backAtMs);
  });
  const next = await receiver.next('finance', proposal, before + 1);
  await business.lead.reject(proposal, 'Done with it.');
  expect(Date.parse(verified(next).timestamp)).toBeGreaterThan(backAtMs - REMIND_MS);
});

test('the other role is neither told, nor shown, nor counted before the escalation', async () => {
  const [manager] = await business.system.as('manager');
  const proposal = await refund(business.bot, order(), 2);
  await receiver.next('release', proposal);
  expect(await manager.vote(proposal)).toMatchObject({ http: 403, code: 'role_required' });
  expect(await queueOf('manager')).not.toContain(proposal.id);
  expect(typesTold('managers', proposal)).toEqual([]);
});

test('an escalation is recorded once across a restart, and then the other role is told, sees it and can approve', async () => {
  const [manager] = await business.system.as('manager');
  const proposal = await refund(business.bot, order(), 1);
  await business.system.restart();
  expect(verified(await receiver.next('managers', proposal))).toMatchObject({
    type: 'approval.escalated',
    data: { roles: ['manager'], rules: ['rising'], escalatedFrom: ['release'] },
  });
  expect(await queueOf('manager')).toContain(proposal.id);
  expect(await manager.approve(proposal)).toMatchObject({ status: 'executed', approvedBy: ['manager'] });
  const events = (await manager.events(proposal)).filter(({ type }) => type === 'ApprovalEscalated');
  expect(events).toMatchObject([
    { signer: 'approval', data: { escalations: [{ rule: 'rising', role: 'manager' }] } },
  ]);
  expect(typesTold('managers', proposal)).toEqual(['approval.escalated']);
  expect(await business.system.verify()).toMatchObject({ faults: [] });
});

test('an expiry is told to those who were asked, on the channels that list it', async () => {
  const proposal = await refund(business.bot, order(), 3);
  await Promise.all(['release', 'managers', 'usual'].map((channel) => receiver.next(channel, proposal)));
  await cutShort('brief');
  await Promise.all(['release', 'managers'].map((channel) => receiver.next(channel, proposal, 2)));
  expect(typesTold('release', proposal)).toEqual(['approval.requested', 'approval.expired']);
  expect(typesTold('managers', proposal)).toEqual(['approval.escalated', 'approval.expired']);

  await business.reconfigure(({ notifications }) => (notifications.usual.events = ALL));
  const later = await refund(business.bot, order(), 3);
  await receiver.next('usual', later);
  await cutShort('brief', ({ notifications }) => (notifications.usual.events = ALL));
  await receiver.next('usual', later, 2);
  expect(typesTold('usual', proposal)).toEqual(['approval.requested']);
});

test('a customer hears of an expiry with no link that could confirm, and nothing meant for staff', async () => {
  const [desk] = await business.system.as('desk-bot');
  const task = await desk.handOff({ onBehalfOf: 'customer-7' });
  const proposal = await refund(task, order(), 4);
  await receiver.next('customers', proposal);
  await cutShort('customer');
  const { type, data } = verified(await receiver.next('customers', proposal, 2));
  expect([type, data.handoffId]).toEqual(['approval.expired', task.minted.id]);
  expect(JSON.stringify(data)).not.toMatch(/#|desk-bot|"rules"/);
});
