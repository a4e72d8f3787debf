import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../errors.ts';
import { countValues } from './json-text.ts';
import { parseJson, parseReplyJson, TooManyValuesError } from './parse-json.ts';

const SEEDED = { seed: 1, numRuns: 500 };

/** Strings that look like JSON's own syntax, which a scanner could take for it. */
const sly = fc.string({
  unit: fc.constantFrom('"', '\\', ':', '{', '}', '[', ']', '1e999', 'a', '\n', '\u2028'),
  maxLength: 5,
});
const filler = fc.oneof(sly, fc.dictionary(sly, sly), fc.array(sly)).map((value) => JSON.stringify(value));
const wrappers = fc.array(fc.tuple(fc.boolean(), filler), { maxLength: 4 });
const wrap = (text, layers) =>
  layers.reduce(
    (inner, [isList, other]) => (isList ? `[${other}, ${inner}]` : `{"a": ${other}, "b" :${inner}}`),
    text,
  );

test('a key is refused exactly when its object already has it, at any depth and in any spelling', () => {
  const escaped = (key) =>
    `"${key.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)}"`;
  const judges = (first, other, isRepeat, spell, between, layers) => {
    const second = isRepeat ? first : other;
    const text = wrap(`{${JSON.stringify(first)}: ${between}, ${spell(second)}\n: 1}`, layers);
    if (first === second) expect(() => parseJson(text)).toThrow(/twice/);
    else expect(parseJson(text)).toEqual(JSON.parse(text));
  };
  const spelling = fc.constantFrom(escaped, (key) => JSON.stringify(key));
  fc.assert(fc.property(sly, sly, fc.boolean(), spelling, filler, wrappers, judges), SEEDED);
});

test('a number is accepted exactly when writing it again gives the same decimal value', () => {
  /** The literal times 10^400, in whole numbers. */
  function scaled(literal) {
    const [, whole, fraction = '', exponent = 0] = /^(-?\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(literal);
    return BigInt(whole + fraction) * 10n ** BigInt(400 + Number(exponent) - fraction.length);
  }
  const literal = fc.stringMatching(/^-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,12}0{0,9})?([eE][+-]?[0-9]{1,2})?$/);
  const verdicts = new Set();
  const judges = (literal, layers) => {
    const value = Number(literal);
    const isExact = Math.abs(value) < 2 ** 53 && scaled(String(value)) === scaled(literal);
    verdicts.add(isExact);
    const text = wrap(literal, layers);
    if (isExact) expect(parseJson(text)).toEqual(JSON.parse(text));
    else expect(() => parseJson(text)).toThrow(/exactly/);
  };
  fc.assert(fc.property(literal, wrappers, judges), SEEDED);
  expect(verdicts.size).toBe(2);
});

test('damaged JSON gives an input error that does not quote it, or what the engine reads', () => {
  const isSound = (layers, place, patch) => {
    const whole = wrap('"confidential"', layers);
    const text = whole.slice(0, place % whole.length) + patch + whole.slice((place % whole.length) + 1);
    let value;
    try {
      value = parseJson(text);
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
      return void expect(error.message).not.toMatch(/conf|tial/);
    }
    expect(value).toEqual(JSON.parse(text));
  };
  fc.assert(fc.property(wrappers, fc.nat(), sly, isSound), SEEDED);
});

test('values are counted as a walk of the parsed JSON counts them', () => {
  const walked = (value) =>
    typeof value === 'object' && value
      ? Object.values(value).reduce((sum, item) => sum + walked(item), 1)
      : 1;
  const agrees = (layers, inner) => {
    const text = wrap(inner, layers);
    expect([countValues(text), countValues(Buffer.from(text))]).toEqual(
      Array(2).fill(walked(JSON.parse(text))),
    );
  };
  fc.assert(fc.property(wrappers, fc.constantFrom('[ ]', '{}', '[[],0]', '"é,"'), agrees), {
    ...SEEDED,
    numRuns: 100,
  });
});

test('JSON with one value too many is refused before it is parsed', () => {
  for (const parse of [parseJson, parseReplyJson]) {
    expect(parse('[1,2,3]', 4)).toEqual([1, 2, 3]);
    expect(() => parse('[1,2,3,4]', 4)).toThrow(TooManyValuesError);
    expect(() => parse('[1,2,3,4, and no JSON', 4)).toThrow(/at most 4 values/);
  }
});

test('a reply of quotation marks that never close is read once', () => {
  expect(() => parseReplyJson(`"${'\\"'.repeat(200_000)}`, 10)).toThrow(/not valid JSON/);
});
