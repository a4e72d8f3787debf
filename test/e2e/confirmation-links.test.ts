import { Countersign } from '@countersign/client';
import { expect, test } from 'vitest';
import { useCustomers } from '../notifications/customers.ts';
import { verified, webhook } from '../notifications/receiver.ts';

const { business, receiver, newTask, askForLink, sentLink } = useCustomers(({ notifications }) => {
  notifications.customers = webhook('customers', { requesters: true, include_private: true });
  notifications.staff = webhook('staff', { roles: ['finance'], requesters: true, include_private: true });
});
const { order, refund, setNote } = business;

const secretOf = (link) => new URL(link).hash.slice(1);

/** Sends what the page's script would. */
async function send(link, path, body) {
  const response = await fetch(`${link.split('#')[0]}/${path}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ secret: secretOf(link), ...body }),
  });
  return { ...JSON.parse((await response.text()) || '{}'), http: response.status };
}
const answer = async (link, answer) => (await send(link, 'answer', { answer })).http;
const stateOf = (link) => send(link, 'state', { hasQuestion: false });

test("a link casts the customer's ordinary vote, which the executor and the audit accept", async () => {
  const [{ agent, customer }, paid] = [await newTask(), order()];
  const proposal = await refund(agent, paid, 100);
  const { url, expiresAt } = await askForLink(customer, proposal);
  expect(expiresAt).toBe(proposal.expiresAt);
  expect(await askForLink(customer, proposal)).toMatchObject({ url });

  expect(await answer(url, 'confirm')).toBe(204);
  expect(await business.reviewer.approve(proposal)).toMatchObject({
    status: 'executed',
    votes: [{ by: `requester of ${agent.minted.id}` }, { by: 'reviewer' }],
  });
  expect(paid.effects()).toHaveLength(1);
  expect(await business.system.verify()).toMatchObject({ faults: [] });
});

test("the client gets a link over HTTP, even beside an intake, and only with the requester's token", async () => {
  const { agent, customer } = await newTask();
  const proposal = await setNote(agent, order(), 'x');
  const intake = { submit: expect.unreachable, send: expect.unreachable };
  const client = new Countersign({ url: business.system.url, token: agent.token, intake });
  await expect(client.confirmationLink(proposal)).rejects.toMatchObject({ code: 'forbidden' });
  const { url } = await client.withToken(customer.token).confirmationLink(proposal.id);
  expect(await answer(url, 'confirm')).toBe(204);
});

test('opening a link neither spends it nor records anything, and shows only what the customer may see', async () => {
  const { agent } = await newTask({ context: { tier: 'hidden-tier' } });
  const source = { reference: 'hidden-ticket' };
  const proposal = await refund(agent, order({ total_cents: 987_654 }), 100, { source });
  const link = await sentLink(proposal);
  const before = await business.reviewer.events(proposal);
  for (const method of ['GET', 'HEAD']) {
    const response = await fetch(link, { method });
    expect([response.status, response.headers.get('referrer-policy')]).toEqual([200, 'no-referrer']);
    expect(await response.text()).not.toContain('cents');
  }
  const state = await stateOf(link);
  expect(state.question).toContain('Pay 100 cents back');
  expect(JSON.stringify(state)).not.toMatch(/hidden-t|987654|desk-bot|finance|production|\/refunds/);
  expect(await business.reviewer.events(proposal)).toEqual(before);
  expect(await answer(link, 'confirm')).toBe(204);
});

test("one answer ends all of a proposal's links, which then show no details", async () => {
  const { agent, customer } = await newTask();
  const proposal = await refund(agent, order(), 100);
  const links = [(await askForLink(customer, proposal)).url, await sentLink(proposal)];
  await answer(links[0], 'confirm');
  for (const link of links) {
    expect([await answer(link, 'decline'), await answer(link, 'confirm')]).toEqual([409, 409]);
    expect(await stateOf(link)).not.toHaveProperty('question');
  }
  expect(await askForLink(customer, proposal)).toMatchObject({ http: 409, code: 'not_pending' });
  expect(await business.reviewer.read(proposal)).toMatchObject({ status: 'pending', votes: [{}] });
});

test('of a Confirm and a Decline that race, exactly one is recorded', async () => {
  const { agent, customer } = await newTask();
  for (const answers of [
    ['confirm', 'decline'],
    ['decline', 'confirm'],
  ]) {
    const proposal = await refund(agent, order(), 100);
    const { url } = await askForLink(customer, proposal);
    expect((await Promise.all(answers.map((one) => answer(url, one)))).sort()).toEqual([204, 409]);
    const events = await business.reviewer.events(proposal);
    expect(events.filter(({ type }) => ['VoteCast', 'ProposalRejected'].includes(type))).toHaveLength(1);
  }
});

test("only the customer's own token is given a link", async () => {
  const [{ agent }, other] = [await newTask(), await newTask()];
  const [desk] = await business.system.as('desk-bot');
  const subAgent = await agent.handOff({});
  const proposal = await setNote(subAgent, order(), 'x');
  for (const client of [subAgent, agent, desk, business.bot, business.reviewer, business.oncall])
    expect(await askForLink(client, proposal)).toMatchObject({ http: 403, code: 'forbidden' });
  expect(await askForLink(other.customer, proposal)).toMatchObject({ http: 404 });
  expect(await answer(await sentLink(proposal), 'decline')).toBe(204);
  expect(await agent.read(proposal)).toMatchObject({ status: 'rejected', message: 'The customer declined.' });
});

test('a handoff that the model made itself leads to no link', async () => {
  const [owned] = await business.system.as('second-bot');
  const proposal = await setNote(await owned.handOff({}), order(), 'x');
  expect(await sentLink(proposal)).toBe(`${business.system.url}/inbox/proposals/${proposal.id}`);
});

test('a link opens no other proposal and no route of the API, and no part of it can be changed', async () => {
  const { agent } = await newTask();
  const [proposal, other] = [await setNote(agent, order(), 'x'), await setNote(agent, order(), 'y')];
  const [link, otherLink] = [await sentLink(proposal), await sentLink(other)];
  const [parts, otherParts] = [link, otherLink].map((one) => secretOf(one).split('.'));
  const secrets = [
    parts.with(0, 'token_000000000000'),
    parts.with(1, otherParts[1]),
    parts.with(2, otherParts[2]),
    parts.slice(0, 2),
    [],
  ].map((changed) => changed.join('.'));
  const changed = [
    link.replace(proposal.id, other.id),
    link.replace(proposal.id, `${'0'.repeat(24)}-1`),
    ...secrets.map((secret) => link.replace(secretOf(link), secret)),
  ];
  for (const wrong of changed) {
    expect(await answer(wrong, 'confirm')).toBe(401);
    expect(await stateOf(wrong)).toMatchObject({ title: 'This link does not work' });
  }
  expect(await send(link, 'answer', { answer: 'maybe' })).toMatchObject({ http: 400 });
  const asToken = business.system.withToken(secretOf(link));
  expect([(await asToken.read(proposal)).http, (await asToken.vote(proposal)).http]).toEqual([401, 401]);
  expect(await business.reviewer.read(proposal)).toMatchObject({ status: 'pending', votes: [] });
});

test("revoking the requester's token ends the link that it got, and revoking the handoff ends every link", async () => {
  const { agent, customer } = await newTask();
  const proposal = await setNote(agent, order(), 'x');
  const [asked, sent] = [(await askForLink(customer, proposal)).url, await sentLink(proposal)];
  await business.system.revoke(customer.token);
  expect([await answer(asked, 'confirm'), (await stateOf(sent)).phase]).toEqual([409, 'open']);
  await business.system.revoke(agent.minted.id);
  expect([await answer(sent, 'confirm'), await answer(sent, 'decline')]).toEqual([409, 409]);
  expect(await stateOf(sent)).toMatchObject({ title: 'This link no longer works', phase: 'ended' });
});

test('a secret reaches only the channel that asked for links: no other channel, agent, reviewer, log or export', async () => {
  const { system, reviewer } = business;
  const { agent, customer } = await newTask();
  const proposal = await refund(agent, order(), 100);
  const { data } = verified(await receiver.next('links', proposal));
  expect(data).toMatchObject({ text: 'Please confirm or decline your request.', handoffId: agent.minted.id });
  const others = [await receiver.next('customers', proposal), await receiver.next('staff', proposal)];
  expect(others.map((request) => verified(request).data.url)).toEqual([
    `${system.url}/inbox/confirm/${proposal.id}`,
    `${system.url}/inbox/proposals/${proposal.id}`,
  ]);
  const links = [data.url, (await askForLink(customer, proposal)).url];
  await answer(links[0], 'confirm');
  await reviewer.approve(proposal);

  const { stdout: exported } = await system.local('audit', 'export');
  expect(exported).toContain(proposal.id);
  const seen = [
    others,
    proposal,
    await agent.read(proposal),
    await reviewer.read(proposal),
    system.logs(),
    exported,
  ];
  for (const link of links) expect(JSON.stringify(seen)).not.toContain(link.split('.').at(-1));
});
