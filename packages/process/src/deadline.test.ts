import { getEventListeners } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DeadlineError, tryWithin, untilAborted, withDeadline } from './deadline.ts';

const never = () => new Promise(() => undefined);

test('work that ignores its signal is given up at the deadline, and the signal aborts', async () => {
  let signal;
  const waiting = withDeadline(1, (deadline) => {
    signal = deadline.signal;
    return never();
  });
  await expect(waiting).rejects.toThrow(DeadlineError);
  expect(signal.reason.message).toBe('No answer came within 1 ms.');
});

test('work that ends in time keeps its result or its error, and leaves no timer', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  expect(await withDeadline(1000, async () => 'result')).toBe('result');
  await expect(withDeadline(1000, () => Promise.reject(new RangeError()))).rejects.toThrow(RangeError);
  await expect(withDeadline(1000, () => JSON.parse('{'))).rejects.toThrow(SyntaxError);
  expect(vi.getTimerCount()).toBe(0);
});

test('work that can be done without gives undefined if it fails or is slow', async () => {
  expect(await tryWithin(1000, async () => 'result')).toBe('result');
  expect(await tryWithin(1000, () => Promise.reject(new RangeError()))).toBeUndefined();
  expect(await tryWithin(1, never)).toBeUndefined();
});

test('a call is given up when its signal aborts, and is not made afterwards', async () => {
  const [controller, call] = [new AbortController(), vi.fn(never)];
  const waiting = untilAborted(controller.signal, call);
  controller.abort();
  await expect(waiting).rejects.toThrow('No answer came in time.');
  await expect(untilAborted(controller.signal, call)).rejects.toThrow('aborted');
  expect(call).toHaveBeenCalledOnce();
  expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
});
