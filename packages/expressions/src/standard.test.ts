import { afterAll, describe, expect, test, vi } from 'vitest';
import { compileExpression, ExpressionError } from './index.ts';

const evaluate = (source, scope = {}) => compileExpression(source).evaluate(scope);
const gives = (cases) =>
  test.each(cases)('%s gives %j', (source, expected) => expect(evaluate(source)).toEqual(expected));

describe('strings are counted in code points, and only ASCII changes case', () => {
  gives([
    [String.raw`'\u212AÉ-Z'.lowerAscii()`, '\u212AÉ-z'],
    ["'ßſı-z'.upperAscii()", 'ßſı-Z'],
    ["['𝒳y𝒳z'.substring(1), '𝒳y𝒳z'.substring(2, 3), '𝒳'.substring(1, 1)]", ['y𝒳z', '𝒳', '']],
    ["['𝒳y'.charAt(0), '𝒳y'.charAt(1), '𝒳y'.charAt(2)]", ['𝒳', 'y', '']],
    ["['𝒳a𝒳a'.indexOf('a'), '𝒳a𝒳a'.indexOf('a', 2), '𝒳a'.indexOf('', 2), '𝒳'.indexOf('b')]", [1, 3, 2, -1]],
    ["['𝒳a𝒳a'.lastIndexOf('a'), '𝒳a𝒳a'.lastIndexOf('a', 2), '𝒳𝒳'.lastIndexOf('')]", [3, 1, 2]],
    [
      "['𝒳ab'.split(''), '𝒳ab'.split('', 2), ''.split(''), ''.split(',')]",
      [['𝒳', 'a', 'b'], ['𝒳', 'ab'], [], ['']],
    ],
    ["['a,b,c'.split(',', 0), 'a,b,c'.split(',', 2)]", [[], ['a', 'b,c']]],
    [
      "['aaa'.replace('a', '$&', 2), 'aaa'.replace('a', 'b', 0), '𝒳y'.replace('', '-')]",
      ['$&$&a', 'aaa', '-𝒳-y-'],
    ],
    [String.raw`'\u0085\u3000\uFEFFa\u200B \n'.trim()`, '\uFEFFa\u200B'],
    [String.raw`'\uFFFD' < '𝒳' && '𝒳' < '𝒴' && 'a' < 'ab' && !('a' < 'a')`, true],
    [String.raw`{'𝒳': 1, '\uFFFD': 2}.map(k, k)`, ['\uFFFD', '𝒳']],
    [
      "'%s %s'.format([['a', null, {'y': b'hi', 'x': 1.5}], duration('1m')])",
      '[a, null, {x: 1.5, y: hi}] 60s',
    ],
    [String.raw`b'\xc3' + b'\xa9' == bytes('é') && b'a' < b'b' && size(bytes('é')) == 2`, true],
    ["[bytes('{\"a\": 1}').json(), b'A'.hex(), b'A'.at(0), bool('True')]", [{ a: 1 }, '41', 65, true]],
  ]);

  test('a long run of spaces is trimmed in linear time', () => {
    expect(evaluate('size(text.trim())', { text: `a${' '.repeat(2 ** 20)}b ` })).toBe(2 ** 20 + 2);
  });
});

describe('time counts nanoseconds', () => {
  gives([
    ["timestamp('2031-05-06T07:08:09.000000001Z') > timestamp('2031-05-06t07:08:09z')", true],
    ["timestamp('1969-12-31T23:59:59.999999Z') + duration('1ns')", '1969-12-31T23:59:59.999999001Z'],
    [
      "[int(timestamp('1969-12-31T23:59:59.9999Z')), timestamp('0001-01-01T01:00:00.5+01:00')]",
      [-1, '0001-01-01T00:00:00.500Z'],
    ],
    [
      "[duration('-1.5s') + duration('1s'), duration('1ns'), duration('0'), duration('1h.5m2µs')]",
      ['-0.5s', '0.000000001s', '0s', '3630.000002s'],
    ],
    ["duration('-500ms') - duration('700ms') == duration('-1.2s')", true],
    [
      "cel.bind(d, duration('-3725.25s'), [d.getHours(), d.getMinutes(), d.getSeconds(), d.getMilliseconds()])",
      [-1, -62, -3725, -250],
    ],
  ]);
});

describe.each(['UTC', 'America/Los_Angeles', 'Australia/Lord_Howe'])('on a host in %s', (hostZone) => {
  afterAll(() => vi.unstubAllEnvs());
  const PARTS = 'FullYear Month Date DayOfMonth DayOfWeek DayOfYear Hours Minutes'.split(' ');

  test.each([
    ['2032-08-01T00:10:00Z', undefined, [2032, 7, 1, 0, 0, 213, 0, 10]],
    ['2032-03-14T02:15:00Z', 'UTC', [2032, 2, 14, 13, 0, 73, 2, 15]],
    ['2032-12-31T18:20:00Z', 'Asia/Kathmandu', [2033, 0, 1, 0, 6, 0, 0, 5]],
    ['2032-03-28T01:00:00Z', 'Europe/Paris', [2032, 2, 28, 27, 0, 87, 3, 0]],
    ['2033-01-01T01:00:00Z', '-03:30', [2032, 11, 31, 30, 5, 365, 21, 30]],
    ['0050-02-01T00:00:00Z', '01:00', [50, 1, 1, 0, 2, 31, 1, 0]],
    ['1900-01-01T00:00:00Z', 'Europe/Paris', [1900, 0, 1, 0, 1, 0, 0, 9]],
  ])('%s in %s has the same parts', (at, zone, expected) => {
    vi.stubEnv('TZ', hostZone);
    const parts = PARTS.map((part) =>
      evaluate(`timestamp(at).get${part}(${zone ? 'zone' : ''})`, { at, zone }),
    );
    expect(parts).toEqual(expected);
  });
});

test.each([
  ["'𝒳'.substring(0, 2)", 'out of range'],
  ["'ab'.substring(2, 1)", 'before its start'],
  ["'ab'.indexOf('', 3)", 'out of range'],
  ["'ab'.charAt(-1)", 'out of range'],
  ['[1].join()', 'needs a string'],
  [String.raw`string(b'\xff')`, 'UTF-8'],
  ["b'é'", 'only ASCII'],
  ["b'9007199254740993'.json()", 'rounded'],
  ['uint(-0.5)', 'negative'],
  ["timestamp('0000-12-31T00:00:00Z')", 'date and time'],
  ["timestamp('2031-01-01T24:00:00Z')", 'date and time'],
  ["timestamp('9999-12-31T23:00:00Z') + duration('1h')", 'years 1 to 9999'],
  ["timestamp('2400-01-01T00:00:00Z') - timestamp(0)", '292 years'],
  ["duration('2000000h') + duration('2000000h')", '292 years'],
  ["duration('s')", 'cannot read'],
  ["duration('1h 5m')", 'cannot read'],
  ["timestamp(0).getHours('Mars/Olympus')", 'time zone'],
  ["timestamp(0).getHours('+2')", 'time zone'],
  ["timestamp(0).getHours('')", 'time zone'],
  ["duration('1h').getHours('UTC')", 'needs a timestamp'],
])('%s is an error, not a wrong answer', (source, words) => {
  expect(() => evaluate(source)).toThrow(ExpressionError);
  expect(() => evaluate(source)).toThrow(words);
});

test('a UUID equals itself in capitals, and other text does not', () => {
  const id = '0a1b2c3d-4e5f-4a6b-8c7d-9e0f1a2b3c4d';
  const source = "[id == up, id in [up], {up: 1}[id], id + '.' == up + '.', 'a' == 'A']";
  expect(evaluate(source, { id, up: id.toUpperCase() })).toEqual([true, true, 1, false, false]);
});
