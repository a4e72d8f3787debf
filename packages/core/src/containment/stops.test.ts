import { expect, test } from 'vitest';
import { matchesExactly } from '../targets/target.ts';
import { patternsOverlap } from '../targets/pattern-overlap.ts';
import { eraseStopReason, liftStop, placeStop } from './stop-commands.ts';
import { isInFlight, stopCovers, writeOf } from './stop-scope.ts';
import { activeStops, activeStopsNear, findBarringStop, STOPS, stopsSince } from './stops.ts';

const wordsOf = (letters, most) =>
  most === 0
    ? ['']
    : ['', ...letters.flatMap((letter) => wordsOf(letters, most - 1).map((rest) => letter + rest))];

test('two patterns overlap exactly when some name matches both', () => {
  const names = wordsOf(['a', 'b', '/'], 6);
  const patterns = [...new Set(wordsOf(['a', 'b', '/', '*', '**'], 3))];
  // One bit for each name.
  const matched = patterns.map((one) =>
    BigInt(`0b${names.map((name) => Number(matchesExactly(one, name))).join('')}`),
  );
  const wrong = patterns.flatMap((left, at) =>
    patterns
      .filter(
        (right, to) => to >= at && Boolean(matched[at] & matched[to]) !== patternsOverlap([left, right]),
      )
      .map((right) => [left, right]),
  );
  expect(wrong).toEqual([]);
});

test('three patterns that overlap in pairs need not overlap together, and long ones are no trouble', () => {
  expect(patternsOverlap(['*a*', '*b', 'c*'])).toBe(true);
  expect(patternsOverlap(['**/a', 'a/**', '*/*/*/b/**'])).toBe(true);
  expect(patternsOverlap(['*/**', '**a', '*'])).toBe(false);
  expect(patternsOverlap(['*a'.repeat(512), '**', '**b'])).toBe(false);
});

const order = (scope, more?) => ({
  stopId: 's',
  scope,
  by: 'ops',
  trigger: null,
  evidence: [],
  reason: 'Why.',
  ...more,
});
const fold = (event) => STOPS.kind.evolve(STOPS.kind.initial, { ...event, revision: 0, timeMs: 0 });
const covers = (event, target) =>
  stopCovers(activeStops(fold(event))[0].scope, { agent: 'bot', targets: [target] });

test("a stop's target is private, and a stop that has lost it covers every target of its agent", () => {
  const [event] = placeStop(STOPS.kind.initial, order({ agent: 'bot', target: 'customer/kim*' }));
  expect(JSON.stringify(event.data)).not.toContain('kim');
  expect([covers(event, 'customer/kimi'), covers(event, 'customer/bo')]).toEqual([true, false]);
  const bare = { ...event, payload: undefined };
  expect(activeStops(fold(bare))).toMatchObject([{ scope: { agent: 'bot' }, lacksTarget: true }]);
  expect(covers(bare, 'customer/bo')).toBe(true);
});

test('only a target that a person wrote is a pattern, also where the first release made it public', () => {
  const publicly = (by) => ({ type: 'StopSet', data: order({ target: 'order/**' }, { by }) });
  expect([covers(publicly('ops'), 'order/1'), covers(publicly('ops'), 'ticket/1')]).toEqual([true, false]);
  expect([covers(publicly(null), 'order/1'), covers(publicly(null), 'order/**')]).toEqual([false, true]);

  const tripped = order({ target: 'order/*', exact: true }, { by: null, trigger: 't' });
  const [event] = placeStop(STOPS.kind.initial, tripped);
  expect([covers(event, 'order/1'), covers(event, 'Order/*')]).toEqual([false, true]);
  expect(placeStop(fold(event), { ...tripped, stopId: 'another' })).toEqual([]);
});

test('a stop on a task covers what was handed down from it, and nothing above or beside it', () => {
  const [top, middle, bottom, other] = ['a', 'b', 'c', 'd'].map((digit) => `handoff_${digit.repeat(12)}`);
  const isCovered = (...tokenIds) => stopCovers({ task: middle }, writeOf({ facts: { tokenIds } }));
  expect([isCovered(bottom, middle, top, 'token_1'), isCovered(middle, top, 'token_1')]).toEqual([
    true,
    true,
  ]);
  expect([isCovered(top, 'token_1'), isCovered(other, top, 'token_1')]).toEqual([false, false]);
});

test('a write is in flight from its start until it ends', () => {
  const started = ['approved', 'executing', 'unknown', 'executed', 'failed', 'stopped'].filter((status) =>
    isInFlight({ status, execution: { attempt: 1 } }),
  );
  expect(started).toEqual(['executing', 'unknown']);
  expect(isInFlight({ status: 'unknown', code: 'restored' })).toBe(false);
});

const setting = (stopId, scope) => placeStop(STOPS.kind.initial, order(scope, { stopId }))[0];
const lifting = (stopId) => ({ type: 'StopLifted', data: { stopId, by: 'ops' } });
const setAndLifted = (count) =>
  Array.from({ length: count }, (_, at) => [
    setting(`s${at}`, { target: `order/${at}` }),
    lifting(`s${at}`),
  ]).flat();
const foldAll = (events, { kind } = STOPS) =>
  events.reduce(
    (stops, event, revision) => kind.evolve(stops, { ...event, revision, hash: `h${revision}`, timeMs: 0 }),
    kind.initial,
  );
const writeTo = (...targets) => ({ agent: 'bot', handoffs: [], targets });

test('a lifted stop bars what was approved before it was lifted, and nothing later', () => {
  const stops = foldAll([setting('s', { target: 'order/*' }), lifting('s')]);
  const bars = (revision, target = 'order/1') =>
    findBarringStop(stops, writeTo('a', target), revision) !== undefined;
  expect([bars(-1), bars(0), bars(1), bars(0, 'ticket/1')]).toEqual([true, true, false, false]);
});

test('the state keeps only the latest lifted stops, and none of their reasons', () => {
  const stops = foldAll(setAndLifted(300));
  expect([stops.active.size, stops.index.size, stops.lifted.size]).toEqual([0, 0, 200]);
  expect(JSON.stringify(stops)).not.toContain('Why.');
  expect(liftStop(stops, 's100', 'ops')).toEqual({ ok: true, value: [] });
  expect(liftStop(stops, 's99', 'ops').reason.message).toContain('lifted long ago');
  expect(eraseStopReason(stops, { id: 's0', cause: 'age' }).value).toHaveLength(1);
});

test('an approval that is older than the remembered stops is judged only on all that were lifted since', () => {
  const events = setAndLifted(300);
  expect(() => findBarringStop(foldAll(events), writeTo('order/50'), 100)).toThrow('not all loaded');
  const barring = (target) => findBarringStop(foldAll(events, stopsSince(100)), writeTo(target), 100)?.stopId;
  expect(['order/49', 'order/50', 'order/299', 'order/300'].map(barring)).toEqual([
    undefined,
    's50',
    's299',
    undefined,
  ]);
});

test('a write is compared only with the stops that name its target or its task, or no single one', () => {
  const uuid = '0a1b2c3d-0000-4000-8000-00000000000f';
  const scopes = [
    { target: 'order/k' },
    { target: 'order/2' },
    { target: `order/${uuid}` },
    { task: 't' },
    { task: 'u' },
    { target: 'ticket/*' },
  ];
  const stops = foldAll(scopes.map((scope, at) => setting(at, scope)));
  const near = (write) => activeStopsNear(stops, write).map(({ stopId }) => stopId);
  expect(near({ handoffs: ['t'], targets: ['Order/\u212a'] })).toEqual([0, 3, 5]);
  expect(findBarringStop(stops, writeTo(`order/{${uuid.toUpperCase()}}`), 9).stopId).toBe(2);
});

test('a snapshot that leaves out an active stop is refused', () => {
  const events = [setting('a', {}), setting('b', { agent: 'bot' })];
  const snapshot = STOPS.kind.snapshots.take(foldAll(events));
  expect(activeStops(foldAll([...events, snapshot]))).toHaveLength(2);
  const short = { ...snapshot, data: { ...snapshot.data, active: snapshot.data.active.slice(1) } };
  expect(() => foldAll([...events, short])).toThrow('does not list the stops');
});

test("a key finds its person's active stop on the same scope, and in every other case a stop is set", () => {
  const first = order({ target: 'order/1' }, { key: 'k' });
  const events = placeStop(STOPS.kind.initial, first);
  expect(events[0].data).not.toHaveProperty('key');
  const sets = (more, past = events) =>
    placeStop(foldAll(past), { ...first, stopId: 'next', ...more }).length;
  expect([sets({}), sets({ reason: 'Reworded.' })]).toEqual([0, 0]);
  for (const more of [{ key: 'other' }, { key: undefined }, { by: 'lead' }, { scope: {} }])
    expect(sets(more), JSON.stringify(more)).toBe(1);
  expect(sets({}, [...events, lifting('s')])).toBe(1);
  expect(sets({ key: undefined }, [setting('s', first.scope)])).toBe(1);
});
