import { expect, test } from 'vitest';
import { STOPS } from '../containment/stops.ts';
import { unmetBy } from './authorisation.ts';
import {
  endStanding,
  entriesFor,
  listStanding,
  MAX_STANDING_PER_KEY,
  offersTo,
} from './standing-commands.ts';
import { lapseOf } from './standing-cover.ts';
import { STANDING, STANDING_USES } from './standing-streams.ts';
import { describeCoverage, describeDuration, durationOf } from './standing-words.ts';
import { hashTerms, standingApprovalOf } from './standing.ts';
import { person, rule } from './votes.fixture.ts';

const OFFER = { maxMs: 1000, ruleHash: 'as-given' };
const offering = (more?) => rule({ standing: OFFER, ...more });
const agent = { owner: 'olga', onBehalfOf: null };

const call = ({ facts = {}, review = {}, ...more } = {}) => ({
  id: 'write-1',
  requirements: [],
  votes: [],
  facts: { agent: 'bot', action: 'refund', originHash: 'task', tokenIds: [], undoes: null, ...facts },
  details: {
    nonce: 'nonce',
    scope: [['order/*']],
    review: { agent, editors: [], targets: ['order/1'], action: { definitionHash: 'shown' }, ...review },
  },
  ...more,
});

const vote = (name, { forMs = 1000, uses, roles, ...terms } = {}) => ({
  voter: person(name, roles),
  timeMs: 0,
  standing: { forMs, uses, termsHash: hashTerms('nonce', terms) },
  standingTerms: terms,
});

function stateOf({ votes = [vote('ann')], requirements = [offering()], ...since } = {}) {
  const approval = { by: { kind: 'people', names: votes.map(({ voter }) => voter.name) }, stopsRevision: -1 };
  const standing = standingApprovalOf(call({ id: 'origin-1', votes, requirements, approval }));
  const log = { entry: { untilMs: 5000 }, uses: STANDING_USES.initial, stops: STOPS.kind.initial };
  return { ...standing, ...log, givers: standing.votes.map(({ voter }) => voter), nowMs: 10, ...since };
}

const covers = (standing, write = call(), asked = standing.origin.requirements, meetsConditions = true) =>
  unmetBy({ by: 'standing', standing, meetsConditions }, asked, write).length === 0;

test.for([
  ['another agent or context', { facts: { originHash: 'other' } }],
  ['another action', { facts: { action: 'delete' } }],
  ['another target', { review: { targets: ['order/2'] } }],
  ['a second target', { review: { targets: ['order/1', 'order/2'] } }],
  ['a target in another case', { review: { targets: ['Order/1'] } }],
  ['an action that has changed', { review: { action: { definitionHash: 'edited' } } }],
  ['a connection that has changed', { review: { boundSettings: { shop: 'moved' } } }],
  ['an edit', { review: { editors: ['ed'] } }],
  ['an undo', { facts: { undoes: 'earlier-1' } }],
  ['a write in which its giver is involved', { review: { agent: { ...agent, owner: 'ann' } } }],
  ['a write that passes a budget', { review: { overBudget: [rule({ limit: { max: 1, window: '1h' } })] } }],
])('it covers the same again, and not %s', ([, change]) => {
  expect([covers(stateOf()), covers(stateOf(), call(change))]).toEqual([true, false]);
});

test('it meets only its own rule, as that rule was, and only while its conditions hold', () => {
  const edited = offering({ standing: { ...OFFER, ruleHash: 'edited' } });
  for (const asked of [
    [offering(), rule({ rule: 'large' })],
    [offering({ rule: 'other' })],
    [edited],
    [rule()],
  ])
    expect(covers(stateOf(), call(), asked)).toBe(false);
  expect(covers(stateOf(), call(), [offering()], false)).toBe(false);
});

test('neither a pattern nor a rule’s `same` reaches beyond the scope that the agent had', () => {
  const anyTarget = [offering({ standing: { ...OFFER, covers: 'the same' } })];
  for (const state of [
    stateOf({ votes: [vote('ann', { targets: ['**'] })] }),
    stateOf({ requirements: anyTarget }),
  ]) {
    const reaches = (target) => covers(state, call({ review: { targets: [target] } }));
    expect([reaches('order/2'), reaches('account/2')]).toEqual([true, false]);
  }
});

test.for([
  ['withdrawn', 'it was ended', { entry: { untilMs: 5000, endedAs: 'withdrawn' } }],
  ['expired', 'its time is up', { nowMs: 1000 }],
  ['expired', 'it is not listed', { entry: undefined }],
  ['erased', 'its terms were altered', { votes: [{ ...vote('ann'), standingTerms: { targets: ['**'] } }] }],
  ['authority_lost', 'its giver was revoked', { givers: [] }],
  ['authority_lost', 'its giver lost the role', { givers: [person('ann', [])] }],
  ['authority_lost', 'it is longer than the rule allows', { votes: [vote('ann', { forMs: 1001 })] }],
  [
    'authority_lost',
    'it has no limit, and the rule has',
    { requirements: [offering({ standing: { ...OFFER, maxUses: 5 } })] },
  ],
  [
    'authority_lost',
    'one of two voters gave none',
    { requirements: [offering({ quorum: 2 })], votes: [vote('ann'), { voter: person('bo') }] },
  ],
  [
    'authority_lost',
    'its giver was asked only by escalation',
    {
      requirements: [offering({ escalate: { role: 'boss', afterMs: 1 }, escalatedAtMs: 1 })],
      votes: [vote('ann', { roles: ['boss'] })],
    },
  ],
  [
    'authority_lost',
    'a rule that wants a passkey got a plain vote',
    { requirements: [offering({ proof: 'passkey' })] },
  ],
])('it is %s if %s', ([lapse, , since]) => {
  expect([lapseOf(stateOf(since)), covers(stateOf(since))]).toEqual([lapse, false]);
});

test('once it is used up, it still covers the writes that were counted', () => {
  const state = stateOf({
    votes: [vote('ann', { uses: 3 }), vote('bo', { uses: 1 })],
    uses: { count: 1, latest: ['write-1'] },
  });
  expect(lapseOf(state)).toBe('used_up');
  const writes = [call(), call({ id: 'started-1', execution: {} }), call({ id: 'write-2' })];
  expect(writes.map((write) => covers(state, write))).toEqual([true, true, false]);
});

test('none is offered on an undo, on an edit that must keep asking, or to someone whose vote would not count', () => {
  const count = (voter, more?) =>
    offersTo(voter, call({ requirements: [offering(), rule()], ...more })).length;
  const ann = person('ann');
  expect(count(ann)).toBe(1);
  expect([
    count(ann, { facts: { undoes: 'earlier-1' } }),
    count(ann, { review: { keptRequirements: [offering()] } }),
    count(person('olga')),
    count(person('bo', [])),
  ]).toEqual([0, 0, 0, 0]);
});

const after = (register, events, timeMs = 0) =>
  events.reduce((state, event) => STANDING.kind.evolve(state, { ...event, timeMs }), register);
const listed = (register, origin, nowMs = 0) =>
  after(register, listStanding(register, origin, { forMs: 10, nowMs }).value, nowMs);

test('the register keeps only what has not expired, and its snapshot keeps what was ended', () => {
  let register = STANDING.kind.initial;
  for (let nowMs = 0; nowMs < 1000; nowMs += 5)
    register = listed(register, call({ id: `${nowMs}`, facts: { originHash: `${nowMs}` } }), nowMs);
  expect(register.size).toBe(2);

  register = listed(STANDING.kind.initial, call());
  register = after(register, endStanding(register, call(), { cause: 'withdrawn', nowMs: 1 }));
  const restored = after(STANDING.kind.initial, [STANDING.kind.snapshots.take(register)]);
  expect(entriesFor(restored, call(), 2)).toEqual([]);
  expect(listStanding(restored, call(), { forMs: 99, nowMs: 2 }).reason.code).toBe('standing_ended');
});

test('one agent, context and action has only so many at a time', () => {
  const origins = Array.from({ length: MAX_STANDING_PER_KEY }, (_, index) => call({ id: `${index}` }));
  const full = origins.reduce((register, origin) => listed(register, origin), STANDING.kind.initial);
  const listing = (origin, nowMs) => listStanding(full, origin, { forMs: 10, nowMs });
  expect(listing(call(), 1).reason.code).toBe('too_many_standing');
  expect([listing(call(), 10).ok, listing(call({ facts: { originHash: 'other' } }), 1).ok]).toEqual([
    true,
    true,
  ]);
});

test('its words name every bound', () => {
  const words = (...terms) =>
    describeCoverage({ action: 'refund', targets: ['order/1'] }, [offering()], terms);
  expect(words({})).toBe('refund on order/1, with any arguments');
  expect(words({ targets: ['a/*', 'b/*'], when: 'small' }, { targets: ['a/1'], when: 'paid' })).toBe(
    'refund on any target that matches a/* or b/* and also matches a/1, only if small and also paid',
  );
  expect(words({ targets: ['order/*'] }, {})).toBe(
    'refund on order/1, if it matches order/*, with any arguments',
  );
  expect([describeDuration(5_400_000), describeDuration(3_600_000), durationOf(5_400_000)]).toEqual([
    '90 minutes',
    '1 hour',
    '90m',
  ]);
});
