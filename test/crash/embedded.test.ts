import { expect, test } from 'vitest';
import { runCrashTest } from './crash.ts';

test('kills of the all-in-one server under load repeat no effect and lose nothing acknowledged', async () => {
  const summary = await runCrashTest({ topology: 'embedded', killCount: 5, seed: 1 });
  expect(summary.faults).toEqual([]);
  expect(summary).toMatchObject({ killsWithWorkInFlight: 5, killsByMoment: { random: 2 } });
  expect(summary.effects).toBeGreaterThan(0);
});
