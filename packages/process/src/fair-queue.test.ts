import { expect, test } from 'vitest';
import { FairQueue } from './fair-queue.ts';
import { Shares } from './shares.ts';

/** Work runs until the test ends it. */
function newQueue(size) {
  const [queue, shares, running, started] = [new FairQueue(), new Shares(size), [], []];
  const add = (flow, count = 1, needs = [[shares, 1]]) =>
    Array.from({ length: count }, (_, index) =>
      queue.enter({ flow, needs }, (leave) => {
        running.push({ flow, leave });
        started.push(`${flow}${index}`);
      }),
    );
  const countOf = (name) => running.filter(({ flow }) => flow === name).length;
  return { queue, shares, started, add, countOf, endOldest: () => running.shift().leave() };
}

test('a flow that is alone gets the whole size, and the rest of its work follows in order', () => {
  const { add, started, endOldest } = newQueue(2);
  add('a', 4);
  expect(started).toEqual(['a0', 'a1']);
  endOldest();
  expect(started).toEqual(['a0', 'a1', 'a2']);
});

test('thirty flows that hang one after another each leave room for the next, within twice the size', () => {
  const { add, countOf } = newQueue(256);
  const counts = Array.from({ length: 30 }, (_, index) => (add(`${index}`, 300), countOf(`${index}`)));
  expect(counts.slice(0, 4)).toEqual([256, 86, 43, 26]);
  expect(Math.min(...counts)).toBe(1);
  expect(counts.reduce((sum, count) => sum + count)).toBeLessThan(512);
});

test('busy flows come to hold equal parts, whichever came first', () => {
  const { add, countOf, endOldest } = newQueue(12);
  for (const flow of 'abc') add(flow, 200);
  for (let count = 0; count < 100; count++) endOldest();
  expect([...'abc'].map(countOf)).toEqual([4, 4, 4]);
});

test('when nothing is free, flows take turns at what comes free', () => {
  const { add, shares, started, endOldest } = newQueue(1);
  shares.take('hanging', 1);
  for (const flow of 'abc') add(flow, 3);
  for (let count = 0; count < 6; count++) endOldest();
  expect(started).toEqual(['a0', 'a1', 'b0', 'c0', 'a2', 'b1', 'c1']);
});

test('work waits for all that it needs, and holds none of it meanwhile', () => {
  const { add, shares, started, endOldest } = newQueue(10);
  const bytes = new Shares(100);
  const large = [
    [shares, 1],
    [bytes, 500],
  ];
  add('a', 2, large);
  add('small', 20);
  expect(started).toEqual(['a0', ...[0, 1, 2, 3, 4, 5, 6].map((index) => `small${index}`)]);
  endOldest();
  expect(started).toContain('a1');
});

test('work that is withdrawn never starts, and leaving twice gives back once', () => {
  const { add, started } = newQueue(1);
  const [first, second] = add('a', 4);
  for (const leave of [second, first, first]) leave();
  expect(started).toEqual(['a0', 'a2']);
});

test('a long line of work that ends at once is all started', () => {
  const { queue, shares, add } = newQueue(1);
  const [leaveFirst] = add('a');
  let count = 0;
  for (let index = 0; index < 5000; index++)
    queue.enter({ flow: 'a', needs: [[shares, 1]] }, (leave) => (count++, leave()));
  leaveFirst();
  expect(count).toBe(5000);
});

test('a signal ends the wait for a turn, and work that throws gives its place back', async () => {
  const { queue, shares, add, endOldest } = newQueue(1);
  const [claim, stop, ran] = [{ flow: 'a', needs: [[shares, 1]] }, new AbortController(), []];
  add('a');
  const results = Promise.allSettled([
    queue.run(claim, async () => ran.push('abandoned'), stop.signal),
    queue.run(claim, () => JSON.parse('{')),
    queue.run(claim, async () => ran.push('last')),
  ]);
  stop.abort();
  endOldest();
  expect((await results).map(({ status }) => status)).toEqual(['rejected', 'rejected', 'fulfilled']);
  expect(ran).toEqual(['last']);
});
