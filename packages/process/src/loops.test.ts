import { expect, onTestFinished, test, vi } from 'vitest';
import { allOf, pause, startLoop } from './loops.ts';

test('an endless loop is stalled while it keeps failing, and recovers by running', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const [error, logger] = [new Error('jammed'), { error: vi.fn() }];
  let runs = 0;
  const loop = allOf(
    startLoop({ name: 'Following', pauseMs: 1, logger, isEndless: true }, (signal) => {
      if (++runs === 3) expect(loop.findStall()).toBeUndefined();
      return runs <= 3 ? Promise.reject(error) : pause(60_000, signal);
    }),
  );
  onTestFinished(() => loop.stop());
  await vi.waitFor(() => expect(runs).toBe(4), { interval: 5 });
  expect(loop.findStall()).toEqual({ name: 'Following', error });
  vi.advanceTimersByTime(2001);
  expect(loop.findStall()).toBeUndefined();
});
