import { expect, test } from 'vitest';
import { takeTarget } from '../execution/holds.ts';
import { countHit } from './breakers.ts';
import { fitsLedger, settleLedger } from './limits.ts';

test('a target is taken only from a holder that has ended, or is unknown where both writes are conditional', () => {
  const take = (status, isHolderConditional, conditional) =>
    takeTarget([{ proposalId: 'a', status, conditional: isHolderConditional }], {
      proposalId: 'b',
      conditional,
    });
  const outcomes = [
    take('executed'),
    take('stale'),
    take('approved'),
    take('executing', true, true),
    take('unknown', true),
    take('unknown', false, true),
  ];
  expect(outcomes.map(({ outcome }) => outcome)).toEqual([
    'taken',
    'taken',
    'busy',
    'busy',
    'unresolved',
    'unresolved',
  ]);
  expect(take('unknown', true, true).events[0].data.holders.map(({ proposalId }) => proposalId)).toEqual([
    'a',
    'b',
  ]);
});

test('a ledger spends effects, frees certain failures, and keeps doubts beyond the window', () => {
  const holders = ['executed', 'failed', 'unknown'].map((status) => ({
    id: status,
    status,
    updatedAtMs: 1000,
  }));
  const ledger = { spent: [], reserved: holders.map(({ id }) => ({ proposalId: id, amount: 0.1 })) };
  const [now, later] = [2000, 62_000].map((nowMs) => settleLedger(ledger, holders, 60_000, nowMs));
  expect([
    fitsLedger(now, 0.1, 0.3),
    fitsLedger(now, 0.11, 0.3),
    fitsLedger(later, 0.2, 0.3),
    fitsLedger(later, 0.21, 0.3),
  ]).toEqual([true, false, true, false]);
});

test('a ledger does not grow with history', () => {
  let ledger = { spent: [], reserved: [] };
  for (let nowMs = 0; nowMs < 500_000; nowMs += 50) {
    const reserved = [{ proposalId: 'p', amount: 1 }];
    ledger = settleLedger(
      { ...ledger, reserved },
      [{ id: 'p', status: 'executed', updatedAtMs: nowMs }],
      60_000,
      nowMs,
    );
  }
  expect(ledger.spent.length).toBeLessThanOrEqual(61);
  expect(fitsLedger(ledger, 0, 1199)).toBe(false);
});

test('a breaker counts each attempt once, and only within its window', () => {
  const breaker = { name: 'b', threshold: 2, windowMs: 100, shadow: false };
  const earlier = [{ proposalId: 'a', attempt: 0, timeMs: 0 }];
  const count = (proposalId, timeMs, more?) =>
    countHit({ recorded: earlier }, { proposalId, attempt: 0, timeMs }, { ...breaker, ...more })?.type;
  expect([count('a', 1), count('b', 99), count('b', 100), count('b', 1, { shadow: true })]).toEqual([
    undefined,
    'BreakerTripped',
    'BreakerCounted',
    'BreakerWouldTrip',
  ]);
});

test('writes that find their target busy take it in the order in which they came', () => {
  const statuses = { first: 'approved', a: 'approved', b: 'approved', c: 'approved', late: 'approved' };
  let holders = [{ proposalId: 'first', conditional: false }];
  const tries = (...ids) =>
    ids.map((proposalId) => {
      const known = holders.map((holder) => ({ ...holder, status: statuses[holder.proposalId] }));
      const { outcome, holder, events } = takeTarget(known, { proposalId, conditional: false });
      holders = events[0]?.data.holders ?? holders;
      return holder ?? outcome;
    });
  expect(tries('a', 'b', 'c', 'first')).toEqual(['first', 'a', 'b', 'taken']);
  statuses.first = 'executed';
  expect(tries('late', 'c', 'b', 'a')).toEqual(['c', 'b', 'a', 'taken']);
  Object.assign(statuses, { a: 'executed', b: 'cancelled' });
  expect(tries('late', 'c')).toEqual(['c', 'taken']);
});
