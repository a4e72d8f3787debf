import { describe, expect, test, vi } from 'vitest';
import { compileExpression, ExpressionError } from './index.ts';

const scope = {
  args: { n: 3, i: 1, price: 19.99, text: 'hello', none: null, big: 2 ** 53, tags: ['a', 'b'] },
  list: [10, 20, 30],
  odd: JSON.parse('{"constructor": "c", "__proto__": {"x": 1}, "toString": 5, "length": 9}'),
};
const evaluate = (source, variables = scope) => compileExpression(source).evaluate(variables);
const gives = (cases) =>
  test.each(cases)('%s gives %j', (source, expected) => expect(evaluate(source)).toEqual(expected));

function expectFault(run, message) {
  expect(run).toThrow(ExpressionError);
  expect(run).toThrow(message);
  expect(run).toThrow(/^[^\n]+$/);
}

describe('numbers simply work', () => {
  gives([
    ['args.n + 1', 4],
    ['50 / 100 == 0.5', true],
    ['args.n % 2', 1],
    ['size(list) * 2.5', 7.5],
    ['range(size(list)).map(i, list[i])', [10, 20, 30]],
    ['list[args.i]', 20],
    ['list[4 / 2]', 30],
    ['1 == 1.0 && 1u == 1 && 0x10 == 16', true],
    ['args.n in [1, 2]', false],
    ['args.n in [1.5, 3.0]', true],
    ['-args.n', -3],
    ['0 * -1', 0],
    ['string(5)', '5'],
    ['string(args.n / 2)', '1.5'],
    ["int('5') + double('1.5') + int(-2.7) + uint('1')", 5.5],
    ['args.text.substring(0, args.n)', 'hel'],
    ["args.text.indexOf('l') / 4", 0.5],
    ['9007199254740990 + 1', Number.MAX_SAFE_INTEGER],
    ['args.big > 5000', true],
  ]);
});

describe('values of different kinds mix', () => {
  gives([
    ["[1, 'a', null, [2.5]]", [1, 'a', null, [2.5]]],
    ["{'a': 1, 'b': 'x'}", { a: 1, b: 'x' }],
    ["{1: 'one'}[args.i]", 'one'],
    ["args.n > 1 ? 'many' : 0", 'many'],
    ["[1, 'a', [], {}, true, timestamp(0)].all(x, x != null && !(null == x))", true],
    ['args.none == null', true],
    ["args.n == '3'", false],
    ["[1, {'a': [2]}] == [1.0, {'a': [2.0]}]", true],
    ["{'a': 1} == {'a': 1, 'b': 2} || [1] == [1, 2] || [] == {}", false],
    ["args.tags + [1] == ['a', 'b', 1]", true],
    ["'a' < 'b' && false < true", true],
    ['type(args.text) == string && type(args.price) in [int, double] && list == [10, 20, 30]', true],
    ['type(args.n) == int && type(list) == list && type(args.none) == null_type', true],
  ]);
});

describe('the standard functions and macros work', () => {
  gives([
    ["size('a😀') + args.tags.size() + size({'a': 1})", 5],
    ["args.text.startsWith('he') && args.text.endsWith('lo') && args.text.contains('ell')", true],
    ["' A,b '.trim().lowerAscii().split(',').join('-')", 'a-b'],
    ["[].join(', ')", ''],
    ["bytes('hi').base64() + string(b'!')", 'aGk=!'],
    ['list.exists(x, x > 25) && list.exists_one(x, x == 10) && !list.all(x, x > 10)', true],
    ['list.filter(x, x > 10)', [20, 30]],
    ['list.map(x, x > 10, x / 10)', [2, 3]],
    [
      '[1, 2].map(x, [10].map(y, x + y) + [5].map(x, x) + [x])',
      [
        [11, 5, 1],
        [12, 5, 2],
      ],
    ],
    ["{'b': 1, 'a': 2}.map(k, k)", ['a', 'b']],
    ['cel.bind(x, args.n * 2, x + x)', 12],
    ["[timestamp('2030-01-31T09:00:00.000000+01:00') + duration('90m')]", ['2030-01-31T09:30:00Z']],
    ["timestamp('2030-01-02T00:00:00Z') - timestamp('2030-01-01T00:00:00Z')", '86400s'],
    ["timestamp(60) > timestamp(0) && duration('1m') == duration('60s')", true],
    ["timestamp('2030-01-31T09:00:00Z').getHours() + int(timestamp(1))", 10],
  ]);
});

describe('the added functions work', () => {
  gives([
    ['[sum(list), list.sum(), sum([]), sum([1, 0.5])]', [60, 60, 0, 1.5]],
    ['[range(3), range(2, 4), range(0), range(3, 1)]', [[0, 1, 2], [2, 3], [], []]],
    ['[round(2.5), round(-2.5), round(-0.4), round(1.005, 2), round(1e-7, 2)]', [3, -3, 0, 1.01, 0]],
    ['[cents(19.99), cents(0.1 + 0.2), cents(-1.005), cents(5), cents(-0.001)]', [1999, 30, -101, 500, 0]],
    ['[format(1.005, 2), format(1234567, 1), format(-0.001, 2)]', ['1.01', '1234567.0', '0.00']],
    ["'%s costs %.2f'.format(['Tea', 3])", 'Tea costs 3.00'],
    ["format('%d%% of %f: %s', [5, 0.5, [1]])", '5% of 0.500000: [1]'],
    ["'%s %s'.format(['%s', '$&'])", '%s $&'],
    ["args.text.matches('^h.*o$') && matches(args.text, 'ell') && !args.text.matches(args.tags[0])", true],
  ]);

  test('a pattern that would backtrack for ever finishes', () => {
    expect(evaluate("text.matches('^(a+)+$')", { text: `${'a'.repeat(100_000)}!` })).toBe(false);
  });
});

describe("keys named like JavaScript's own are data", () => {
  gives([
    ['[odd.constructor, odd.toString, odd.length, size(odd)]', ['c', 5, 9, 4]],
    ["odd['__proto__'].x", 1],
    ['odd == odd && odd != null && odd in [odd]', true],
    ["has(args.constructor) || 'toString' in args || has(odd.x)", false],
    ["has(odd.constructor) && has(args.none) && has(args['n']) && !has(args.none.x)", true],
  ]);

  test('a map literal keeps them', () => {
    const text = JSON.stringify(evaluate("{'__proto__': {'a': 1}, 'constructor': 2}"));
    expect(text).toBe('{"__proto__":{"a":1},"constructor":2}');
  });
});

test.each([
  ['1 / 0', 'division by zero'],
  ['args.n % 0', 'division by zero'],
  ['9007199254740991 + 1', '2^53'],
  ['args.big - 1', '2^53'],
  ['[args.big]', '2^53'],
  ["int('9007199254740993')", '2^53'],
  ['cents(900719925474099)', '2^53'],
  ["double('NaN')", 'decimal number'],
  ["double('1e999')", '2^53'],
  ["int('')", 'whole number'],
  ['uint(-1)', 'negative'],
  ['args.missing', 'args has no key "missing"'],
  ['args.constructor', 'args has no key "constructor"'],
  ['args[args.text]', 'args has no key [args.text]'],
  ['args.none.x', 'cannot read "x" of args.none, which is null'],
  ['list.length', 'which is a list'],
  ['list[3]', 'list has no item [3]'],
  ['list[-1]', 'list has no item'],
  ['list[0.5]', 'whole number'],
  ['nothing', 'unknown variable "nothing"'],
  ['toString', 'unknown variable'],
  ['args.text + 1', '"+" cannot take a string and a number'],
  ['args.text > 1', '">" cannot take a string and a number'],
  ['args.none < 1', '"<" cannot take null and a number'],
  ["'h' in args.text", 'a list or a map'],
  ['args.n && true', 'true or false'],
  ['args.n ? 1 : 2', 'true or false'],
  ['list.all(x, x)', 'true or false'],
  ['args.n.all(x, true)', 'a list or a map'],
  ['args.n.trim()', 'trim() cannot take a number'],
  ['odd.trim()', 'trim() cannot take a map'],
  ['args.text.substring(0, 9)', 'out of range'],
  ["{'a': 1, 'a': 2}", 'repeats a key'],
  ['sum(args.tags)', 'sum() needs a number, not a string'],
  ['range(100001)', 'at most 100000'],
  ['range(9000).all(a, range(9000).all(b, true)) || true', 'more than 40,000,000 steps'],
  ['cel.bind(many, range(100000), many.all(x, x in many))', 'more than 40,000,000 steps'],
  ['round(1, 21)', '0 to 20 digits'],
  ["'%d'.format([1.5])", 'whole number'],
  ["'%s %s'.format([1])", 'more clauses'],
  ["'%s'.format([1, 2])", 'more values'],
  ["'%x'.format([1])", 'but not "%x"'],
  ["'a'.matches('(' + '')", 'missing closing )'],
  ["timestamp('2030-01-31T09:00:00.000')", 'date and time'],
  ["timestamp('2030-02-30T09:00:00Z')", 'date and time'],
  ["duration(range(99).map(i, '1').join())", 'at most 64'],
  ['duration(args.text)', /^duration\(\) cannot read this text$/],
])('evaluating %s fails with "%s"', (source, message) => {
  const expression = compileExpression(source);
  expectFault(() => expression.evaluate(scope), message);
});

test.each([
  [' ', 'empty'],
  ['a +\n* b', 'syntax error at character 5'],
  ['a = 1', 'syntax error'],
  ['false && summ(a)', 'unknown function "summ" (did you mean "sum"?)'],
  ["a.startswith('x')", 'unknown method "startswith" (did you mean "startsWith"?)'],
  ['a.round()', 'write round(value)'],
  ['a.constructor()', 'unknown method'],
  ['round(1, 2, 3)', 'cannot take 3 argument'],
  ['has(a)', 'needs one field'],
  ['9007199254740993', '2^53'],
  ['1e999', /2\^53|syntax/],
  ["a.matches('(')", 'missing closing )'],
  ["matches(a, '(?=x)')", 'lookahead'],
])('compiling %j fails with "%s"', (source, message) => {
  expectFault(() => compileExpression(source), message);
});

test('a condition must be true or false', () => {
  expect(compileExpression('args.n > 1').test(scope)).toBe(true);
  expectFault(() => compileExpression('args.n').test(scope), 'true or false, not a number');
});

test('a failing operand is forgiven only if another settles the matter', () => {
  expect(evaluate('args.missing || true')).toBe(true);
  expect(evaluate('args.missing && false')).toBe(false);
  expect(evaluate('[0, 1].exists(x, 1 / x == 1)')).toBe(true);
  expectFault(() => evaluate('args.missing || false'), 'no key');
  expectFault(() => evaluate('[0, 1].all(x, 1 / x == 1)'), 'division by zero');
});

test('data too deep to walk gives an expression error', () => {
  const deep = JSON.parse('['.repeat(100_000) + ']'.repeat(100_000));
  expectFault(() => evaluate('deep', { deep }), 'too deeply nested');
});

describe('scopes', () => {
  test('a getter runs only when evaluation reaches it', () => {
    const get = vi.fn(() => evaluate('1 / 0'));
    const lazy = Object.defineProperty({ observed: { order: null } }, 'total', { get, enumerable: true });
    expect(evaluate('observed.order == null || total > 0', lazy)).toBe(true);
    expect(get).not.toHaveBeenCalled();
    expectFault(() => evaluate('total > 0', lazy), 'division by zero');
  });

  test('a getter may evaluate the expression that is running', () => {
    const source = 'list.map(x, extra + x).sum()';
    const get = () => evaluate(source, { list: [100], extra: 0 });
    expect(evaluate(source, Object.defineProperty({ list: [1, 2] }, 'extra', { get }))).toBe(203);
  });

  test('a scope may extend another', () => {
    expect(evaluate('args.n + item', Object.assign(Object.create(scope), { item: 1 }))).toBe(4);
  });
});

test.each([
  ["a.b['c'][i].d", ['a.b.c', 'i']],
  ['list.all(i, i.n > limit) && i.m', ['list', 'limit', 'i.m']],
  ['x.map(x, x > low, x + step)', ['x', 'low', 'step']],
  ['cel.bind(t, args.n, t + t + u)', ['args.n', 'u']],
  ['type(a) == string || type(a) in [int, double]', ['a']],
  ['has(a.b) && a.c.startsWith(d) ? {k: -v} : [!w]', ['a.b', 'a.c', 'd', 'k', 'v', 'w']],
])('%s refers to %j', (source, expected) => {
  expect(compileExpression(source).references).toEqual(expected.map((path) => path.split('.')));
});

test('comparisons list the string literals that free references meet', () => {
  const source = "a.b == 'x' && 'y' != c && d in ['p', 1, 'q'] && e.all(i, i == 'z') && f + 'g' == 'h'";
  expect(compileExpression(source).comparisons).toEqual([
    { reference: ['a', 'b'], literal: 'x' },
    { reference: ['c'], literal: 'y' },
    { reference: ['d'], literal: 'p' },
    { reference: ['d'], literal: 'q' },
  ]);
});

test('a source is compiled once', () => {
  expect(compileExpression('1 + a')).toBe(compileExpression('1 + a'));
});
