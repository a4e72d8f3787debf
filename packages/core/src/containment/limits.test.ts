import { describe, expect, test } from 'vitest';
import { reserveShares, settleLedger } from './limits.ts';

const ledger = (spent = [], reserved = {}) => ({
  spent: spent.map((amount) => ({ sliceEndMs: 1000, amount })),
  reserved: Object.entries(reserved).map(([proposalId, amount]) => ({ proposalId, amount })),
});

describe('a share of a limit', () => {
  const ask = (amount, own, inherited = [], max = 100) =>
    reserveShares({ asks: [{ proposalId: 'p', amount }], limit: { name: 'daily', max }, own, inherited });

  test('is reserved up to the maximum, beside what is spent and reserved', () => {
    const own = ledger([30], { other: 20 });
    const payload = ledger([30], { other: 20, p: 50 });
    expect(ask(50, own)).toEqual({
      refusedIds: [],
      events: [{ type: 'LimitReserved', data: { limit: 'daily', proposalId: 'p' }, payload }],
    });
    expect(ask(51, own)).toEqual({ refusedIds: ['p'], events: [] });
  });

  test('counts inherited ledgers, and copies nothing from them', () => {
    const inherited = [ledger([40]), ledger([], { other: 40 })];
    expect(ask(20, ledger(), inherited).events[0].payload).toEqual(ledger([], { p: 20 }));
    expect(ask(21, ledger(), inherited).refusedIds).toEqual(['p']);
  });

  test('is not counted against the proposal that reserved it before', () => {
    expect(ask(100, ledger(), [ledger([], { p: 100 })]).refusedIds).toEqual([]);
  });

  test('fits although floating point overshoots', () => {
    expect(ask(0.2, ledger([0.1]), [], 0.3).refusedIds).toEqual([]);
  });

  test('counts those before it in its batch, and is reserved once however often it is asked for', () => {
    const asks = [
      ['a', 60],
      ['b', 50],
      ['a', 60],
      ['c', 40],
    ].map(([proposalId, amount]) => ({ proposalId, amount }));
    const { refusedIds, events } = reserveShares({
      asks,
      limit: { name: 'daily', max: 100 },
      own: ledger(),
      inherited: [],
    });
    expect(refusedIds).toEqual(['b']);
    expect(events.map(({ payload }) => payload)).toEqual([
      ledger([], { a: 60 }),
      ledger([], { a: 60, c: 40 }),
    ]);
  });
});

describe('a reservation', () => {
  const WINDOW_MS = 60_000;
  const settled = (status, nowMs = 1000) =>
    settleLedger(ledger([], { p: 5 }), [{ id: 'p', status, updatedAtMs: 1 }], WINDOW_MS, nowMs);

  test('is spent by an effect, until its window has passed', () => {
    expect(settled('executed', WINDOW_MS + 999)).toEqual(ledger([5]));
    expect(settled('executed', WINDOW_MS + 1000)).toEqual(ledger());
  });

  test('is given back by a certain failure', () => {
    expect(settled('failed')).toEqual(ledger());
  });

  test('is kept by an unknown outcome, for however long', () => {
    expect(settled('unknown', 100 * WINDOW_MS)).toEqual(ledger([], { p: 5 }));
  });
});
