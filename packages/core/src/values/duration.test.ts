import fc from 'fast-check';
import { expect, test } from 'vitest';
import { durationSchema } from './duration-schema.ts';
import { parseDurationMs } from './duration.ts';
import { InputError } from '../errors.ts';

const SEEDED = { seed: 1, numRuns: 1000 };
const count = fc.integer({ min: 1, max: 999_999 });

test('a duration is its count times its unit, exactly, and still a date when added to today', () => {
  const scales = (count) => {
    const [ms, s, m, h, d] = ['ms', 's', 'm', 'h', 'd'].map((unit) => parseDurationMs(`${count}${unit}`));
    expect([ms, s, m, h, d]).toEqual([count, 1000 * ms, 60 * s, 60 * m, 24 * h]);
    expect(new Date(Date.UTC(2100, 0) + d).getTime()).not.toBeNaN();
  };
  fc.assert(fc.property(count, scales), { ...SEEDED, examples: [[1], [999_999]] });
});

test('the schema and the parser refuse the same texts: all but a plain count and one unit', () => {
  const unit = fc.constantFrom(...'0 1 9 999 ms s m h d S w . - + e x ٣'.split(' '), ' ', '\n');
  let acceptedCount = 0;
  const agree = (text) => {
    const number = parseInt(text, 10);
    const isPlain =
      number >= 1 &&
      number <= 999_999 &&
      ['ms', 's', 'm', 'h', 'd'].some((unit) => text === `${number}${unit}`);
    expect(durationSchema.safeParse(text).success).toBe(isPlain);
    if (isPlain) acceptedCount += Math.sign(parseDurationMs(text));
    else expect(() => parseDurationMs(text)).toThrow(InputError);
  };
  fc.assert(fc.property(fc.string({ unit, maxLength: 4 }), agree), {
    ...SEEDED,
    examples: [['1000000s'], ['1s\n']],
  });
  expect(acceptedCount).toBeGreaterThan(0);
});
