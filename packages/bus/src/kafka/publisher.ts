import { InputError } from '@countersign/core';
import { pause } from '@countersign/process';
import type { Producer, TopicMessages } from 'kafkajs';
import { BusUnavailableError, describeFailure, Reconnecting, type Clients } from './client.ts';
import { NEW_LEADER_TIMEOUT_MS } from './replicas.ts';
import type { Topics } from './topics.ts';

/** The most in one send, and so in one message. By default a broker takes 1 MiB for each partition. */
const MAX_SEND_BYTES = 1_000_000;
const MAX_WAITING_BYTES = 64_000_000;
/** The most that Kafka's framing adds to a record. */
const RECORD_OVERHEAD_BYTES = 32;
const RETRY_PAUSE_MS = 500;

interface OutgoingRecord {
  readonly topic: string;
  readonly key: string;
  readonly value: Buffer;
}

interface WaitingRecord extends OutgoingRecord {
  readonly sizeBytes: number;
  /** Shared by the records of one call to `publish`. */
  readonly caller: { unsent: number; readonly resolve: () => void; readonly reject: (error: Error) => void };
}

/** The records for one partition. They stay here until the broker has them. */
interface Queue {
  readonly topic: string;
  readonly partition: number;
  readonly records: WaitingRecord[];
  isSending?: boolean;
  failingSinceMs?: number;
}

/** The first records of some queues, which go in one request. */
type Send = Map<Queue, readonly WaitingRecord[]>;

const sizeOf = ({ key, value }: OutgoingRecord) =>
  Buffer.byteLength(key) + value.length + RECORD_OVERHEAD_BYTES;

const nameOf = ({ topic, partition }: Pick<Queue, 'topic' | 'partition'>) => `${topic} ${partition}`;

function byTopic(records: readonly OutgoingRecord[]): TopicMessages[] {
  return [...new Set(records.map(({ topic }) => topic))].map((topic) => ({
    topic,
    messages: records.filter((record) => record.topic === topic).map(({ key, value }) => ({ key, value })),
  }));
}

/**
 * A partition has one send in flight at a time, so that a retry cannot reorder its messages. Partitions with the same
 * leader share their sends, and wait for no other broker's. Records that arrive meanwhile form the next send.
 */
export class Publisher {
  private readonly queues = new Map<string, Queue>();
  private readonly producers = new Map<string, Reconnecting<Producer>>();
  private readonly sendingByRoute = new Map<string, Promise<void>>();
  private waitingBytes = 0;

  constructor(
    private readonly clients: Pick<Clients, 'producer' | 'partitionOf'>,
    private readonly topics: Pick<Topics, 'ensure' | 'leadersOf'>,
    private readonly closing: AbortSignal,
  ) {}

  async publish(records: readonly OutgoingRecord[]): Promise<void> {
    if (records.length === 0) return;
    const tooLarge = records.find((record) => sizeOf(record) > MAX_SEND_BYTES);
    if (tooLarge) {
      throw new InputError(`A message for ${tooLarge.topic} is over the limit of ${MAX_SEND_BYTES} bytes.`);
    }
    if (this.waitingBytes > MAX_WAITING_BYTES) throw new Error('Too many messages are waiting for Kafka.');
    await new Promise<void>((resolve, reject) => {
      const caller = { unsent: records.length, resolve, reject };
      for (const record of records) {
        const sizeBytes = sizeOf(record);
        this.queueFor(record).records.push({ caller, sizeBytes, ...record });
        this.waitingBytes += sizeBytes;
      }
      this.startSends();
    });
  }

  private queueFor({ topic, key }: OutgoingRecord): Queue {
    const partition = this.clients.partitionOf(key, this.topics.leadersOf(topic).length);
    const queue = this.queues.get(nameOf({ topic, partition })) ?? { topic, partition, records: [] };
    this.queues.set(nameOf(queue), queue);
    return queue;
  }

  /** What has failed goes apart, in case the fault is its topic's and not the broker's. */
  private routeOf({ topic, partition, failingSinceMs }: Queue): string {
    const leader = String(this.topics.leadersOf(topic)[partition]);
    return failingSinceMs === undefined ? leader : `${leader} ${topic}`;
  }

  private startSends(): void {
    const ready = new Map<string, Queue[]>();
    for (const queue of this.queues.values()) {
      const route = this.routeOf(queue);
      if (!queue.isSending && !this.sendingByRoute.has(route))
        ready.set(route, [...(ready.get(route) ?? []), queue]);
    }
    for (const [route, queues] of ready) {
      const sending = this.attempt(route, takeSend(queues)).then(() => {
        this.sendingByRoute.delete(route);
        this.startSends();
      });
      this.sendingByRoute.set(route, sending);
    }
  }

  private async attempt(route: string, send: Send): Promise<void> {
    const producer = this.producers.get(route) ?? new Reconnecting(() => this.clients.producer());
    this.producers.set(route, producer);
    try {
      const topicMessages = byTopic([...send.values()].flat());
      await producer.use((connected) => connected.sendBatch({ topicMessages, acks: -1 }));
      for (const [queue, { length }] of send) {
        queue.failingSinceMs = undefined;
        for (const { caller } of this.remove(queue, length)) if (--caller.unsent === 0) caller.resolve();
      }
    } catch (error) {
      await this.recover([...send.keys()], error);
    }
    for (const queue of send.keys()) {
      queue.isSending = false;
      // It goes to the back, so that a busy partition cannot fill every send.
      this.queues.delete(nameOf(queue));
      if (queue.records.length > 0) this.queues.set(nameOf(queue), queue);
    }
  }

  /** Keeps the records for another attempt while Kafka answers, and may yet choose another leader. */
  private async recover(queues: readonly Queue[], error: unknown): Promise<void> {
    // A first failure may be only a deleted topic, or a connection that a restart of the broker ended.
    if (queues.some(({ failingSinceMs }) => failingSinceMs !== undefined))
      await pause(RETRY_PAUSE_MS, this.closing);
    const mayRetry =
      !this.closing.aborted &&
      (await this.topics.ensure().then(
        () => true,
        () => false,
      ));
    const failure = new BusUnavailableError(`Kafka did not take the messages: ${describeFailure(error)}.`);
    for (const queue of queues) {
      queue.failingSinceMs ??= performance.now();
      if (mayRetry && performance.now() - queue.failingSinceMs < NEW_LEADER_TIMEOUT_MS) continue;
      // The partition's later records fail too. Otherwise they would overtake those that their caller sends again.
      for (const { caller } of this.remove(queue, queue.records.length)) caller.reject(failure);
    }
  }

  private remove(queue: Queue, count: number): WaitingRecord[] {
    const removed = queue.records.splice(0, count);
    for (const { sizeBytes } of removed) this.waitingBytes -= sizeBytes;
    return removed;
  }

  async close(): Promise<void> {
    while (this.sendingByRoute.size > 0) await Promise.all(this.sendingByRoute.values());
    await Promise.all([...this.producers.values()].map((producer) => producer.disconnect()));
  }
}

function takeSend(queues: readonly Queue[]): Send {
  const send: Send = new Map();
  let roomBytes = MAX_SEND_BYTES;
  for (const queue of queues) {
    const firstLeft = queue.records.findIndex(({ sizeBytes }) => (roomBytes -= sizeBytes) < 0);
    if (firstLeft === 0) break;
    queue.isSending = true;
    send.set(queue, queue.records.slice(0, firstLeft < 0 ? undefined : firstLeft));
  }
  return send;
}
