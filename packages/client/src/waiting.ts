import { setTimeout as sleep } from 'node:timers/promises';

/** Timers overflow at about 25 days. */
const MAX_SETTING = 2 ** 31 - 1;

export function requireAtLeast(least: number, name: string, value: number): number {
  if (Number.isInteger(value) && value >= least && value <= MAX_SETTING) return value;
  throw new RangeError(`${name} must be a whole number from ${least} to ${MAX_SETTING}.`);
}

/** Ends early on an abort, which the next request then reports. */
export const pause = (pauseMs: number, signal?: AbortSignal): Promise<void> =>
  sleep(pauseMs, undefined, { signal }).catch(() => undefined);
