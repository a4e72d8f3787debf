import { describe, expect, test } from 'vitest';
import {
  isRevoked,
  refuseUnlessApprover,
  refuseUnlessAsked,
  requesterOf,
  stillValid,
  unmetRequirements,
  voterFactsOf,
  votesStillNeeded,
  wouldHelp,
} from './quorum.ts';
import { offersTo, reasonForNoOffer } from './standing-commands.ts';
import { person, proposalAsking, rule } from './votes.fixture.ts';

const REQUESTER = rule({ role: null, byRequester: true });
const customer = (handoffId) => ({ ...person('kim', []), handoffId });

describe('who may approve', () => {
  test.each([
    ['someone with the role may', rule(), person('ann'), undefined],
    ['someone without the role may not', rule(), person('ann', ['release']), 'role_required'],
    ["the agent's owner may not", rule(), person('olga'), 'self_approval'],
    ['the person whom the agent acts for may not', rule(), person('kim'), 'self_approval'],
    ['nor may they under another spelling', rule(), person('KIM'), 'self_approval'],
    ['an editor may not', rule(), person('ed'), 'self_approval'],
    ['the requester may where a rule asks them', REQUESTER, person('kim', []), undefined],
    ['nobody else may there, not even the owner', REQUESTER, person('olga'), 'role_required'],
    [
      'the requester needs the role that it names',
      rule({ byRequester: true }),
      person('kim', []),
      'role_required',
    ],
    ['a customer may under their own handoff', REQUESTER, customer('task'), undefined],
    ['a customer may not under another', REQUESTER, customer('other'), 'role_required'],
    ['a customer may not where staff are asked', rule(), customer('task'), 'role_required'],
    [
      'a customer may not where a role is needed',
      rule({ byRequester: true }),
      customer('task'),
      'role_required',
    ],
  ])('%s', (_, requirement, voter, code) => {
    expect(refuseUnlessApprover(voter, proposalAsking(requirement))?.code).toBe(code);
  });

  test('nobody may once the details that show an interest are erased', () => {
    const erased = { ...proposalAsking(rule()), details: undefined };
    expect(refuseUnlessApprover(person('ann'), erased).message).toContain('erased');
  });
});

test('anyone whom a rule asks may reject or edit, whatever their interest', () => {
  const proposal = proposalAsking(rule({ quorum: 2 }));
  expect(refuseUnlessAsked(person('olga'), proposal)).toBeUndefined();
  expect(refuseUnlessAsked(person('ann', []), proposal).message).toContain('2 people with the role finance');
});

test('the requester is whom the agent acts for, or else its owner', () => {
  const requesterFor = (agent) => requesterOf({ details: { review: { agent } } });
  expect(requesterFor({ owner: 'olga', onBehalfOf: 'kim' })).toBe('kim');
  expect(requesterFor({ owner: 'olga', onBehalfOf: null })).toBe('olga');
  expect(requesterFor({ owner: null, onBehalfOf: null })).toBeNull();
});

describe('a quorum', () => {
  const [two, release] = [rule({ quorum: 2 }), rule({ role: 'release' })];
  const unmetAfter = (...voters) => unmetRequirements([two, release], voters, proposalAsking(two, release));

  test('counts a person once, however many tokens they vote with', () => {
    expect(unmetAfter(person('ann'), { ...person('ann'), tokenId: 'second' })).toEqual([two, release]);
  });

  test('does not count someone with an interest', () => {
    expect(unmetAfter(person('ann'), person('olga'))).toEqual([two, release]);
  });

  test('counts one vote towards every rule that its voter meets', () => {
    expect(unmetAfter(person('ann'), person('bob'))).toEqual([release]);
    expect(unmetAfter(person('ann'), person('bob', ['finance', 'release']))).toEqual([]);
  });
});

test('a vote falls with the token that cast it, and not with another of the same person', () => {
  const tokens = { revoked: new Set(['ann']) };
  expect(isRevoked(person('ann'), tokens)).toBe(true);
  expect(isRevoked({ ...person('ann'), tokenId: 'second' }, tokens)).toBe(false);
});

describe('the votes that are still needed', () => {
  const proposal = proposalAsking(rule(), rule({ quorum: 2 }), rule({ role: 'release' }), REQUESTER);
  const factsOf = (voters) => voters.map((voter) => voterFactsOf(voter, proposal));
  const neededAfter = (...voters) =>
    votesStillNeeded(proposal.requirements, factsOf(voters)).map(
      ({ requirement, countedVotes, missingVotes }) => [requirement.role, countedVotes, missingVotes],
    );
  const helps = (one, ...voters) =>
    wouldHelp(voterFactsOf(one, proposal), proposal.requirements, factsOf(voters));
  const [ann, bob, rita] = [person('ann'), person('bob'), person('rita', ['release'])];

  test('are counted for each kind of voter, by the strictest rule that asks them', () => {
    expect(neededAfter(ann)).toEqual([
      ['finance', 1, 1],
      ['release', 0, 1],
      [null, 0, 1],
    ]);
    expect(neededAfter(ann, bob, customer('task'))).toEqual([['release', 0, 1]]);
  });

  test('a vote helps only towards a rule that is unmet, and only once', () => {
    expect(helps(bob, ann)).toBe(true);
    expect(helps(ann, ann)).toBe(false);
    expect(helps(person('cy'), ann, bob)).toBe(false);
    expect(helps(rita, ann, bob)).toBe(true);
    expect(helps(person('olga'))).toBe(false);
    expect(helps(person('kim', []))).toBe(true);
    expect(helps(person('kim', []), customer('task'))).toBe(false);
  });

  test('when none is lacking and the proposal still waits, an earlier voter can release it', () => {
    const all = [ann, bob, rita, customer('task')];
    expect([helps(ann, ...all), helps(person('olga'), ...all)]).toEqual([true, false]);
  });
});

test('a vote counts with the roles that its voter holds now, unless they were removed or revoked', () => {
  const electorate = {
    tokens: { revoked: new Set(['bob']) },
    rolesOf: ({ name }) => ({ ann: ['release'], bob: ['finance'] })[name],
  };
  expect(stillValid([person('ann'), person('bob'), person('cy'), customer('task')], electorate)).toEqual([
    person('ann', ['release']),
    customer('task'),
  ]);
});

test.each([
  [[rule()], {}, /about this proposal\. You do not have the role finance\.$/],
  [[REQUESTER], {}, /You are not the requester\.$/],
  [[rule()], { facts: { plan: {} } }, /about this plan\./],
  [[rule({ limit: {} })], { facts: { step: {} } }, /this step of a plan\. It would pass a budget/],
  [[], { approval: { by: { kind: 'standing' } } }, /^Nobody was asked.*a standing approval covered it/],
  [[], { status: 'denied' }, /ended before any vote was needed/],
])('someone who is not asked is told why: %#', (asked, more, why) => {
  const proposal = { ...proposalAsking(...asked), ...more };
  expect(refuseUnlessAsked(person('ann', ['release']), proposal).message).toMatch(why);
});

test.each([
  [rule(), { facts: { plan: {} } }, 'a vote on a plan'],
  [rule(), { facts: { undoes: 'one' } }, 'a vote on an undo'],
  [rule({ limit: {} }), {}, 'a budget that is used up'],
  [
    rule({ role: 'lead', standing: {}, escalate: { role: 'finance' }, escalatedAtMs: 1 }),
    {},
    'only the role lead',
  ],
  [rule(), {}, 'no rule that asks you'],
])('someone who can give no standing approval is told why: %#', (asked, more, why) => {
  const proposal = { ...proposalAsking(asked), facts: { undoes: null }, ...more };
  expect(offersTo(person('ann'), proposal)).toEqual([]);
  expect(reasonForNoOffer(person('ann'), proposal)).toContain(why);
});
