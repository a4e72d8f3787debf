import { expect, test } from 'vitest';
import { runCrashTest } from '../crash/crash.ts';
import { describeOnKafka, sharedBrokers } from './harness.ts';

describeOnKafka('kills of separate services under load', [], () => {
  test('repeat no effect and lose nothing acknowledged', async () => {
    const summary = await runCrashTest({
      topology: 'kafka',
      brokers: sharedBrokers(),
      killCount: 5,
      seed: 1,
    });
    expect(summary.faults).toEqual([]);
    expect(summary).toMatchObject({ killsWithWorkInFlight: 5, killsByMoment: { 'write held, dropped': 1 } });
    expect(summary.effects).toBeGreaterThan(0);
  });
});
