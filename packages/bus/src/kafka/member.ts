import { pause, tryWithin } from '@countersign/process';
import type { EachBatchPayload } from 'kafkajs';
import { BusUnavailableError, describeFailure, type Clients } from './client.ts';
import type { BusLogger } from './options.ts';
import type { Topics } from './topics.ts';

const FIRST_REJOIN_DELAY_MS = 100;
const MAX_REJOIN_DELAY_MS = 2000;
const LAST_COMMIT_TIMEOUT_MS = 1000;
/** Partitions are taken side by side so that their offset commits overlap. */
const CONCURRENT_PARTITIONS = 8;

interface Membership {
  /** The topic and the group, as the broker names them. */
  readonly topic: string;
  readonly groupId: string;
  readonly onBatch: (payload: EachBatchPayload) => Promise<void>;
  /**
   * If so, offsets are committed at each heartbeat. Otherwise they are committed after each batch, which is often
   * one message.
   */
  readonly toleratesRedelivery: boolean;
}

interface MemberDependencies {
  readonly clients: Clients;
  readonly topics: Topics;
  readonly logger: BusLogger;
  readonly closing: AbortSignal;
}

/** One member of a group. kafkajs gives up for good after some failures, so every crash gets a new consumer. */
export class Member {
  /** Why the member is out of its group, or nothing while it is in. */
  reasonOutOfGroup: string | undefined = 'it is still joining';
  readonly ended: Promise<void>;
  private readonly abandoned = new AbortController();
  private readonly stopping: AbortSignal;
  private rejoinDelayMs = FIRST_REJOIN_DELAY_MS;
  private onJoin: (() => void) | undefined;

  constructor(
    readonly membership: Membership,
    private readonly dependencies: MemberDependencies,
  ) {
    this.stopping = AbortSignal.any([dependencies.closing, this.abandoned.signal]);
    this.ended = this.keepConsuming();
  }

  /** Waits for the first join. A member that does not make it in time stops trying. */
  async requireJoined(timeoutMs: number): Promise<void> {
    const joined = new Promise<void>((resolve) => (this.onJoin = resolve));
    await tryWithin(timeoutMs, () => Promise.race([joined, this.ended]));
    if (this.reasonOutOfGroup === undefined) return;
    this.abandoned.abort();
    throw new BusUnavailableError(
      `Cannot join the Kafka group ${this.membership.groupId}: ${this.reasonOutOfGroup}.`,
    );
  }

  private async keepConsuming(): Promise<void> {
    const { logger, topics } = this.dependencies;
    const isStopping = () => this.stopping.aborted;
    while (!isStopping()) {
      try {
        await this.consume();
      } catch (error) {
        if (isStopping()) return;
        this.reasonOutOfGroup = describeFailure(error);
        logger.warn(
          { group: this.membership.groupId, cause: this.reasonOutOfGroup },
          'A Kafka consumer is starting over',
        );
        await pause(this.rejoinDelayMs, this.stopping);
        this.rejoinDelayMs = Math.min(this.rejoinDelayMs * 2, MAX_REJOIN_DELAY_MS);
        // The topics may have been deleted. If this fails, the next consumer fails too and reports the cause.
        if (!isStopping()) await topics.ensure().catch(() => undefined);
      }
    }
  }

  /** Resolves when told to stop, and rejects on a crash. */
  private async consume(): Promise<void> {
    const { topic, groupId, onBatch, toleratesRedelivery } = this.membership;
    const consumer = this.dependencies.clients.consumer(groupId);
    let stop = (): void => undefined;
    const end = new Promise<Error | undefined>((resolve) => {
      stop = () => resolve(undefined);
      consumer.on(consumer.events.CRASH, ({ payload }) => resolve(payload.error));
    });
    this.stopping.addEventListener('abort', stop);
    let latest: EachBatchPayload | undefined;
    // A failed commit does no harm, because the next one includes its offsets.
    const commit = async () =>
      latest?.commitOffsetsIfNecessary(latest.uncommittedOffsets()).catch(() => undefined);
    consumer.on(consumer.events.HEARTBEAT, () => void commit());
    consumer.on(consumer.events.GROUP_JOIN, () => {
      this.reasonOutOfGroup = undefined;
      this.rejoinDelayMs = FIRST_REJOIN_DELAY_MS;
      this.onJoin?.();
    });
    try {
      await consumer.connect();
      // Starting at the end would skip what arrives before the first commit, or on a re-created topic.
      await consumer.subscribe({ topic, fromBeginning: true });
      await consumer.run({
        eachBatch: (payload) => {
          if (toleratesRedelivery) latest = payload;
          return onBatch(payload);
        },
        autoCommit: !toleratesRedelivery,
        eachBatchAutoResolve: false,
        partitionsConsumedConcurrently: CONCURRENT_PARTITIONS,
      });
      const crash = await end;
      if (crash) throw crash;
      await tryWithin(LAST_COMMIT_TIMEOUT_MS, commit);
    } finally {
      this.stopping.removeEventListener('abort', stop);
      await consumer.disconnect().catch(() => undefined);
    }
  }
}
