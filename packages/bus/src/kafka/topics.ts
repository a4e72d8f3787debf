import { InputError } from '@countersign/core';
import { pause } from '@countersign/process';
import type { Admin, ITopicMetadata, KafkaJSAggregateError } from 'kafkajs';
import { describeFailure, Reconnecting, type Clients } from './client.ts';
import { loadKafkaJs } from './kafkajs.ts';
import {
  ALL_TOPICS,
  ANSWERS_TOPIC,
  INTAKE_TOPIC,
  kafkaTopicName,
  MAX_INTAKE_MESSAGE_BYTES,
  type Settings,
} from './options.ts';
import { adviceOn, minInSyncFor, WANTED_REPLICAS } from './replicas.ts';

const LEADER_POLL_MS = 100;
const MAX_LEADER_POLLS = 100;
const HOUR_MS = 3_600_000;
const MIN_IN_SYNC = 'min.insync.replicas';

/** Erasure does not reach these two, so they are kept only briefly. Kafka deletes whole segments. */
const OWN_SETTINGS: Readonly<Record<string, Readonly<Record<string, number>>>> = {
  [INTAKE_TOPIC]: {
    'retention.ms': 24 * HOUR_MS,
    'segment.ms': 4 * HOUR_MS,
    'max.message.bytes': MAX_INTAKE_MESSAGE_BYTES,
  },
  [ANSWERS_TOPIC]: { 'retention.ms': HOUR_MS, 'segment.ms': 4 * HOUR_MS },
};

const lacksBrokers = (error: unknown): boolean =>
  ((error as Partial<KafkaJSAggregateError>).errors ?? []).some(
    (one) => (one as { type?: string }).type === 'INVALID_REPLICATION_FACTOR',
  );

/** Keeps our topics in existence, and measures how far groups are behind on them. */
export class Topics {
  private readonly admin: Reconnecting<Admin>;
  private readonly names: string[];
  private known: readonly ITopicMetadata[] = [];
  private readonly leaders = new Map<string, number[]>();
  private ensuring: Promise<void> | undefined;

  constructor(
    clients: Pick<Clients, 'admin'>,
    private readonly settings: Settings,
    private readonly closing: AbortSignal,
  ) {
    this.admin = new Reconnecting(() => clients.admin());
    this.names = ALL_TOPICS.map((topic) => kafkaTopicName(topic, settings.namespace));
  }

  /** Resolves once every topic exists and has leaders. Callers at the same time share one attempt. */
  ensure(): Promise<void> {
    this.ensuring ??= this.requireLeaders()
      .catch(() => this.repair())
      .finally(() => (this.ensuring = undefined));
    return this.ensuring;
  }

  /** Which broker led each partition at the last `ensure`. */
  leadersOf(topic: string): readonly number[] {
    return this.leaders.get(topic) ?? [-1];
  }

  private async requireLeaders(): Promise<void> {
    const { topics } = await this.admin.use((admin) => admin.fetchTopicMetadata({ topics: this.names }));
    this.known = topics;
    for (const { name, partitions } of topics) {
      const inOrder = partitions.toSorted((left, right) => left.partitionId - right.partitionId);
      this.leaders.set(
        name,
        inOrder.map(({ leader }) => leader),
      );
    }
    const leaderless = topics.find(({ partitions }) => partitions.some(({ leader }) => leader < 0));
    if (leaderless) throw new Error(`a partition of ${leaderless.name} has no leader`);
  }

  private async repair(): Promise<void> {
    await this.admin.use((admin) => this.createMissing(admin));
    // kafkajs's own wait gives up when a broker has not yet heard of a new topic.
    for (let poll = 1; ; poll++) {
      try {
        await this.requireLeaders();
        return;
      } catch (error) {
        if (poll === MAX_LEADER_POLLS || this.closing.aborted) throw error;
      }
      await pause(LEADER_POLL_MS, this.closing);
      await this.admin.use((admin) => this.createMissing(admin));
    }
  }

  private async createMissing(admin: Admin): Promise<void> {
    const existing = new Set(await admin.listTopics());
    const { namespace, replicationFactor, logger } = this.settings;
    const missing = ALL_TOPICS.filter((topic) => !existing.has(kafkaTopicName(topic, namespace)));
    if (missing.length === 0) return;
    const names = missing.map((topic) => kafkaTopicName(topic, namespace));
    // Kafka lists only the brokers that are up, but also places replicas on those that are down. So we ask for the most.
    for (let replicas = replicationFactor ?? WANTED_REPLICAS; ; replicas--) {
      try {
        const topics = missing.map((topic) => this.specify(topic, replicas));
        if (await admin.createTopics({ topics, waitForLeaders: false }))
          logger.info({ topics: names, replicas }, 'Created Kafka topics');
        return;
      } catch (error) {
        if (replicationFactor === undefined && replicas > 1 && lacksBrokers(error)) continue;
        throw new InputError(`cannot create ${names.join(', ')}: ${describeFailure(error)}`, {
          cause: error,
        });
      }
    }
  }

  private specify(topic: string, replicas: number) {
    const settings = { [MIN_IN_SYNC]: minInSyncFor(replicas), ...OWN_SETTINGS[topic] };
    return {
      topic: kafkaTopicName(topic, this.settings.namespace),
      numPartitions: this.settings.partitions,
      replicationFactor: replicas,
      configEntries: Object.entries(settings).map(([name, value]) => ({ name, value: String(value) })),
    };
  }

  /** Warns of topics that would not survive the loss of a broker as well as this cluster allows. */
  async reviewReplicas(): Promise<void> {
    const { replicationFactor, logger } = this.settings;
    const { brokers } = await this.admin.use((admin) => admin.describeCluster());
    if (brokers.length === 1) return;
    const { TOPIC } = (await loadKafkaJs()).ConfigResourceTypes;
    const resources = this.names.map((name) => ({ type: TOPIC, name, configNames: [MIN_IN_SYNC] }));
    // This needs a right that nothing else does, so an account may well lack it.
    const described = await this.admin
      .use((admin) => admin.describeConfigs({ resources, includeSynonyms: false }))
      .catch(() => undefined);
    const found = this.known.map(({ name, partitions }) => {
      const entry = described?.resources.find(({ resourceName }) => resourceName === name)?.configEntries[0];
      const replicas = Math.min(...partitions.map((partition) => partition.replicas.length));
      return { topic: name, replicas, minInSync: entry && Number(entry.configValue) };
    });
    const wanted = replicationFactor ?? Math.min(WANTED_REPLICAS, brokers.length);
    for (const { topics, message } of adviceOn(found, wanted)) logger.warn({ topics }, message);
  }

  /** How many messages of a topic the group has yet to take. */
  lag(topic: string, groupId: string): Promise<number> {
    return this.admin.use(async (admin) => {
      const [committed] = await admin.fetchOffsets({ groupId, topics: [topic] });
      const taken = new Map(
        committed?.partitions.map(({ partition, offset }) => [partition, Number(offset)]),
      );
      const behind = (await admin.fetchTopicOffsets(topic)).map(
        ({ partition, low, high }) => Number(high) - Math.max(Number(low), taken.get(partition) ?? 0),
      );
      return behind.reduce((sum, count) => sum + Math.max(count, 0), 0);
    });
  }

  close(): Promise<void> {
    return this.admin.disconnect();
  }
}
