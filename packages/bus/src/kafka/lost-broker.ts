import { setTimeout as sleep } from 'node:timers/promises';
import { NEW_LEADER_TIMEOUT_MS } from './replicas.ts';

const RETRY_PAUSE_MS = 500;
const COORDINATOR = 'coordinator';
/** The names and types of the errors with which kafkajs says that one broker is gone, or has yet to take over. */
const SIGNS_OF_LOSS: readonly unknown[] = [
  'KafkaJSConnectionError',
  'KafkaJSConnectionClosedError',
  'KafkaJSRequestTimeoutError',
  'KafkaJSBrokerNotFound',
  'KafkaJSLockTimeout',
  'NOT_COORDINATOR_FOR_GROUP',
  'GROUP_COORDINATOR_NOT_AVAILABLE',
  'GROUP_LOAD_IN_PROGRESS',
];

/** The part of kafkajs's `ConsumerGroup` that is changed or used here. */
export interface ConsumerGroup {
  readonly groupId: string;
  readonly cluster: {
    refreshMetadata(): Promise<void>;
    findGroupCoordinator(group: { groupId: string }): Promise<unknown>;
  };
  coordinator: unknown;
  readonly offsetManager: { coordinator: unknown };
  fetch: (this: ConsumerGroup, nodeId: string) => Promise<unknown[]>;
  heartbeat: (this: ConsumerGroup, options: unknown) => Promise<void>;
  commitOffsets: (this: ConsumerGroup, offsets: unknown) => Promise<void>;
  /** Ours. Since when each broker, or the coordinator, has been lost. */
  lostSinceMs?: Map<string, number>;
  /** Ours. It is set during the search for the next coordinator. */
  search?: Promise<void>;
}

function isLoss(error: unknown): boolean {
  const { name, type, cause } = Object(error) as { name?: string; type?: string; cause?: unknown };
  return (
    SIGNS_OF_LOSS.includes(name) || SIGNS_OF_LOSS.includes(type) || (cause !== undefined && isLoss(cause))
  );
}

/** Throws the error, unless it says that `what` was lost, and Kafka may yet replace that. */
function tolerate(group: ConsumerGroup, what: string, error: unknown): void {
  const sinceMs = group.lostSinceMs?.get(what) ?? performance.now();
  if (!isLoss(error) || performance.now() - sinceMs > NEW_LEADER_TIMEOUT_MS) throw error;
  (group.lostSinceMs ??= new Map()).set(what, sinceMs);
}

async function findCoordinator(group: ConsumerGroup): Promise<void> {
  await sleep(RETRY_PAUSE_MS);
  const found = await group.cluster.findGroupCoordinator(group).catch(() => group.coordinator);
  group.coordinator = group.offsetManager.coordinator = found;
  group.search = undefined;
}

function loseCoordinator(group: ConsumerGroup, error: unknown): void {
  tolerate(group, COORDINATOR, error);
  group.search ??= findCoordinator(group);
}

/**
 * When one broker is lost, kafkajs stops reading from all of them, and the consumer that replaces it must wait for its
 * session to end. With this, it reads on from the others and keeps its place in the group. Reading without heartbeats
 * is safe here, because owning a partition is no lock.
 */
export function outlastLostBrokers(prototype: ConsumerGroup): void {
  const { fetch, heartbeat, commitOffsets } = prototype;

  prototype.fetch = async function (nodeId) {
    try {
      const batches = await fetch.call(this, nodeId);
      this.lostSinceMs?.delete(nodeId);
      return batches;
    } catch (error) {
      tolerate(this, nodeId, error);
      await sleep(RETRY_PAUSE_MS);
      // If no broker answers, this throws and the consumer starts over.
      await this.cluster.refreshMetadata();
      return [];
    }
  };

  prototype.heartbeat = async function (options) {
    if (this.search) return;
    try {
      await heartbeat.call(this, options);
      this.lostSinceMs?.delete(COORDINATOR);
    } catch (error) {
      loseCoordinator(this, error);
    }
  };

  prototype.commitOffsets = async function (offsets) {
    // The next commit includes these offsets.
    if (this.search) return;
    await commitOffsets.call(this, offsets).catch((error: unknown) => loseCoordinator(this, error));
  };
}
