import { limitStream, operationIdOfStream } from '@countersign/core';
import { newLog } from '@countersign/log/fixture';
import { expect, test, vi } from 'vitest';
import { hasRoomFor, reserve } from './reservations.ts';

const idOf = (at) => `${`${at}`.padStart(24, '0')}-1`;
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

/** Proposals are `approved` unless `statuses` says otherwise. `loadedCount` counts their loads since its last call. */
function withLimit(max) {
  const log = newLog();
  const [context, statuses] = [log.as('executor'), new Map()];
  const account = {
    limit: { name: 'daily', max, window: '24h' },
    streamId: '0'.repeat(24),
    inheritedIds: [],
  };
  const loaded = [];
  function load(stream) {
    const operationId = operationIdOfStream(stream.name);
    if (!operationId) return context.reader.load(stream);
    loaded.push(operationId);
    return [
      {
        id: `${operationId}-1`,
        status: statuses.get(Number(operationId)) ?? 'approved',
        updatedAtMs: Date.now(),
      },
    ];
  }
  const counting = { ...context, reader: { load } };
  return {
    statuses,
    append: vi.spyOn(log.store, 'append'),
    loadedCount: () => loaded.splice(0).length,
    ledger: () => context.reader.load(limitStream(account.streamId)),
    hasRoomFor: (amount) => hasRoomFor(counting, account, amount),
    reserveEach: (places) =>
      Promise.all(places.map((at) => reserve(counting, account, { proposalId: idOf(at), amount: 1 }))),
  };
}

test('reservations that come together share appends, and together never pass the limit', async () => {
  const { reserveEach, append } = withLimit(50);
  expect(await reserveEach(range(0, 60))).toEqual(range(0, 60).map((at) => at < 50));
  expect(append).toHaveBeenCalledTimes(2);
});

test('while a limit has room, a reservation loads a few holders however many are open, and the early check none', async () => {
  const { reserveEach, hasRoomFor, loadedCount } = withLimit(1000);
  await reserveEach(range(0, 60));
  loadedCount();
  expect([await hasRoomFor(1), loadedCount()]).toEqual([true, 0]);
  expect([await reserveEach([60]), loadedCount()]).toEqual([[true], 5]);
});

test('a full limit finds the room that any failed holder has left', async () => {
  const { reserveEach, hasRoomFor, statuses } = withLimit(20);
  await reserveEach(range(0, 20));
  statuses.set(19, 'failed');
  expect([await hasRoomFor(1), await hasRoomFor(2)]).toEqual([true, false]);
  expect(await reserveEach([20, 21])).toEqual([true, false]);
});

test('holders that have ended leave the ledger, even behind others that stay open', async () => {
  const { reserveEach, ledger, statuses } = withLimit(1000);
  await reserveEach(range(0, 20));
  for (const at of range(10, 20)) statuses.set(at, 'executed');
  await reserveEach(range(20, 23));
  await reserveEach(range(23, 26));
  const { spent, reserved } = await ledger();
  expect(reserved.map(({ proposalId }) => proposalId).sort()).toEqual(
    [...range(0, 10), ...range(20, 26)].map(idOf),
  );
  expect(spent.reduce((sum, { amount }) => sum + amount, 0)).toBe(10);
});

test('a proposal that holds a share, or has run, reserves no other', async () => {
  const { reserveEach, append, statuses } = withLimit(1);
  await reserveEach([0]);
  statuses.set(1, 'executed');
  expect(await reserveEach([0, 1])).toEqual([true, true]);
  expect(append).toHaveBeenCalledOnce();
});
