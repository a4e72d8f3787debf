import { expect, test } from 'vitest';
import { matchesExactly } from '../targets/target.ts';
import { patternsOverlap } from '../targets/pattern-overlap.ts';
import { isInFlight, placeStop, stopCovers, STOPS, writeOf } from './stops.ts';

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
const covers = (event, target) => stopCovers(fold(event).all[0].scope, { agent: 'bot', targets: [target] });

test("a stop's target is private, and a stop that has lost it covers every target of its agent", () => {
  const [event] = placeStop(STOPS.kind.initial, order({ agent: 'bot', target: 'customer/kim*' }));
  expect(JSON.stringify(event.data)).not.toContain('kim');
  expect([covers(event, 'customer/kimi'), covers(event, 'customer/bo')]).toEqual([true, false]);
  const bare = { ...event, payload: undefined };
  expect(fold(bare).all).toMatchObject([{ scope: { agent: 'bot' }, lacksTarget: true }]);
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
