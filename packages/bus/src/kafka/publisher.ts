import { InputError } from '@countersign/core';
import type { Producer, TopicMessages } from 'kafkajs';
import { BusUnavailableError, describeFailure, Reconnecting, type Clients } from './client.ts';
import type { Topics } from './topics.ts';

/** The most in one send, and so in one message. By default a broker takes 1 MiB for each partition. */
const MAX_SEND_BYTES = 1_000_000;
const MAX_WAITING_BYTES = 64_000_000;
/** The most that Kafka's framing adds to a record. */
const RECORD_OVERHEAD_BYTES = 32;

interface OutgoingRecord {
  readonly topic: string;
  readonly key: string;
  readonly value: Buffer;
}

interface WaitingRecord extends OutgoingRecord {
  /** Set on the last record of each call to `publish`. */
  readonly caller?: { readonly resolve: () => void; readonly reject: (error: Error) => void };
}

const sizeOf = ({ key, value }: OutgoingRecord) =>
  Buffer.byteLength(key) + value.length + RECORD_OVERHEAD_BYTES;

/**
 * Has one send in flight at a time, so that a retry cannot reorder messages. Records that arrive meanwhile form
 * the next send.
 */
export class Publisher {
  private readonly producer: Reconnecting<Producer>;
  private waiting: WaitingRecord[] = [];
  private waitingBytes = 0;
  private sending: Promise<void> | undefined;

  constructor(
    clients: Clients,
    private readonly topics: Topics,
  ) {
    this.producer = new Reconnecting(() => clients.producer());
  }

  async publish(records: readonly OutgoingRecord[]): Promise<void> {
    const last = records.at(-1);
    if (!last) return;
    const tooLarge = records.find((record) => sizeOf(record) > MAX_SEND_BYTES);
    if (tooLarge) {
      throw new InputError(`A message for ${tooLarge.topic} is over the limit of ${MAX_SEND_BYTES} bytes.`);
    }
    if (this.waitingBytes > MAX_WAITING_BYTES) throw new Error('Too many messages are waiting for Kafka.');
    this.waitingBytes += records.reduce((sum, record) => sum + sizeOf(record), 0);
    await new Promise<void>((resolve, reject) => {
      for (const record of records.slice(0, -1)) this.waiting.push(record);
      this.waiting.push({ ...last, caller: { resolve, reject } });
      this.sending ??= this.sendAll();
    });
  }

  private async sendAll(): Promise<void> {
    while (this.waiting.length > 0) {
      const batch = this.takeBatch();
      try {
        await this.send(batch);
        for (const { caller } of batch) caller?.resolve();
      } catch (error) {
        // The waiting records fail too. Otherwise they would overtake the failed ones, which their caller will
        // send again.
        const failure = new BusUnavailableError(
          `Kafka did not take the messages: ${describeFailure(error)}.`,
        );
        for (const { caller } of [...batch, ...this.waiting]) caller?.reject(failure);
        this.waiting = [];
        this.waitingBytes = 0;
      }
    }
    this.sending = undefined;
  }

  private takeBatch(): WaitingRecord[] {
    let sizeBytes = 0;
    const firstLeft = this.waiting.findIndex((record) => (sizeBytes += sizeOf(record)) > MAX_SEND_BYTES);
    const batch = this.waiting.splice(0, firstLeft < 0 ? this.waiting.length : firstLeft);
    for (const record of batch) this.waitingBytes -= sizeOf(record);
    return batch;
  }

  private async send(batch: readonly OutgoingRecord[]): Promise<void> {
    const topicMessages: TopicMessages[] = [...new Set(batch.map(({ topic }) => topic))].map((topic) => ({
      topic,
      messages: batch.filter((record) => record.topic === topic).map(({ key, value }) => ({ key, value })),
    }));
    const attempt = () => this.producer.use((producer) => producer.sendBatch({ topicMessages, acks: -1 }));
    // The first failure may be only a deleted topic, or a connection that a restart of the broker ended.
    await attempt().catch(() => this.topics.ensure().then(attempt));
  }

  async close(): Promise<void> {
    await this.sending;
    await this.producer.disconnect();
  }
}
