import { pause } from '@countersign/process';
import type { Admin } from 'kafkajs';
import { Reconnecting, type Clients } from './client.ts';
import { ALL_TOPICS, kafkaTopicName, type Settings } from './options.ts';

const LEADER_POLL_MS = 100;
const MAX_LEADER_POLLS = 100;

/** Keeps our topics in existence, and measures how far groups are behind on them. */
export class Topics {
  private readonly admin: Reconnecting<Admin>;
  private readonly names: string[];
  private ensuring: Promise<void> | undefined;

  constructor(
    clients: Clients,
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

  private async requireLeaders(): Promise<void> {
    const { topics } = await this.admin.use((admin) => admin.fetchTopicMetadata({ topics: this.names }));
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
    const missing = this.names.filter((name) => !existing.has(name));
    if (missing.length === 0) return;
    const { partitions: numPartitions, replicationFactor, logger } = this.settings;
    const topics = missing.map((topic) => ({ topic, numPartitions, replicationFactor }));
    if (await admin.createTopics({ topics, waitForLeaders: false })) {
      logger.info({ topics: missing }, 'Created Kafka topics');
    }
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
