import { STOPS } from '@countersign/core';
import { newLog } from '@countersign/log/fixture';
import { expect, test, vi } from 'vitest';
import { eraseReason, finishReasonErasure, reasonAt } from './reasons.ts';

const ORDER = { erased: 'all', cause: 'age' };
const ERASED = [{ id: 's1', outcome: 'reason_erased' }];

async function withStops(count) {
  const log = newLog();
  const events = Array.from({ length: count }, (_, at) => [
    { type: 'StopSet', data: { stopId: `s${at}`, scope: {}, by: 'ops' }, payload: { reason: 'Why.' } },
    { type: 'StopLifted', data: { stopId: `s${at}`, by: 'ops' } },
  ]);
  await log.as('approval').journal.record(STOPS, () => events.flat());
  const storedAt = async (revision) =>
    (await log.store.read(STOPS.name, revision, undefined, { limit: 1 }))[0];
  return { ...log, storedAt, eraser: log.as('projector') };
}

test('the reason of a stop that was lifted long ago is erased, once, without a read of the other stops', async () => {
  const { store, storedAt, eraser } = await withStops(210);
  const reason = reasonAt((await storedAt(3)).event, 's1');
  await eraser.reader.load(STOPS);
  const read = vi.spyOn(store, 'read');
  expect([await eraseReason(eraser, reason, ORDER), await eraseReason(eraser, reason, ORDER)]).toEqual([
    ERASED,
    [],
  ]);
  expect((await Promise.all(read.mock.results.map(({ value }) => value))).flat().length).toBeLessThan(10);
  expect([(await storedAt(0)).payload?.value, (await storedAt(2)).payload]).toEqual([
    { reason: 'Why.' },
    undefined,
  ]);
  expect((await store.readLast(STOPS.name)).event.data).toEqual({
    id: 's1',
    cause: 'age',
    reasonRevision: 2,
  });
});

test.each([
  ['is finished', {}, ERASED, false],
  ['removes nothing if it was forged', { timeMs: 1 }, [{ outcome: 'reason_untrusted' }], true],
])('an erasure that was only recorded %s', async (_, edit, outcomes, isHeld) => {
  const { append, storedAt, eraser } = await withStops(5);
  await append('projector', {
    stream: STOPS.name,
    type: 'ReasonErased',
    data: { id: 's1', cause: 'age' },
    edit,
  });
  expect(await finishReasonErasure(eraser, (await storedAt(10)).event, 's1')).toMatchObject(outcomes);
  expect((await storedAt(2)).payload !== undefined).toBe(isHeld);
});
