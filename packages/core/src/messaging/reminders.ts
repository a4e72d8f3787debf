import { isAheadOfClock } from '../values/time.ts';

interface Rhythm {
  readonly askedAtMs: number;
  readonly everyMs: number;
}

/**
 * The time of the latest reminder that has come due. Every instance works out the same, so it names the reminder. Those
 * that an outage has passed over are never sent. Undefined before the first.
 */
export function latestReminderMs({ askedAtMs, everyMs }: Rhythm, nowMs: number): number | undefined {
  const count = Math.floor((nowMs - askedAtMs) / everyMs);
  return count < 1 ? undefined : askedAtMs + count * everyMs;
}

/**
 * When a reminder may be sent to a channel that last heard of the proposal at these times. Undefined if a late notice
 * has made it needless.
 */
export function reminderSendableAtMs(
  { dueMs, everyMs }: { readonly dueMs: number; readonly everyMs: number },
  toldAtMs: readonly number[],
  nowMs: number,
): number | undefined {
  const lastToldMs = Math.max(...toldAtMs.filter((timeMs) => !isAheadOfClock(timeMs, nowMs)));
  return lastToldMs >= dueMs ? undefined : Math.max(dueMs, lastToldMs + everyMs / 2);
}
