import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalTarget, reasonToRefuseTarget, matchesPattern, scopeCoversPattern } from './target.ts';

test('each target has one name', () => {
  expect(['src/../ci/run', 'ci//run/', './ci/./run'].map(canonicalTarget)).toEqual(Array(3).fill('ci/run'));
  expect(reasonToRefuseTarget(canonicalTarget('a/../../b'))).toMatch(/climbs/);
});

test.each([
  ['order/*', 'order/1', true],
  ['order/*', 'order/1/items', false],
  ['order/**', 'order/1/items', true],
  ['order/**', 'orders/1', false],
  ['order/1', 'order/10', false],
  ['**/.env', '.env', true],
  ['**/.env', 'a/b/.env', true],
  ['**/.env', 'a/b.env', false],
  ['order/#W(1).?', 'order/#W(1).?', true],
])('%s against %s is %s', (pattern, target, expected) => {
  expect(matchesPattern(pattern, target)).toBe(expected);
});

test('patterns agree with the regular expression that they stand for', () => {
  const text = (...units) =>
    fc.array(fc.constantFrom(...units), { maxLength: 7 }).map((parts) => parts.join(''));
  const asRegExp = (pattern) =>
    new RegExp(
      `^${pattern.replace(/(?<=^|\/)\*\*\/|\*\*+|\*/g, (star) => ({ '*': '[^/]*', '**/': '(.*/)?' })[star] ?? '.*')}$`,
    );
  const agree = (pattern, target) =>
    void expect(matchesPattern(pattern, target)).toBe(asRegExp(pattern).test(target));
  fc.assert(fc.property(text('a', 'b', '/', '*', '**'), text('a', 'b', '/'), agree), {
    seed: 1,
    numRuns: 5000,
  });
});

test('a pattern that would stall a backtracking matcher gets its answer', () => {
  expect(matchesPattern(`${'*a'.repeat(400)}b`, 'a'.repeat(1024))).toBe(false);
});

test('a pattern is covered only by one that is as wide', () => {
  const covered = ['order/1', 'order/1*', 'order/*', 'order/**', '**'].filter((pattern) =>
    scopeCoversPattern([['order/*']], pattern),
  );
  expect(covered).toEqual(['order/1', 'order/1*', 'order/*']);
});
