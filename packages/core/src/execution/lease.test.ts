import { expect, test } from 'vitest';
import { latestDepartureMs, LEASE_MARGIN_MS } from './lease.ts';

test('lowering a time-out does not shorten the wait for a request that was sent under the old one', () => {
  const sent = { lastStartedAtMs: 500_000, leaseUntilMs: 500_000 + 60_000 + LEASE_MARGIN_MS };
  const waitsMs = [1000, 60_000, 90_000].map(
    (timeoutMs) => latestDepartureMs(sent, timeoutMs) - sent.leaseUntilMs,
  );
  expect(waitsMs).toEqual([60_000, 60_000, 90_000]);
});
