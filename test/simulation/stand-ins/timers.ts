// Takes the place of the global timers and `performance`.
import { kernel } from '../kernel.ts';

/** Polling is most of an idle process's work. A timer may always be late, so short ones are made so. */
const POLL_MS = 1000;
const MAX_LATENESS = 8;

export function setTimeout(callBack, delayMs = 0, ...values) {
  const lateness = delayMs <= POLL_MS ? kernel.random.between(1, MAX_LATENESS) : 1;
  const task = kernel.after(Math.ceil(Math.max(0, delayMs) * lateness), kernel.host, () =>
    callBack(...values),
  );
  const timer = { task, unref: () => timer };
  return timer;
}

export function clearTimeout(timer) {
  if (timer) timer.task.run = undefined;
}

export const setImmediate = (callBack, ...values) => setTimeout(callBack, 0, ...values);

export const performance = { now: () => kernel.uptimeAtStartMs + kernel.nowMs };
