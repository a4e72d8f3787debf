import { expect, test } from 'vitest';
import { ALL_TOPICS, completeOptions } from './options.ts';
import { Topics } from './topics.ts';

/** Ensures and reviews the topics on a cluster that has `registered` brokers, of which `up` are running. */
async function startOn({ registered, up = registered, existing, mayDescribe = true, ...options }) {
  const made = new Map(existing ? ALL_TOPICS.map((topic) => [topic, existing]) : []);
  const admin = {
    connect: async () => undefined,
    disconnect: async () => undefined,
    listTopics: async () => [...made.keys()],
    describeCluster: async () => ({ brokers: Array(up).fill({}) }),
    async createTopics({ topics }) {
      for (const { topic, replicationFactor: replicas, configEntries } of topics) {
        const error = Object.assign(new Error('too few brokers'), { type: 'INVALID_REPLICATION_FACTOR' });
        if (replicas > registered) throw Object.assign(new Error(), { errors: [error] });
        const { value } = configEntries.find(({ name }) => name === 'min.insync.replicas');
        made.set(topic, { replicas, minInSync: Number(value) });
      }
      return true;
    },
    fetchTopicMetadata: async ({ topics }) => ({
      topics: topics.map((name) => ({
        name,
        partitions: [{ partitionId: 0, leader: 1, replicas: Array(made.get(name).replicas) }],
      })),
    }),
    async describeConfigs({ resources }) {
      if (!mayDescribe) throw new Error('not authorized');
      const entriesOf = (name) => [{ configValue: `${made.get(name).minInSync}` }];
      return {
        resources: resources.map(({ name }) => ({ resourceName: name, configEntries: entriesOf(name) })),
      };
    },
  };
  const warnings = [];
  const logger = { info() {}, warn: (_, text) => warnings.push(text) };
  const settings = completeOptions({ brokers: ['kafka:9092'], logger, ...options });
  const topics = new Topics({ admin: () => admin }, settings, new AbortController().signal);
  await topics.ensure();
  await topics.reviewReplicas();
  return { made: [...made.values()], warnings };
}

test.each([
  [{ registered: 5 }, 3, 2],
  [{ registered: 3 }, 3, 2],
  [{ registered: 3, up: 2 }, 3, 2],
  [{ registered: 2 }, 2, 1],
  [{ registered: 1 }, 1, 1],
  [{ registered: 3, replicationFactor: 1 }, 1, 1],
])('on %j, new topics get %i replicas, of which %i must be in sync', async (given, replicas, minInSync) => {
  expect(await startOn(given)).toEqual({
    made: ALL_TOPICS.map(() => ({ replicas, minInSync })),
    warnings: [],
  });
});

test('a replication factor that was asked for is never lowered', async () => {
  await expect(startOn({ registered: 2, replicationFactor: 3 })).rejects.toThrow(
    /^cannot create countersign\..*: too few brokers$/,
  );
});

test.each([
  [{ replicas: 1, minInSync: 1 }, 'kafka-reassign-partitions'],
  [{ replicas: 3, minInSync: 1 }, 'Set min.insync.replicas=2'],
  [{ replicas: 3, minInSync: 3 }, 'refuse messages while any of their brokers is down'],
])(
  'existing topics with %j are left alone, with a warning that says what to do',
  async (existing, advice) => {
    const { made, warnings } = await startOn({ registered: 3, existing });
    expect(made[0]).toBe(existing);
    expect(warnings).toEqual([expect.stringContaining(advice)]);
  },
);

test('an account that may not read settings still starts, and hears of too few replicas', async () => {
  const { warnings } = await startOn({ registered: 3, existing: { replicas: 1 }, mayDescribe: false });
  expect(warnings).toEqual([expect.stringContaining('fewer than 3 replicas')]);
});
