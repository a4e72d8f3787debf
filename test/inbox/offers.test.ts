import { expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { signIn } from './session.ts';

const business = useBusiness({
  inProcess: true,
  edit({ actions, agents }) {
    // Only the target's answer gives what this undo needs.
    const args = { order_id: '{{ args.order_id }}', note: '{{ result.note }}' };
    actions.answered_note = { ...actions.set_note, undo: { action: 'set_note', args } };
    agents['support-bot'].actions.push('answered_note');
  },
});
const { order, refund, setNote } = business;

async function pageFor(name, path) {
  const { cookieName, token } = await signIn(business.system, name);
  const response = await fetch(business.system.url + path, { headers: { cookie: `${cookieName}=${token}` } });
  expect(response.status).toBe(200);
  return response.text();
}

const approved = async (proposal) => business.reviewer.approve(await proposal);

async function confirmed(action) {
  const lost = order({ note: 'old' });
  lost.onWrite((proceed) => void proceed());
  const unknown = await approved(business.bot.propose(action, { order_id: lost.id, note: 'new' }));
  return business.oncall.resolve(unknown, 'done');
}

async function erased() {
  const done = await approved(setNote(business.bot, order(), 'x'));
  await business.system.local('audit', 'erase', '--target', done.target);
  return done;
}

test.each([
  ['a reversible write', () => approved(setNote(business.bot, order(), 'x')), undefined],
  ['a confirmed write whose undo the record gives', () => confirmed('set_note'), undefined],
  ['a confirmed write whose undo needs the lost answer', () => confirmed('answered_note'), 'not_undoable'],
  ['an irreversible write', () => approved(refund(business.bot, order(), 100)), 'not_undoable'],
  ['a write that has not run', () => setNote(business.bot, order(), 'x'), 'not_undoable'],
  ['an erased write', erased, 'erased'],
])('the inbox offers to undo %s only if the API would take that', async (_, make, code) => {
  const { id } = await make();
  const isOffered = (await pageFor('oncall', `/inbox/proposals/${id}`)).includes('Undo…');
  const reply = await business.oncall.post(`/v1/proposals/${id}/undo?wait=60`, { reason: 'A mistake.' });
  expect([isOffered, reply.http === 201, reply.code]).toEqual([!code, !code, code]);
});

test('the queue asks again a person whose vote was revoked', async () => {
  const { bot, reviewer, lead, system } = business;
  const [stolen, proposal] = [await system.withNewToken('reviewer'), await refund(bot, order(), 4500)];
  const isAsked = async () => (await pageFor('reviewer', '/inbox')).includes(proposal.id);
  await stolen.vote(proposal);
  expect(await isAsked()).toBe(false);

  await system.revoke(stolen.token);
  expect(await isAsked()).toBe(true);
  expect(await pageFor('reviewer', `/inbox/proposals/${proposal.id}`)).toContain('id="approve-form"');
  await reviewer.vote(proposal);
  expect(await isAsked()).toBe(false);
  expect(await lead.approve(proposal)).toMatchObject({ status: 'executed' });
});
