import { expect, test } from 'vitest';
import { evolveStops, findBarringStop, STOPS, stopsBefore } from '../containment/stops.ts';
import { statusOfDamagedHolder } from '../execution/holds.ts';
import { acceptedRowsIn, judgeMissingRows } from './loss.ts';
import { streamNamed } from './registry.ts';
import { credentialsBehind, currentNameOf, needsSuccessor } from './set-aside.ts';
import { TRUST } from './trust.ts';

const OPERATION = `operation-${'a'.repeat(24)}`;
const trustAfter = (...records) =>
  records.reduce(
    (trust, data) => TRUST.kind.evolve(trust, { type: 'StreamSetAside', data }),
    TRUST.kind.initial,
  );

test('a safeguard goes on in its latest successor, and an operation in none', () => {
  const trust = trustAfter(
    { stream: 'stops', successor: 'stops.1' },
    { stream: 'stops.1', successor: 'stops.3' },
    { stream: OPERATION },
  );
  expect(['stops', 'tokens'].map((name) => currentNameOf(trust, name))).toEqual(['stops.3', 'tokens']);
  expect(() => currentNameOf(trust, OPERATION)).toThrow('has been set aside');
  expect(['stops.3', OPERATION, 'junk'].map(needsSuccessor)).toEqual([true, false, false]);
  expect([`${OPERATION}.1`, 'trust.1'].map(streamNamed)).toEqual([undefined, undefined]);
});

test.each([
  { stream: 'trust', successor: 'trust.1' },
  { stream: 'stops', successor: 'tokens.1' },
  { stream: 'stops.2', successor: 'stops.1' },
])('$successor cannot take the place of $stream', (record) => {
  expect(() => trustAfter(record)).toThrow('cannot');
});

test('a stop that was lifted in a successor bars an approval from late in the stream before it', () => {
  const data = { stopId: 'all', scope: {}, by: null, trigger: 'damage', evidence: [] };
  const stops = ['StopSet', 'StopLifted'].reduce(
    (before, type, revision) => evolveStops(before, { stream: 'stops.1', type, revision, data }),
    STOPS.kind.initial,
  );
  const write = { agent: 'bot', action: 'refund', connection: 'shop', handoffs: [], targets: [] };
  expect(findBarringStop(stops, write, 5000)).toMatchObject({ stopId: 'all' });
  expect(findBarringStop(stops, write, stops.revision)).toBeUndefined();
  expect(['stops', 'stops.1', 'stops.2'].map((name) => stopsBefore(stops, name))).toEqual([
    undefined,
    stops,
    STOPS.kind.initial,
  ]);
});

const setAside = (stream) => ({ type: 'StreamSetAside', data: { stream } });
const accept = (count) => ({ type: 'MissingRowsAccepted', data: { count } });

test.each([
  [5, 'nothing is accepted', [], 'known'],
  [6, 'nothing is accepted', [], 'unknown'],
  [4, 'nothing is accepted', [], 'rolled_back'],
  [9, 'all are accepted, as of unknown streams', [accept(9)], 'rolled_back'],
  [9, 'four are accepted', [accept(4)], 'known'],
  [5, 'those of one stream are accepted', [setAside('one'), accept(2)], 'known'],
  [9, 'a stream was set aside after four were accepted', [accept(4), setAside('one')], 'known'],
  [9, 'four were accepted in another store', [accept(4), { type: 'LogArrived', data: {} }], 'unknown'],
  [6, 'accepted rows were put back', [accept(9)], 'unknown'],
])('five seen events are gone, there are %i holes, and %s', (missingRows, _, trust, verdict) => {
  const lacking = new Map(Object.entries({ one: 2, other: 3 }));
  expect(judgeMissingRows({ missingRows, lacking }, acceptedRowsIn(trust))).toBe(verdict);
});

test.each([
  [{}, {}, 'unknown'],
  [{}, { isSetAside: true }, 'failed'],
  [{ waits: true }, {}, 'failed'],
  [{ waits: true }, { wasRestored: true }, 'unknown'],
])('a damaged holder %j, with %j, counts as %s', (holder, facts, status) => {
  expect(statusOfDamagedHolder(holder, facts)).toBe(status);
});

test('a proposal rests on its root token, and a vote on the token or session that cast it', () => {
  const events = [
    { type: 'ProposalMade', data: { tokenIds: ['handoff_1', 'token_1'] } },
    { type: 'VoteCast', data: { voter: { name: 'ann', tokenId: 'session_1' } } },
    { type: 'SignedIn', data: { name: 'bo', sessionId: 'session_2' } },
    { type: 'VoteCast', data: { voter: 'forged' } },
  ];
  expect(events.flatMap(credentialsBehind)).toEqual([
    { tokenId: 'token_1' },
    { tokenId: 'session_1', person: 'ann' },
    { tokenId: 'session_2', person: 'bo' },
  ]);
});
