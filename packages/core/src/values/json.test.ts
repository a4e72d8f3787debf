import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import canonicalize from 'canonicalize';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseDurationMs } from './duration.ts';
import { canonicalJson, mapStrings } from './json.ts';
import { MAX_JSON_DEPTH, parseJson } from './parse-json.ts';

const vectors = join(import.meta.dirname, '../../../../../shared/data/rfc8785');
const read = (...names) => readFileSync(join(vectors, ...names), 'utf8');

describe.skipIf(!existsSync(vectors))('canonical JSON is RFC 8785 (needs ../shared/data)', () => {
  test('each vector gives its published bytes', () => {
    const names = readdirSync(join(vectors, 'input'));
    expect(names).toHaveLength(6);
    for (const name of names)
      expect(canonicalJson(JSON.parse(read('input', name)))).toBe(read('output', name));
  });

  test('each sample number gives its published text', () => {
    for (const [bits, text] of read('numbers.csv')
      .trim()
      .split('\n')
      .map((line) => line.split(','))) {
      expect(canonicalJson(Buffer.from(bits.padStart(16, '0'), 'hex').readDoubleBE())).toBe(text);
    }
  });
});

test('canonical JSON agrees with the reference package for RFC 8785', () => {
  const agrees = (value) => void expect(canonicalJson(value)).toBe(canonicalize(value));
  const key = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.nat().map(String),
    fc.constantFrom('toJSON', '__proto__', '\ud800'),
  );
  const wide = fc.dictionary(key, fc.jsonValue({ stringUnit: 'binary' }), { maxKeys: 300, size: 'max' });
  fc.assert(fc.property(fc.jsonValue({ stringUnit: 'binary' }), agrees), { seed: 1, numRuns: 500 });
  fc.assert(fc.property(wide, agrees), { seed: 1, numRuns: 20 });
  agrees({ missing: undefined, list: [undefined], zero: -0 });
  expect(() => canonicalJson([NaN])).toThrow();
});

test('mapping strings keeps a key named __proto__ as a key', () => {
  const mapped = mapStrings(JSON.parse('{"__proto__": {"a": "b"}}'), (text) => text.toUpperCase());
  expect(JSON.stringify(mapped)).toBe('{"__proto__":{"a":"B"}}');
});

describe('strict JSON', () => {
  test.each(['0.1', '-0', '1.50', '1e3', '12E-2', '9007199254740991', '0.30000000000000004'])(
    '%s is exact',
    (text) => {
      expect(parseJson(text)).toBe(Number(text));
    },
  );

  test.each(['9007199254740992', '-9007199254740993', '0.10000000000000001', '1e400', '1e-400'])(
    '%s is refused',
    (text) => {
      expect(() => parseJson(`{"n": [${text}]}`)).toThrow(/exactly/);
    },
  );

  test('a key counts as repeated however it is spelt, and only within one object', () => {
    expect(() => parseJson('{"a": 1, "\\u0061" : 2}')).toThrow(/twice/);
    expect(parseJson('{"a": {"a": "a"}, "b": [{"a": "\\"a\\": 1e999"}, {"a": 2}]}')).toHaveProperty(
      'b.1.a',
      2,
    );
  });

  test('nesting is refused just past the limit', () => {
    const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
    expect(parseJson(nested(MAX_JSON_DEPTH))).toBeInstanceOf(Array);
    expect(() => parseJson(nested(MAX_JSON_DEPTH + 1))).toThrow(/nested/);
  });

  test('an error does not quote the text', () => {
    expect(() => parseJson('{"card": 4111 private}')).toThrow(/^This is not valid JSON(?!.*private)/);
    expect(() => parseJson('a private word')).toThrow(/^This is not valid JSON(?!.*private)/);
  });

  test('whatever JSON.stringify writes of safe values is read back the same', () => {
    const isSafe = (value) => !/\de\+|\d{16}/.test(JSON.stringify(value));
    const readsBack = (value) =>
      void expect(parseJson(JSON.stringify(value, null, 1))).toEqual(JSON.parse(JSON.stringify(value)));
    fc.assert(fc.property(fc.jsonValue({ maxDepth: 5, stringUnit: 'binary' }).filter(isSafe), readsBack), {
      seed: 1,
      numRuns: 500,
    });
  });
});

test('a duration is a whole number and a unit', () => {
  expect(['500ms', '10s', '15m', '24h', '30d'].map(parseDurationMs)).toEqual([
    500, 10_000, 900_000, 86_400_000, 2_592_000_000,
  ]);
  for (const text of ['', '15', '0s', '1.5h', '-1s', '1 h', '1w'])
    expect(() => parseDurationMs(text)).toThrow(/not a duration/);
  expect(() => parseDurationMs('0s')).toThrow('longer than zero');
  expect(() => parseDurationMs('05m')).toThrow('without a zero in front');
  expect(() => parseDurationMs('3600000ms')).toThrow('at most six digits');
});
