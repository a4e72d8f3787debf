import kafkajs from 'kafkajs';
import { startOwnKafka } from '../support/kafka.ts';
import { ADDRESSES } from './network.ts';
import { until } from './waiting.ts';

/** Kafka's own defaults would wait nine seconds for a dead broker, and give it no partition back for five minutes. */
const PROPERTIES = {
  'broker.session.timeout.ms': 4000,
  'broker.heartbeat.interval.ms': 500,
  'leader.imbalance.check.interval.seconds': 10,
};

/** Each look connects anew, and what it waits for takes seconds. */
const LOOK_PAUSE_MS = 500;

export const KAFKA_SETTINGS = {
  COUNTERSIGN_KAFKA_PARTITIONS: '3',
  COUNTERSIGN_KAFKA_SESSION_TIMEOUT_MS: '4000',
};

export async function startBrokers() {
  const { brokers, nodes } = await startOwnKafka({
    brokerCount: 3,
    host: ADDRESSES.kafka,
    properties: PROPERTIES,
  });

  let restarting;

  /** As the brokers other than `dead` see them. None, while they cannot say. */
  async function partitions(dead?) {
    const living = brokers.filter((address) => address !== dead?.address);
    const admin = new kafkajs.Kafka({ brokers: living, logLevel: 0, retry: { retries: 0 } }).admin();
    try {
      await admin.connect();
      const { topics } = await admin.fetchTopicMetadata();
      return topics
        .filter(({ name }) => name.startsWith('countersign.'))
        .flatMap((topic) => topic.partitions);
    } catch {
      return [];
    } finally {
      await admin.disconnect();
    }
  }
  const whenPartitions = (what, isWanted, dead?) =>
    until(
      what,
      async () => {
        const all = await partitions(dead);
        return all.length > 0 && all.every(isWanted) && all;
      },
      LOOK_PAUSE_MS,
    );

  return {
    addresses: brokers,
    nodes,
    /** Gives Countersign's partitions, once each has three replicas in step. */
    async whenWhole() {
      await restarting;
      return whenPartitions('three replicas of each partition', ({ isr }) => isr.length === 3);
    },
    /** A broker is slow to start, so other faults go on meanwhile. `whenWhole` reports a failure. */
    restart: (node) => void (restarting = node.start()).catch(() => undefined),
    whenReplaced: (dead) =>
      whenPartitions('new leaders', ({ leader }) => leader > 0 && leader !== dead.id, dead),
  };
}
