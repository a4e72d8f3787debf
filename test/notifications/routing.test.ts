import { beforeEach, expect, test } from 'vitest';
import { eventsIn, setStopInLog } from './log.ts';
import { newSecret, PATH_TOKEN, SECRET, slack, useNotifiedBusiness, verified, webhook } from './receiver.ts';

const OLD_SECRET = newSecret();
const { business, receiver } = useNotifiedBusiness({
  inProcess: true,
  env: { OLD_SECRET, BAD_SECRET: 'hunter2-is-no-key' },
  edit(document) {
    const { actions, agents, policy } = document;
    actions.wire = { ...actions.set_note, manual: true };
    actions.own_note = actions.set_note;
    agents['support-bot'].actions.push('wire');
    agents['second-bot'].actions.push('own_note');
    agents['desk-bot'].actions.push('own_note');
    policy.push({ name: 'own', when: "action.name == 'own_note'", then: 'ask', by: 'requester' });
    document.breakers = [{ trigger: 'authorization_error', threshold: 1 }];
    document.public_url = 'https://countersign.example.com';
    document.notifications = {
      finance: webhook('finance', { roles: ['finance'], secret: '${HOOK_SECRET} ${OLD_SECRET}' }),
      ops: webhook('ops', { roles: ['operator'] }),
      stops: webhook('stops', { roles: ['operator'], events: ['stop.set'], include_private: true }),
      lead: webhook('lead', { people: ['lead'] }),
      customers: webhook('customers', { requesters: true, include_private: true }),
      chat: slack('chat', { roles: ['finance'] }),
      'open-chat': slack('open-chat', { roles: ['approver'], include_private: true }),
      unset: slack('unset', { roles: ['finance'], url: '${UNSET_URL}' }),
      unsigned: webhook('unsigned', { roles: ['finance'], secret: '${BAD_SECRET}' }),
    };
  },
});
beforeEach(business.reset);
const { order, refund, setNote } = business;
const channelsTold = ({ id }) =>
  receiver.requests.flatMap(({ channel, body }) => (body.includes(id) ? [channel] : [])).sort();

test('the role that policy asks gets a signed webhook and a Slack message, with a link and nothing private', async () => {
  const paid = order({}, 'private-order');
  const proposal = await refund(business.bot, paid, 1234);
  const url = `https://countersign.example.com/inbox/proposals/${proposal.id}`;
  const [hook, chat] = [await receiver.next('finance', proposal), await receiver.next('chat', proposal)];

  expect(verified(hook)).toEqual({
    type: 'approval.requested',
    timestamp: expect.any(String),
    data: {
      ...{ text: 'Approval is needed for refund_order by support-bot.', url, proposalId: proposal.id },
      ...{ agent: 'support-bot', action: 'refund_order', effect: 'irreversible', environment: 'production' },
      ...{ rules: ['refunds'], expiresAt: proposal.expiresAt, roles: ['finance'], people: [] },
    },
  });
  expect(verified(hook, OLD_SECRET)).toEqual(verified(hook));
  expect(() => verified(hook, newSecret())).toThrow();
  expect(chat.body).toContain(`<${url}|Open in Countersign>`);
  expect(chat.body).not.toMatch(/private-order|cents/);
  expect(channelsTold(proposal)).toEqual(['chat', 'finance']);
});

test("a Slack channel that opts in shows an agent's text as plain text, within Slack's limits", async () => {
  const note = `<!channel> <https://example.com|click> *now*\u202e\n${'😀'.repeat(3000)}`;
  const proposal = await setNote(business.bot, order(), note);
  const { text, blocks, unfurl_links } = JSON.parse((await receiver.next('open-chat', proposal)).body);
  const texts = blocks.flatMap((block) => block.elements ?? [block.text]);

  const holding = texts.filter((part) => part.text.includes('<!channel>'));
  expect(holding.length).toBeGreaterThan(0);
  for (const part of holding) {
    expect(part.type).toBe('plain_text');
    expect(part.text).toMatch(/\[U\+202E\].*cut short/);
    expect(part.text.isWellFormed() && part.text.length <= 3000).toBe(true);
  }
  expect([text, unfurl_links]).toEqual(['Approval is needed for set_note by support-bot.', false]);
});

test('a requester is reached by name, or through a channel for all requesters', async () => {
  const [owned, desk] = await business.system.as('second-bot', 'desk-bot');
  const task = await desk.handOff({ onBehalfOf: 'customer-7' });
  const propose = (agent) => agent.propose('own_note', { order_id: order().id, note: 'mine' });
  const [forCustomer, forLead] = [await propose(task), await propose(owned)];

  expect(verified(await receiver.next('lead', forLead)).data).toMatchObject({ people: ['lead'], roles: [] });
  const { data } = verified(await receiver.next('customers', forCustomer));
  expect(data.private).toMatchObject({ requester: 'customer-7', args: { note: 'mine' } });
  expect(JSON.stringify(data)).not.toMatch(/desk-bot|"(rules|environment|targets)"/);
  expect(channelsTold(forCustomer)).toEqual(['customers']);
});

test('operators hear of an unknown outcome and of a manual action, but not of a doubt that clears up', async () => {
  const { bot, reviewer } = business;
  const [reconciled, lost] = [order(), order()];
  for (const paid of [reconciled, lost]) paid.onWrite((proceed) => void proceed());
  const found = await reviewer.approve(await refund(bot, reconciled, 100));
  const unknown = await reviewer.approve(await setNote(bot, lost, 'lost'));
  const manual = await reviewer.approve(await bot.propose('wire', { order_id: order().id, note: 'by hand' }));

  expect(verified(await receiver.next('ops', manual))).toMatchObject({ type: 'action.manual' });
  expect(verified(await receiver.next('ops', unknown))).toMatchObject({ type: 'outcome.unknown' });
  expect([...receiver.about('ops', found), ...receiver.about('stops', unknown)]).toEqual([]);
});

test("a stop's target and reason go only to a channel that opts in", async () => {
  const stop = await business.oncall.stop({ target: 'order/private-*' });
  const plain = await receiver.next('ops', stop);
  expect(verified(plain)).toMatchObject({
    type: 'stop.set',
    data: {
      text: 'oncall stopped writes for some targets.',
      url: 'https://countersign.example.com/inbox/stops',
    },
  });
  expect(plain.body).not.toMatch(/private-|looks wrong/);
  expect(verified(await receiver.next('stops', stop)).data.private).toEqual({
    target: 'order/private-*',
    reason: 'Something looks wrong.',
  });
});

test('a breaker that trips is announced, and a drill is not', async () => {
  const drill = await setStopInLog(business.system, { scope: { target: 'drill/1' }, trigger: 'drill' });
  const [drafter] = await business.system.as('drafting-bot');
  await refund(drafter, order(), 100);
  const findTripped = async () => (await business.oncall.stops()).find(({ scope }) => scope.agent);
  await expect.poll(findTripped).toBeDefined();

  expect(verified(await receiver.next('ops', await findTripped())).data).toMatchObject({
    by: null,
    trigger: 'authorization_error',
    agent: 'drafting-bot',
  });
  expect(channelsTold(drill)).toEqual([]);
});

test('a channel whose variables are wrong says so, and no address or secret is logged or recorded', async () => {
  const { id } = await refund(business.bot, order(), 100);
  const isDelivery = ({ type, data }) => type === 'DeliverySucceeded' && data.subject === id;
  await expect.poll(async () => (await eventsIn(business.system)).filter(isDelivery)).toHaveLength(2);
  const logs = business.system.logs();
  expect(logs).toMatch(/"channel":"unset".*UNSET_URL is not set/);
  expect(logs).toMatch(/"channel":"unsigned".*must be whsec_/);
  const recorded = JSON.stringify(await eventsIn(business.system));
  for (const secret of [PATH_TOKEN, SECRET, OLD_SECRET, 'hunter2', 'text of the endpoint'])
    expect(logs + recorded).not.toContain(secret);
});
