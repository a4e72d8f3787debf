import { expect, test } from 'vitest';
import { withMovesUndone } from './moving-fields.ts';

const stateOf = (...cabins) => ({ flight: { cabins: cabins.map(([name, free]) => ({ name, free })) } });
const shown = {
  mayMove: ['flight.cabins.free'],
  observed: stateOf(['first', 2], ['coach', 9]),
  boundContent: [],
};
const isAsShown = (observed) => withMovesUndone(shown, { observed }).observed === shown.observed;

test('a field may move in each item of a list, but the list and its other fields may not', () => {
  expect(isAsShown(stateOf(['first', 0], ['coach', 8]))).toBe(true);
  expect(isAsShown(stateOf(['first', 2], ['middle', 9]))).toBe(false);
  expect(isAsShown(stateOf(['first', 2]))).toBe(false);
  expect(isAsShown({ flight: null })).toBe(false);
});

test("the hash of a moving field's large text moves with it, and no other hash does", () => {
  const observed = stateOf(['first', { sha256: 'of-the-text' }], ['coach', 9]);
  const contentWith = (...boundContent) => withMovesUndone(shown, { observed, boundContent }).boundContent;
  expect(contentWith('of-the-text')).toEqual([]);
  expect(contentWith('of-the-text', 'of-the-request')).toContain('of-the-request');
});
