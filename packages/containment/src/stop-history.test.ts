import { liftStop, placeStop, STOPS } from '@countersign/core';
import { expect, test, vi } from 'vitest';
import { newLog } from '@countersign/log/fixture';
import { loadStopLiftedAt, readStopHistory } from './stop-history.ts';

const order = (stopId, trigger = null) => ({
  stopId,
  scope: { target: `order/${stopId}` },
  by: 'ops',
  trigger,
  evidence: [],
  reason: `Because of ${stopId}.`,
});
/** As the first release recorded them, with no pointer from a lifting to its stop. */
const setAndLifted = (stopId, trigger?) => [
  ...placeStop(STOPS.kind.initial, order(stopId, trigger)),
  { type: 'StopLifted', data: { stopId, by: 'lead' } },
];
const many = (count, prefix, trigger?) =>
  Array.from({ length: count }, (_, at) => setAndLifted(`${prefix}${at}`, trigger)).flat();

async function readPages(reader, kind, limit) {
  const pages = [await readStopHistory(reader, { kind, limit })];
  while (pages.at(-1).next)
    pages.push(await readStopHistory(reader, { kind, limit, from: pages.at(-1).next.from }));
  return pages.map(({ items }) => items.map(({ stop }) => stop.stopId));
}

test('history has every lifted stop once, also those that the state has forgotten, with drills apart', async () => {
  const { journal, reader } = newLog().as('approval');
  await journal.record(STOPS, (stops) => ['long', 'active'].flatMap((id) => placeStop(stops, order(id))));
  await journal.record(STOPS, () => [...many(210, 's'), ...many(2, 'd', 'drill')]);
  await journal.change(STOPS, (stops) => liftStop(stops, 'long', 'lead'));

  const pages = await readPages(reader, 'stops', 100);
  expect(pages.map((ids) => ids.length)).toEqual([100, 100, 11]);
  expect(pages.flat()).toEqual(['long', ...Array.from({ length: 210 }, (_, at) => `s${209 - at}`)]);
  expect(await readPages(reader, 'drills', 2)).toEqual([['d1', 'd0']]);
  expect(await loadStopLiftedAt(reader, 3)).toMatchObject({
    scope: { target: 'order/s0' },
    reason: 'Because of s0.',
    lifted: { by: 'lead' },
  });
  expect([await loadStopLiftedAt(reader, 2), await loadStopLiftedAt(reader, 9999)]).toEqual([
    undefined,
    undefined,
  ]);
});

test('a page among many drills ends early, and the next one goes on', async () => {
  const { journal, reader } = newLog().as('approval');
  await journal.record(STOPS, () => [...many(1, 's'), ...many(1010, 'd', 'drill')]);
  expect(await readPages(reader, 'stops', 20)).toEqual([[], ['s0']]);
}, 30_000);

test.each([
  [
    'altered',
    (events) =>
      events.map(({ event }) => ({ event: { ...event, timeMs: event.revision === 1 ? 0 : event.timeMs } })),
  ],
  [
    'altered at its end',
    (events) =>
      events.map(({ event }) => ({ event: { ...event, timeMs: event.revision === 3 ? 0 : event.timeMs } })),
  ],
  ['cut short', (events) => events.slice(0, -1)],
])('history that was %s is not shown', async (_, tamper) => {
  const log = newLog();
  const { journal, reader } = log.as('approval');
  await journal.record(STOPS, () => many(2, 's'));
  const read = log.store.read.bind(log.store);
  vi.spyOn(log.store, 'read').mockImplementation(async (...args) =>
    args[3]?.withoutPayloads ? tamper(await read(...args)) : read(...args),
  );
  await expect(readStopHistory(reader, { kind: 'stops', limit: 20 })).rejects.toThrow(/cannot be trusted/);
});
