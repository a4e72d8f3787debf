import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RecentEntries } from './recent.ts';

const numbers = (after, count) => Array.from({ length: count }, (_, index) => after + index + 1);

test('whatever was added, and in whatever order, it gives only entries that follow the position without a gap', () => {
  const span = fc.tuple(fc.nat(30), fc.nat(8));
  const holds = (spans, [after, limit]) => {
    const recent = new RecentEntries();
    for (const [from, count] of spans) recent.add(from, numbers(from, count));
    const found = recent.after(after, limit);
    expect(found).toEqual(numbers(after, Math.min(found.length, limit)));
  };
  fc.assert(fc.property(fc.array(span), span, holds), { seed: 1, numRuns: 1000 });
});

test('it joins what overlaps, starts again after a gap, and keeps nothing after a rollback', () => {
  const recent = new RecentEntries();
  recent.add(2, [3, 4]);
  recent.add(3, [4, 5, 6]);
  expect([recent.after(1, 9), recent.after(2, 9), recent.after(3, 2)]).toEqual([[], [3, 4, 5, 6], [4, 5]]);
  recent.add(7, [8]);
  expect([recent.after(5, 9), recent.after(7, 9)]).toEqual([[], [8]]);
  recent.forgetForGood();
  recent.add(8, [9]);
  expect(recent.after(7, 9)).toEqual([]);
});
