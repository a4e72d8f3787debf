import { describe, test } from 'vitest';
import { findKafkaFault, resolveClasspath } from '../../infra/kafka/classpath.js';
import { hasPostgres } from '../support/postgres-server.ts';
import { FAULTS } from './faults.ts';
import { findSandboxLack, runInSandbox } from './sandbox.js';

const lack = findSandboxLack() ?? (hasPostgres ? undefined : "PostgreSQL's server");
const RUNS = [
  { setup: 'postgres', kinds: Object.keys(FAULTS).filter((kind) => kind !== 'kill-broker'), lack },
  { setup: 'kafka', kinds: ['kill-broker'], lack: lack ?? (findKafkaFault() && 'Java and Maven, for Kafka') },
];

// Both runs mostly wait.
describe.concurrent('faults on three hosts repeat no effect, lose nothing and pass no stop', () => {
  for (const { setup, kinds, lack } of RUNS) {
    test.skipIf(lack)(
      lack ? `on ${setup} (skipped: it needs ${lack})` : `on ${setup}`,
      async ({ expect }) => {
        if (setup === 'kafka') await resolveClasspath();
        const summary = await runInSandbox({ setup, kinds, seed: 1, jobsPerSecond: 4 });
        expect(summary.violations, `The evidence is in ${summary.evidence}`).toEqual([]);
        expect(Object.keys(summary.faultsByKind)).toEqual(kinds.toSorted());
        expect(summary.effects).toBeGreaterThan(0);
        expect(summary.acknowledged.stops).toBeGreaterThan(0);
      },
      600_000,
    );
  }
});
