import { expect, test } from 'vitest';
import { compileExpression } from './index.ts';

const args = {
  none: null,
  zero: 0,
  order: { coupon: { percent: 5 } },
  items: [{ tags: ['a'] }, { tags: ['b', 'c'] }],
};
const evaluate = (source, scope = { args }) => compileExpression(source).evaluate(scope);

test.each([
  ['max([3, 9, 4])', 9],
  ['[3, -9, 4].min()', -9],
  ['[min(2, 1.5), max("a", "b")]', [1.5, 'b']],
  ["max(timestamp('2030-01-01T01:00:00+02:00'), timestamp('2030-01-01T00:00:00Z'))", '2030-01-01T00:00:00Z'],
  ['args.items.map(i, i.tags).flatten()', ['a', 'b', 'c']],
  ['flatten([1, [2, [3]], []])', [1, 2, [3]]],
  [
    "[{'b': 1, 'a': 2}.keys(), {'b': 1, 'a': 2}.values()]",
    [
      ['a', 'b'],
      [2, 1],
    ],
  ],
  ["{'a': 1, 'b': 2}.without('b')", { a: 1 }],
  ["args.without(['order', 'items', 'other'])", { none: null, zero: 0 }],
  ['args.?order.coupon.percent.orValue(0)', 5],
  ['args.?other.coupon.percent.orValue(7)', 7],
  ['args.none.?coupon.orValue(7)', 7],
  ['[args.?none.orValue(7), args.?zero.orValue(7)]', [7, 0]],
  ["[args.items[?1].tags[0].orValue(''), args.items[?2].tags[0].orValue('')]", ['b', '']],
  ["[args[?'zero'].hasValue(), args.?constructor.hasValue()]", [true, false]],
  ['args.?zero.orValue(args.other)', 0],
])('%s gives %j', (source, expected) => {
  expect(evaluate(source)).toEqual(expected);
});

test.each([
  ['max([])', 'max() needs a list that is not empty'],
  ["min([1, '2'])", 'min() cannot order a number and a string'],
  ['max([null])', 'max() cannot order null and null'],
  ['flatten(args)', 'flatten() needs a list'],
  ["args.items.without('a')", 'without() needs a map'],
  ['args.?zero == 0', 'args.?zero may be missing: add .orValue(…) or .hasValue()'],
  ['args.zero.orValue(1)', "write args.?note.orValue('')"],
  ['args.other.?a.orValue(1)', 'args has no key "other"'],
  ['args.?zero.a.orValue(1)', 'cannot read "a"'],
])('%s is an error', (source, message) => {
  expect(() => evaluate(source)).toThrow(message);
});

test('an optional field is a reference, so that a misspelt one is found', () => {
  expect(compileExpression("args.?order[?'coupon'].code.orValue(fallback)").references).toEqual([
    ['args', 'order', 'coupon', 'code'],
    ['fallback'],
  ]);
});

test('flattening is charged for what it builds', () => {
  const list = Array.from({ length: 5000 }, () => 0);
  expect(() => evaluate('size(list.map(i, list).flatten())', { list })).toThrow('steps');
});
