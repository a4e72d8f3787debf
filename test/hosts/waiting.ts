import { setTimeout as sleep } from 'node:timers/promises';

/** Far longer than any recovery should take, so that a busy machine fails no run. */
export const PATIENCE_MS = 90_000;
const POLL_MS = 100;

/** Gives the first value of `look` that is not false, zero or missing. */
export async function until(what, look, pauseMs = POLL_MS) {
  for (const deadlineMs = performance.now() + PATIENCE_MS; ; await sleep(pauseMs)) {
    const found = await look();
    if (found) return found;
    if (performance.now() > deadlineMs) throw new Error(`Gave up waiting for ${what}.`);
  }
}
