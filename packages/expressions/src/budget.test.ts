import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MAX_STEPS, OverBudgetError, spend, withinBudget } from './budget.ts';
import { compileArguments, compileExpression, createRenderer, LOOSE_NAMES, LooseNames } from './index.ts';
import { compilePattern, stepsToCompile } from './patterns.ts';
import { indexOf, lastIndexOf } from './search.ts';

/** These tests have a hundredth of the budget, and values about a hundredth of the largest. */
const STEPS = MAX_STEPS / 100;
const withSteps = (steps, work) => withinBudget(() => (spend(MAX_STEPS - steps), work()));
const evaluate = (source, variables = scope, steps = STEPS) =>
  withSteps(steps, () => compileExpression(source).evaluate(variables));

const upTo = (length, make = (index) => index) => Array.from({ length }, (_, index) => make(index));
const mapOf = (size) => Object.fromEntries(upTo(size, (index) => [`k${index}`, index]));
const scope = {
  list: upTo(2500),
  copy: upTo(2500),
  words: upTo(2500, (index) => `word${index}`),
  rows: upTo(600, (index) => ({ id: `A-${index}`, price: 1.5, count: 2 })),
  map: mapOf(1000),
  text: 'ab '.repeat(13_000),
  same: 'ab '.repeat(13_000),
  digits: '0'.repeat(40_000),
  spaces: ' '.repeat(40_000),
  uuid: '0F8FAD5B-D9CB-469F-A165-70867728950E',
};

describe('work on a large value passes once, and is refused for each item of a list', () => {
  test.each([
    'sum(list)',
    'list == copy',
    'list != copy',
    '-1 in list',
    "'none' in words",
    'uuid in words',
    '[1] in list',
    'list + copy',
    'range(2500)',
    'size(map)',
    'map == map',
    'uuid in map',
    'map.exists(key, true)',
    'text in map',
    'text == same',
    'text < same',
    'text + same',
    'size(text)',
    "text.contains('c')",
    'text.startsWith(same)',
    'text.endsWith(same)',
    "text.indexOf('c')",
    "text.lastIndexOf('c')",
    'text.charAt(30000)',
    'text.substring(30000)',
    "text.split(' ')",
    "text.replace('c', 'd')",
    'text.upperAscii()',
    'spaces.trim()',
    'words.join()',
    "(text + string(x)).matches('c$')",
    'int(digits)',
    'double(digits)',
    'string(list)',
    "'%s'.format([list])",
    'text.format([])',
    'bytes(text).hex()',
    'bytes(digits).base64()',
    "bytes('1' + spaces).json()",
  ])('%s', (source) => {
    expect(evaluate(`[0].all(x, (${source}) != null)`)).toBe(true);
    expect(() => evaluate(`list.all(x, (${source}) != null) || true`)).toThrow(OverBudgetError);
  });
});

test.each([
  'list.all(x, x >= 0 && x * 2 <= 10000)',
  'cel.bind(total, sum(list), list.all(x, x * 2 <= total))',
  "!words.exists(word, word.startsWith('admin') || word in ['root', 'sudo'])",
  'sum(rows.map(row, cents(row.price) * row.count)) > 0',
  "size(text.replace('ab', 'c')) > 0",
])('the linear rule %s passes', (source) => expect(evaluate(source)).toBe(true));

test.each([
  'list.map(x, text)',
  "text.replace('a', text)",
  'words.join(text)',
  'cel.bind(a, [list, list, list, list], cel.bind(b, [a, a, a, a], [b, b, b, b]))',
  'list.exists(x, map.missing)',
])('%s is refused before it has built much', (source) =>
  expect(() => evaluate(source)).toThrow(OverBudgetError),
);

test('the fields of a body, and the values that an expression reaches, share one budget', () => {
  const render = (count) => createRenderer(scope).value(upTo(count, () => '{{ text }}'));
  expect(render(2)).toHaveLength(2);
  expect(() => render(2500)).toThrow(OverBudgetError);
  const get = () => compileExpression('sum(list)').evaluate(scope);
  expect(() =>
    evaluate('list.all(x, total > 0)', Object.defineProperty({ ...scope }, 'total', { get })),
  ).toThrow(OverBudgetError);
});

test('comparing other spellings of a name is charged', () => {
  const loose = { ...scope, [LOOSE_NAMES]: new LooseNames(['name']) };
  const source = "range(20).all(x, !('name' in words))";
  expect(evaluate(source)).toBe(true);
  expect(() => evaluate(source, loose)).toThrow(OverBudgetError);
});

describe('a pattern', () => {
  const coins = upTo(4000, (index) => ((index * 2654435761) >>> 0).toString(2)).join('');

  test('is charged for the states that a text makes it learn, whatever it has learnt before', () => {
    const matches = (text) => evaluate("text.matches('1[01]{20}[xy]')", { text });
    for (let round = 0; round < 2; round++) {
      expect(matches('0'.repeat(coins.length))).toBe(false);
      expect(() => matches(coins)).toThrow(OverBudgetError);
    }
  });

  test('that an agent wrote is charged before it is compiled', () => {
    const matches = (pattern) => evaluate("'a'.matches(pattern)", { pattern });
    expect(matches('^[a-z]{1,40}(-\\d{4})?$')).toBe(true);
    for (const pattern of [`(${'a'.repeat(3000)}){1000}`, '(?i)[B-\\x{1e942}]'])
      expect(() => matches(pattern)).toThrow(OverBudgetError);
  });

  test.each([
    '((ab){9}c){9}',
    '(abcdefgh)(?i){99}',
    '(abcdefgh\\Q(\\E){99}',
    '(abcdefgh[(]\\(){2,99}',
    '(a*?b+){99,}',
  ])('%s is charged for at least its instructions', (pattern) =>
    expect(stepsToCompile(pattern)).toBeGreaterThan(400 * compilePattern(pattern).value.programSize()),
  );
});

describe('arguments', () => {
  const checker = (schema, $defs = {}) => {
    const compiled = compileArguments({ type: 'object', properties: { a: schema }, $defs });
    return (a) => withSteps(STEPS, () => compiled.check({ a }));
  };

  test('are refused once alternatives that refer to themselves have doubled the work too often', () => {
    const of = (op) => ({ properties: { of: { $ref: '#/$defs/filter' }, op: { const: op } } });
    const check = checker({ $ref: '#/$defs/filter' }, { filter: { anyOf: [of('and'), of('or')] } });
    const nested = (depth) => upTo(depth).reduce((inner) => ({ of: inner, op: 'or' }), {});
    expect(check(nested(6)).ok).toBe(true);
    expect(check(nested(60)).reason).toBe(
      'The arguments are too large or too deeply nested to check against this schema.',
    );
  });

  test('are read no further than the first fault', () => {
    const unread = {
      get a() {
        throw new Error('This was read.');
      },
    };
    const { reason } = compileArguments({ properties: { k0: {} } }).check({ ...mapOf(200), k0: unread });
    expect(reason).toMatch(/^Argument "k1" is not allowed/);
    expect(checker({ uniqueItems: true })(upTo(20_000, () => 'a long and costly text')).reason).toMatch(
      /repeat/,
    );
  });

  test('may be a long list of records that refer to a definition', () => {
    const properties = {
      id: { type: 'string' },
      price: { type: 'number' },
      count: { anyOf: [{ type: 'integer' }, { type: 'null' }] },
    };
    const check = checker(
      { items: { $ref: '#/$defs/row' }, contains: { $ref: '#/$defs/row' } },
      { row: { properties } },
    );
    expect(check(scope.rows).value.args.a).toEqual(scope.rows);
  });
});

test('our searches find what the engine finds', () => {
  const letters = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'b'), maxLength });
  const stretched = (text, times) => text.replace(/./g, (letter) => letter.repeat(times));
  const agrees = (short, shortPart, times, start) => {
    const [text, part] = [stretched(short, times), stretched(shortPart, times)];
    const from = start % (text.length + 1);
    expect(indexOf(text, part, from)).toBe(text.indexOf(part, from));
    expect(lastIndexOf(text, part, from)).toBe(text.lastIndexOf(part, from));
    expect(lastIndexOf(text, part)).toBe(text.lastIndexOf(part));
  };
  fc.assert(fc.property(letters(12), letters(4), fc.constantFrom(1, 3, 101), fc.nat(), agrees), {
    seed: 1,
    numRuns: 300,
  });
});
