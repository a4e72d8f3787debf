import { messageOf } from '@countersign/core';
import { pace, tryWithin } from '@countersign/process';
import type { EachBatchPayload } from 'kafkajs';
import { HEARTBEAT_INTERVAL_MS } from './client.ts';
import { UnreadableMessageError } from './framing.ts';
import type { BusLogger } from './options.ts';
import type { FetchedRecord } from './record-batches.ts';

const MAX_CAUSE_CHARACTERS = 300;
/** A long batch lets other work use the thread after this many records. */
const RECORDS_IN_A_SLICE = 8;

/** Where an unreadable message is, and why. A batch that could not be opened spans several offsets. */
export interface DeadLetter {
  readonly topic: string;
  readonly partition: number;
  readonly offset: string;
  readonly lastOffset: string;
  readonly group: string;
  readonly cause: string;
  readonly timeMs: number;
}

export interface Recipient {
  readonly groupId: string;
  /** The most messages that are handled, or on their way to the dead-letter topic, at once. */
  readonly concurrency: number;
  /** Work that the recipient bounds by itself may go on after this, and no longer counts towards `concurrency`. */
  readonly handle: (value: Buffer, key: string) => undefined | Promise<{ ended: Promise<void> } | undefined>;
}

type Place = Pick<DeadLetter, 'topic' | 'partition' | 'offset' | 'group'>;

/**
 * Hands records over in order without waiting for each to end, and stops taking more while the recipient
 * is full. A record counts as consumed once it is handed over, so a crash loses those under way.
 */
export class Delivery {
  private readonly running = new Set<Promise<void>>();
  private readonly goingOn = new Set<Promise<void>>();
  private readonly waitingForRoom = new Set<() => void>();

  constructor(
    private readonly recipient: Recipient,
    private readonly publishDeadLetter: (letter: DeadLetter) => Promise<void>,
    private readonly logger: BusLogger,
  ) {}

  async take(payload: EachBatchPayload): Promise<void> {
    const { topic, partition, messages } = payload.batch;
    for (const [index, record] of messages.entries()) {
      if (index > 0 && index % RECORDS_IN_A_SLICE === 0) await pace();
      // kafkajs sends no heartbeats while a batch is handled. On a rebalance this throws, and the consumer
      // rejoins.
      await payload.heartbeat();
      while (payload.isRunning() && this.running.size >= this.recipient.concurrency) {
        await this.waitForRoom();
        await payload.heartbeat();
      }
      if (!payload.isRunning()) return;
      const handling = this.deliver(topic, partition, record).finally(() => {
        this.running.delete(handling);
        for (const wake of this.waitingForRoom) wake();
      });
      this.running.add(handling);
      payload.resolveOffset(record.offset);
    }
  }

  private async waitForRoom(): Promise<void> {
    let wake = (): void => undefined;
    const room = new Promise<void>((resolve) => (wake = resolve));
    this.waitingForRoom.add(wake);
    await tryWithin(HEARTBEAT_INTERVAL_MS, () => room);
    this.waitingForRoom.delete(wake);
  }

  private async deliver(topic: string, partition: number, record: FetchedRecord): Promise<void> {
    const { key, value, offset, unreadableBatch } = record;
    const place = { topic, partition, offset, group: this.recipient.groupId };
    try {
      if (!value) throw new UnreadableMessageError(unreadableBatch?.cause ?? 'it has no value');
      const rest = await this.recipient.handle(value, key?.toString() ?? '');
      if (rest) this.follow(place, rest.ended);
    } catch (error) {
      await this.report(error, place, unreadableBatch?.firstOffset);
    }
  }

  /** This keeps no hold on the record, whose bytes are part of a whole fetch. */
  private follow(place: Place, ended: Promise<void>): void {
    const following = ended
      .catch((error: unknown) => this.report(error, place))
      .finally(() => this.goingOn.delete(following));
    this.goingOn.add(following);
  }

  private async report(error: unknown, place: Place, firstOffset = place.offset): Promise<void> {
    if (!(error instanceof UnreadableMessageError)) {
      this.logger.error(
        { ...place, ...withoutMessage(error) },
        'A handler failed, and its message is dropped',
      );
      return;
    }
    await this.deadLetter({
      ...place,
      offset: firstOffset,
      lastOffset: place.offset,
      cause: error.message.slice(0, MAX_CAUSE_CHARACTERS),
      timeMs: Date.now(),
    });
  }

  private async deadLetter(letter: DeadLetter): Promise<void> {
    this.logger.warn(letter, 'Skipped an unreadable message');
    await this.publishDeadLetter(letter).catch((error: unknown) => {
      this.logger.error({ ...letter, failure: messageOf(error) }, 'Could not publish a dead letter');
    });
  }

  async drain(): Promise<void> {
    await Promise.all(this.running);
    await Promise.all(this.goingOn);
  }
}

/** An error's message may quote what the handler was reading, as a JSON parser's does. */
function withoutMessage(error: unknown): { error: string; stack?: string } {
  if (!(error instanceof Error)) return { error: typeof error };
  const frames = error.stack?.split('\n').slice(error.message.split('\n').length);
  return { error: error.name, stack: frames?.join('\n') };
}
