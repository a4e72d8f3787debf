import { describe, expect, test } from 'vitest';
import { advanceOverflow, holdAfterRestore, joinOverflow, OVERFLOWS, takeTarget } from './holds.ts';

const holder = (proposalId, status, conditional = false) => ({ proposalId, status, conditional });
const waiter = (proposalId, status = 'approved') => ({ ...holder(proposalId, status), waits: true });

/** The outcome, whom the taker waits for, and the new order if one is recorded. A waiter is marked `?`. */
function take(holders, proposalId, conditional = false) {
  const { outcome, holder: awaited, events } = takeTarget(holders, { proposalId, conditional });
  const order = events[0]?.data.holders.map((one) => one.proposalId + (one.waits ? '?' : '')).join(' ');
  return { outcome, awaited, order };
}

describe('a target', () => {
  test('is free until someone takes it, and again once its holder has ended', () => {
    for (const holders of [[], [holder('a', 'executed')], [holder('a', 'failed')]])
      expect(take(holders, 'b')).toEqual({ outcome: 'taken', order: 'b' });
  });

  test('is taken again by its holder with nothing recorded', () => {
    expect(take([holder('a', 'approved')], 'a')).toEqual({ outcome: 'taken' });
  });

  test('that is busy gives a newcomer the last place, once', () => {
    const holders = [waiter('b'), holder('a', 'executing')];
    expect(take(holders.slice(1), 'b')).toEqual({ outcome: 'busy', awaited: 'a', order: 'b? a' });
    expect(take(holders, 'b')).toEqual({ outcome: 'busy', awaited: 'a' });
    expect(take(holders, 'c')).toEqual({ outcome: 'busy', awaited: 'b', order: 'b? c? a' });
  });

  test('goes to the first waiter that has not ended, whoever looks first', () => {
    const holders = [waiter('gone', 'cancelled'), waiter('b'), waiter('c'), holder('a', 'executed')];
    expect(take(holders, 'c')).toEqual({ outcome: 'busy', awaited: 'b' });
    expect(take(holders, 'b')).toEqual({ outcome: 'taken', order: 'c? b' });
  });

  test('has places for a hundred waiters', () => {
    const holders = [
      ...Array.from({ length: 100 }, (_, index) => waiter(`w${index}`)),
      holder('a', 'executing'),
    ];
    expect(take(holders.slice(1), 'b').outcome).toBe('busy');
    expect(take(holders, 'b')).toEqual({ outcome: 'full', awaited: 'w99' });
  });

  test.each([
    [false, false],
    [true, false],
    [false, true],
  ])('stays with an unknown write (conditional: %s) against the next (conditional: %s)', (first, next) => {
    expect(take([holder('a', 'unknown', first)], 'b', next)).toEqual({ outcome: 'unresolved', awaited: 'a' });
  });

  test('is shared with an unknown write if both are conditional, since only one of them can take effect', () => {
    expect(take([holder('a', 'unknown', true)], 'b', true)).toEqual({ outcome: 'taken', order: 'a b' });
  });

  test('is held after a restore by a write that may have run, beside whoever holds it', () => {
    const [{ data }] = holdAfterRestore([{ proposalId: 'a', conditional: true }], 'b');
    expect(data.holders).toEqual([
      { proposalId: 'a', conditional: true },
      { proposalId: 'b', conditional: false },
    ]);
    expect(holdAfterRestore(data.holders, 'b')).toEqual([]);
  });
});

describe("a target's overflow", () => {
  test('lists a write once', () => {
    expect(joinOverflow(['a'], 'b').reduce(OVERFLOWS.evolve, ['a'])).toEqual(['a', 'b']);
    expect(joinOverflow(['a'], 'a')).toEqual([]);
  });

  test.each([
    [0, ['a', 'b', 'c']],
    [1, ['b', 'c']],
    [2, []],
  ])('with %i of two served, keeps a newcomer only behind those that remain', (servedCount, queued) => {
    expect(advanceOverflow(['a', 'b'], servedCount, 'c').reduce(OVERFLOWS.evolve, ['a', 'b'])).toEqual(
      queued,
    );
  });
});
