import { expect, test } from 'vitest';
import { STATUSES } from '../operation/proposal.ts';
import { answererFor, joiningOf } from './meaning.ts';

const ID = `${'a'.repeat(24)}-1`;
const [MINUTE, HOUR] = [60_000, 3_600_000];
const OPEN = ['proposed', 'pending', 'approved', 'executing', 'unknown'];

const joining = (status, repeat, tookMs = 0) =>
  joiningOf(
    { id: ID, status, facts: {}, proposedAtMs: -tookMs, updatedAtMs: 0 },
    { shares: 'content', nowMs: 0, ...repeat },
  );
const OF_WRITES = STATUSES.filter((status) => status !== 'running' && status !== 'partial');
const joined = (repeat, tookMs?) =>
  OF_WRITES.filter((status) => joining(status, repeat, tookMs) !== 'is_new');

test('an open write is always joined, and an executed or rejected one within the window', () => {
  expect(joined({ windowMs: 10, nowMs: 9 })).toEqual([...OPEN, 'executed', 'rejected']);
  expect(joined({ windowMs: 10, nowMs: 10 })).toEqual(OPEN);
});

test('by default a write that had to wait is remembered for a day, since its caller may not have heard of it', () => {
  const isJoined = (nowMs, tookMs) => joining('executed', { nowMs }, tookMs) !== 'is_new';
  expect([9 * MINUTE, 11 * MINUTE].map((nowMs) => isJoined(nowMs, 100))).toEqual([true, false]);
  expect([23 * HOUR, 25 * HOUR].map((nowMs) => isJoined(nowMs, 5 * MINUTE))).toEqual([true, false]);
});

test('a run remembers for good', () => {
  expect(joined({ run: 'r', windowMs: 1, nowMs: 1000 * HOUR })).toEqual([...OPEN, 'executed', 'rejected']);
});

test('the very same call gets its earlier answer, whatever that was', () => {
  expect(new Set(STATUSES.map((status) => joining(status, { shares: 'call', nowMs: 1000 * HOUR })))).toEqual(
    new Set(['joins']),
  );
});

test('asking again by name gives a second write only after the named one has been executed', () => {
  expect(joined({ again: ID })).toEqual([...OPEN, 'rejected']);
  expect(joining('executed', { again: `${'b'.repeat(24)}-1` })).toBe('joins_unless_written_since');
  expect(joining('executed', { again: ID, shares: 'key', nowMs: 1000 * HOUR })).toBe('joins');
});

test('a repeat is told of a revision that was made after its proposal had ended', () => {
  const made = (id, revises, more = {}) => ({ id, facts: { revises }, ...more });
  const answerer = (...operation) => answererFor(operation, operation[0]).id;
  const superseded = made('a', null, { supersededBy: 'b' });
  expect(answerer(made('a', null))).toBe('a');
  expect(answerer(superseded, made('b', 'a'))).toBe('a');
  expect(answerer(made('a', null), made('b', 'a'))).toBe('b');
  expect(answerer(superseded, made('b', 'a'), made('c', 'b'), made('d', 'c'))).toBe('d');
});

test.for(['executed', 'partial'])('a plan that is %s is run again only on purpose', (status) => {
  const plan = { id: ID, status, facts: { plan: {} }, proposedAtMs: 0, updatedAtMs: 0 };
  expect(joiningOf(plan, { shares: 'content', nowMs: 0 })).toBe('joins');
  expect(joiningOf(plan, { shares: 'content', nowMs: 0, again: ID })).toBe('is_new');
});
