import { setImmediate as aTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { turnToWorkOn } from './large-work.ts';

test('work on a small value never waits', () => {
  expect(turnToWorkOn(256 * 1024)).toBeUndefined();
});

test('small work that needs many turns of the event loop ends between two passes over large values', async () => {
  let nowMs = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
  onTestFinished(() => clock.mockRestore());
  const order = [];
  async function pass(name) {
    await turnToWorkOn(1e6);
    order.push(name);
    nowMs += name === 'first' ? 2000 : 0;
  }
  const passes = Promise.all(['first', 'second', 'third'].map(pass));
  while (order.length === 0) await aTurn();
  for (let count = 0; count < 30; count++) await aTurn();
  order.push('small');
  await passes;
  expect(order).toEqual(['first', 'small', 'second', 'third']);
});
