import { expect, test } from 'vitest';
import { channelPausedUntilMs, retryAtMs } from './back-off.ts';

const HOUR_MS = 3_600_000;
const failure = (status, more = {}, retryAfter = null) => ({
  answer: { status, word: String(status), retryAfter },
  ...{ attempt: 1, failuresInARow: 1, nowMs: 0, chance: 0, ...more },
});

test('pauses grow, with jitter, and end after some days', () => {
  const pauses = Array.from({ length: 15 }, (_, index) => retryAtMs(failure(500, { attempt: index + 1 })));
  expect(pauses).toEqual(pauses.toSorted((left, right) => left - right));
  expect(pauses.reduce((sum, pause) => sum + pause)).toBeGreaterThan(72 * HOUR_MS);
  expect(retryAtMs(failure(500, { attempt: 16 }))).toBeNull();
  expect(retryAtMs(failure(500, { chance: 1 }))).toBe(1200);
});

test.each([
  ['90', 90_000],
  ['Thu, 01 Jan 1970 00:02:00 GMT', 120_000],
  ['99999999', HOUR_MS],
  ['soon', 1000],
])('Retry-After: %s pauses the notice and its channel for %d ms', (header, pauseMs) => {
  const limited = failure(429, {}, header);
  expect([retryAtMs(limited), channelPausedUntilMs(limited)]).toEqual([pauseMs, pauseMs]);
});

test('silence or overload slows the whole channel, for a minute at most, and a refusal does not', () => {
  for (const status of [null, 429, 502, 504]) {
    expect(channelPausedUntilMs(failure(status, { failuresInARow: 99 }))).toBe(60_000);
  }
  expect(channelPausedUntilMs(failure(400))).toBeNull();
});
