import { describe, expect, test } from 'vitest';
import { firstDecisionsOf, medianOf, percentageOf, periodEndingAt } from './figures.ts';

const HOUR_MS = 3_600_000;

test.each([
  ['day', 24],
  ['week', 7 * 24],
  ['month', 30 * 24],
])('a %s is the last %i hours, at any minute', (name, hours) => {
  const nowMs = Date.parse('2027-01-31T09:01:30Z');
  const { sinceMs, stepMs, steps } = periodEndingAt(name, nowMs);
  expect([nowMs - sinceMs, stepMs * steps]).toEqual([hours * HOUR_MS, hours * HOUR_MS]);
});

test('the median of an even number of values lies between the middle two', () => {
  expect([[], [7], [0, 3000], [1, 2, 90], [1, 2, 4, 90]].map(medianOf)).toEqual([undefined, 7, 1500, 2, 3]);
});

test('a percentage says none or all only when that is so', () => {
  expect([0, 1, 500, 999, 1000].map((part) => percentageOf(part, 1000))).toEqual([0, 1, 50, 99, 100]);
});

describe('a decision', () => {
  const proposal = (status, tokenIds = ['bot'], more = {}) => ({
    ...{ status, facts: { tokenIds }, votes: [], updatedAtMs: 9 },
    ...more,
  });
  const [allowed, approved] = [{ approval: { timeMs: 5 } }, { approval: { timeMs: 5 }, votes: [{}] }];
  const decidersOf = (...operation) => firstDecisionsOf(operation).map((decision) => decision?.by);

  test.each([
    ['executed', allowed, { by: 'policy', atMs: 5 }],
    ['executed', approved, { by: 'person', atMs: 5 }],
    ['denied', approved, { by: 'person', atMs: 5 }],
    ['denied', {}, { by: 'policy', atMs: 9 }],
    ['rejected', {}, { by: 'person', atMs: 9 }],
    ['pending', { votes: [{}] }, undefined],
    ['expired', { votes: [{}] }, undefined],
    ['cancelled', {}, undefined],
    ['executed', { ...allowed, facts: { step: {} } }, undefined],
    ['executed', { ...approved, facts: { step: {} } }, { by: 'person', atMs: 5 }],
  ])('is the first answer to a proposal that is %s with %j', (status, more, decision) => {
    expect(firstDecisionsOf([proposal(status, ['bot'], more)])).toEqual([decision]);
  });

  test("is made by each edit, also a person's second, and not by the agent's own revision", () => {
    const superseded = (...tokenIds) => proposal('superseded', tokenIds);
    expect(
      decidersOf(
        ...[superseded('bot'), superseded('bot'), superseded('bot', 'ann'), superseded('bot', 'ann')],
        ...[superseded('bot'), proposal('pending', ['handoff', 'bot'])],
      ),
    ).toEqual([undefined, 'person', 'person', undefined, undefined, undefined]);
  });

  test('is not made by editing a proposal that had expired', () => {
    expect(decidersOf(proposal('expired'), proposal('pending', ['bot', 'ann']))[0]).toBeUndefined();
  });
});
