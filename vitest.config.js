import { defineConfig } from 'vitest/config';
import { findKafkaFault } from './infra/kafka/classpath.js';

const shared = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 25 }, requireAssertions: true },
};

const UNIT = '{packages,services}/**/*.test.ts';

/** These replace modules or set the environment, so each needs a process of its own. */
const CHANGE_THEIR_PROCESS = [
  'packages/expressions/src/standard.test.ts',
  'packages/host/src/telemetry/tracing.test.ts',
];

// Without Kafka, the suites in test/cluster report these as skipped and say why.
const onKafka = (pattern) => (findKafkaFault() ? [] : [pattern]);

const cluster = (name, store, include) => ({
  // Starting a broker and eight processes is slow on a busy machine.
  test: {
    ...shared,
    hookTimeout: 300_000,
    testTimeout: 300_000,
    name,
    include,
    provide: { cluster: { store } },
    globalSetup: 'test/support/kafka.ts',
  },
});

export default defineConfig({
  test: {
    ...shared,
    globalSetup: 'test/support/build.ts',
    // Tests mostly wait for the processes that they start.
    maxWorkers: 2,
    projects: [
      {
        test: {
          ...shared,
          name: 'unit',
          include: [UNIT],
          exclude: ['**/node_modules/**', ...CHANGE_THEIR_PROCESS],
          // Loading the packages afresh for each file takes longer than its tests.
          isolate: false,
        },
      },
      {
        test: {
          ...shared,
          name: 'embedded',
          include: ['test/**/*.test.ts', ...CHANGE_THEIR_PROCESS],
          exclude: ['**/node_modules/**', 'test/cluster/**'],
        },
      },
      cluster('cluster', 'eventstoredb', ['test/cluster/*.test.ts', ...onKafka('test/e2e/*.test.ts')]),
      cluster('cluster-sqlite', 'sqlite', onKafka('test/e2e/faults.test.ts')),
    ],
  },
});
