import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { findKafkaFault } from './infra/kafka/classpath.js';
import { useBundledSource } from './test/support/bundled-source.js';
import { hasPostgres } from './test/support/postgres-server.ts';

/** These replace modules or set the environment, so each needs a process of its own. */
const CHANGE_THEIR_PROCESS = [
  'packages/expressions/src/standard.test.ts',
  'packages/host/src/telemetry/tracing.test.ts',
];

const ON_KAFKA = ['test/{cluster,kafka}/*.test.ts', 'test/client/kafka.test.ts'];
const ON_POSTGRES = ['test/postgres/*.test.ts'];
/** The server by itself. CI runs these on two versions of Node. */
const EMBEDDED = ['test/{e2e,embedded,connectors,formats,operating}/*.test.ts'];

/**
 * The files of test/e2e that run again on separate services. Every service runs once, unless it has a count here, and
 * the log is on the EventStoreDB stand-in, unless another store is named.
 */
const END_TO_END_ON_CLUSTER = {
  'test/e2e/faults.test.ts': { store: hasPostgres ? 'postgres' : 'sqlite', counts: { executor: 2 } },
  'test/e2e/races.test.ts': { counts: { approval: 2, executor: 2 } },
  'test/e2e/containment.test.ts': { counts: { executor: 2 } },
  'test/e2e/refunds.test.ts': { counts: { proposer: 2 } },
  'test/e2e/access.test.ts': {},
  // One instance makes a link, and another must know it.
  'test/e2e/confirmation-links.test.ts': { inProcess: true, counts: { approval: 2 } },
  // The projector erases, and the approval service must see that.
  'test/e2e/audit.test.ts': {},
  // The approval service starts a session, and the proposer must accept it.
  'test/e2e/inbox.test.ts': {},
};

/** Without Kafka such files are left out. The suites in test/cluster are then reported as skipped, and say why. */
const hasKafka = !findKafkaFault();
const ifKafka = (files) => (hasKafka ? files : []);

/** A long file that starts last would run on alone, so these start first, in this order. */
const LONGEST = [
  'test/inbox/chromium.test.ts',
  'test/hosts/faults.test.ts',
  'test/coding-agents/agents.test.ts',
  'test/cluster/faults-under-load.test.ts',
  'test/kafka/bus.test.ts',
  'test/e2e/faults.test.ts',
  'test/install/install.test.ts',
  'test/python/pytest.test.ts',
  'test/simulation/simulation.test.ts',
  'test/retail/recorded.test.ts',
];

class LongestFirst extends BaseSequencer {
  async sort(files) {
    const rankOf = ({ moduleId, project }) => {
      const rank = LONGEST.findIndex((path) => moduleId.endsWith(path));
      return rank >= 0 ? rank : LONGEST.length + this.ctx.projects.indexOf(project);
    };
    return (await super.sort(files)).sort((one, other) => rankOf(one) - rankOf(other));
  }
}

const project = (name, { exclude = [], plugins = [useBundledSource], ...options }) => ({
  plugins,
  test: {
    name,
    // Loading the packages afresh for each file would take longer than most files' tests.
    isolate: false,
    exclude: ['**/node_modules/**', ...exclude],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Most polls are requests to a server, so quicker ones would cost more processor time than they save in waiting.
    expect: { poll: { timeout: 60_000, interval: 75 }, requireAssertions: true },
    ...options,
  },
});

/** Starting a cluster, or simulating hundreds of seeds, is slow on a busy machine. */
const PATIENT = { testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    // Tests spend part of their time waiting for leases and restarts. One more worker than cores fills that.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: LongestFirst },
    // Each project has workers of its own, which must load the packages again, so there are few of them.
    // Those with the longest files come first.
    projects: [
      project('cluster', {
        include: [...ON_KAFKA, ...ifKafka(Object.keys(END_TO_END_ON_CLUSTER))],
        globalSetup: 'test/support/kafka.ts',
        provide: { clusterByFile: END_TO_END_ON_CLUSTER },
        ...PATIENT,
      }),
      project('interfaces', {
        include: ['test/**/*.test.ts'],
        exclude: [...ON_KAFKA, ...ON_POSTGRES, ...EMBEDDED],
        ...PATIENT,
      }),
      project('postgres', {
        // Without PostgreSQL, the suites in test/postgres are reported as skipped.
        include: [...ON_POSTGRES, ...(hasPostgres ? ['test/e2e/*.test.ts'] : [])],
        globalSetup: 'test/support/shared-postgres.ts',
      }),
      project('embedded', { include: EMBEDDED }),
      project('unit', {
        include: ['{packages,services}/**/*.test.ts'],
        exclude: CHANGE_THEIR_PROCESS,
        plugins: [],
      }),
      project('unit-isolated', { include: CHANGE_THEIR_PROCESS, plugins: [], isolate: true }),
    ],
  },
});
