import { expect, test } from 'vitest';
import { containsScope, stopsOver, widestFirst } from './stop-width.ts';

const stopsOn = (...scopes) =>
  scopes.map((scope, revision) => ({ stopId: revision, scope, trigger: null, origin: { revision } }));
const idsOf = (stops) => stops.map(({ stopId }) => stopId);

test('the widest stops come first, whatever their age, and a drill is left out', () => {
  const ordered = [
    {},
    { target: '**' },
    { connection: 'shop' },
    { agent: 'bot' },
    { agent: 'bot', action: 'refund' },
    { target: 'order/*' },
    { task: 't' },
    { target: 'order/*', exact: true },
    { agent: 'bot', target: 'order/1' },
  ];
  const drill = { scope: { action: '(drill)' }, trigger: 'drill' };
  for (const scopes of [ordered, ordered.toReversed()])
    expect(widestFirst([...stopsOn(...scopes), drill]).map(({ scope }) => scope)).toEqual(ordered);
  expect(idsOf(widestFirst(stopsOn({ agent: 'old' }, { agent: 'new' })))).toEqual([1, 0]);
});

test.each([
  [{}, { agent: 'bot', target: 'order/1' }, true],
  [{ agent: 'bot' }, { agent: 'bot' }, true],
  [{ agent: 'bot' }, {}, false],
  [{ task: 't' }, { task: 'u' }, false],
  [{ target: 'order/**' }, { target: 'order/*' }, true],
  [{ target: 'order/*' }, { target: 'order/**' }, false],
  [{ target: 'order/*' }, { target: 'Order/1' }, true],
  [{ target: 'order/a' }, { target: 'order/A' }, true],
  [{ target: 'order/*' }, { agent: 'bot' }, false],
  [{ target: 'order/*', exact: true }, { target: 'order/*' }, false],
  [{ target: 'order/*', exact: true }, { target: 'order/1' }, false],
])('%j contains %j: %s', (wide, narrow, expected) => {
  expect(containsScope(wide, narrow)).toBe(expected);
});

test("without a stop, its writes are held back by the others that could cover them, and not by another agent's", () => {
  const active = stopsOn({ agent: 'bot' }, { agent: 'bot' }, { agent: 'other' }, { action: 'refund' }, {});
  const { whole, partial } = stopsOver(active, active[0]);
  expect([idsOf(whole), idsOf(partial)]).toEqual([[4, 1], [3]]);
  expect(stopsOver(active.slice(1, 3), active[1])).toEqual({ whole: [], partial: [] });
});
