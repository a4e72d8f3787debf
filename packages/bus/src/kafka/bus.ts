import { setMaxListeners } from 'node:events';
import { InputError } from '@countersign/core';
import { DeadlineError, withDeadline } from '@countersign/process';
import type { Bus, Message, Subscription } from '../port.ts';
import { BusUnavailableError, createClients, describeFailure, isOutage, type Clients } from './client.ts';
import { Delivery, type DeadLetter, type Recipient } from './delivery.ts';
import { IntakeTurns, type IntakeWork } from './intake-turns.ts';
import { Member } from './member.ts';
import { loadMessageCodec, type IntakeRequest, type MessageCodec } from './messages.ts';
import {
  ANSWERS_TOPIC,
  DEAD_LETTER_TOPIC,
  INTAKE_TOPIC,
  kafkaGroupName,
  kafkaTopicName,
  completeOptions,
  type KafkaBusOptions,
  type Settings,
} from './options.ts';
import { Publisher } from './publisher.ts';
import { Topics } from './topics.ts';

/** Added to the session time-out, because a join may first have to wait that long for a member that was killed. */
const JOIN_TIMEOUT_MS = 30_000;
const PROBE_TIMEOUT_MS = 3000;
const CLOSE_TIMEOUT_MS = 5000;
/** Event handlers return at once, so this bounds only their dead letters. */
const MAX_DEAD_LETTERS_UNDER_WAY = 1000;

export interface SubscriptionLag {
  /** As given to `subscribe` or `consumeIntake`, without the namespace. */
  readonly topic: string;
  readonly group: string;
  /** How many messages the whole group has yet to take. */
  readonly messages: number;
}

type IntakeHandler = (request: IntakeRequest) => Promise<IntakeWork | undefined>;

export interface KafkaBus extends Bus {
  readonly kind: 'kafka';

  /**
   * Handles requests concurrently, in no fixed order. A request is not delivered again after a crash or a failed
   * handler, because its client resends it. A handler that throws `UnreadableMessageError` makes a dead letter.
   *
   * While too many handlers run, no more is read. So a handler only finds out whose the request is, and returns the
   * rest of the work, which then waits for its turn without holding up the partition.
   */
  consumeIntake(group: string, handler: IntakeHandler): Promise<void>;

  /** Publishes one part of a sealed answer. */
  publishAnswer(receipt: string, value: Buffer): Promise<void>;

  lag(): Promise<SubscriptionLag[]>;
}

export const isKafkaBus = (bus: Bus): bus is KafkaBus => bus.kind === 'kafka';

/** Connects and creates the topics that are missing. */
export async function openKafkaBus(options: KafkaBusOptions): Promise<KafkaBus> {
  const settings = completeOptions(options);
  const bus = new BrokerBus(settings, await createClients(settings), await loadMessageCodec());
  try {
    await bus.topics.ensure();
    await bus.topics.reviewReplicas();
    return bus;
  } catch (error) {
    await bus.close();
    const message = `Cannot use Kafka at ${settings.brokers.join(', ')}: ${describeFailure(error)}.`;
    throw isOutage(error) ? new BusUnavailableError(message) : new InputError(message);
  }
}

interface Subscriber {
  readonly topic: string;
  readonly group: string;
  readonly member: Member;
  readonly delivery: Delivery;
}

class BrokerBus implements KafkaBus {
  readonly kind = 'kafka';
  readonly topics: Topics;
  private readonly publisher: Publisher;
  private readonly subscribers = new Set<Subscriber>();
  private readonly closing = new AbortController();

  constructor(
    private readonly settings: Settings,
    private readonly clients: Clients,
    private readonly codec: MessageCodec,
  ) {
    setMaxListeners(0, this.closing.signal);
    this.topics = new Topics(clients, settings, this.closing.signal);
    this.publisher = new Publisher(clients, this.topics, this.closing.signal);
  }

  async publish(messages: readonly Message[]): Promise<void> {
    if (this.closing.signal.aborted) throw new Error('The Kafka bus is closed.');
    await this.publisher.publish(
      messages.map(({ topic, key, event }) => ({
        topic: kafkaTopicName(topic, this.settings.namespace),
        key,
        value: this.codec.encodeEvent(event),
      })),
    );
  }

  subscribe({ topic, group, onMessage }: Subscription): Promise<void> {
    return this.join(topic, group, {
      concurrency: MAX_DEAD_LETTERS_UNDER_WAY,
      handle: (value, key) => {
        onMessage({ topic, key, event: this.codec.decodeEvent(value) });
        return undefined;
      },
    });
  }

  consumeIntake(group: string, handler: IntakeHandler): Promise<void> {
    const { intakeConcurrency: concurrency, logger } = this.settings;
    const turns = new IntakeTurns(concurrency, (flow) =>
      logger.warn({ flow }, 'Too many requests are waiting, so more are dropped until they are resent'),
    );
    return this.join(INTAKE_TOPIC, group, {
      concurrency,
      handle: async (value) => {
        const work = await handler(this.codec.decodeIntake(value));
        return work && { ended: turns.run(work, value.length) };
      },
    });
  }

  private async join(topic: string, group: string, recipient: Omit<Recipient, 'groupId'>): Promise<void> {
    const { namespace, logger, sessionTimeoutMs } = this.settings;
    const groupId = kafkaGroupName(topic, group, namespace);
    const delivery = new Delivery(
      { ...recipient, groupId },
      (letter) => this.publishDeadLetter(letter),
      logger,
    );
    const member = new Member(
      {
        topic: kafkaTopicName(topic, namespace),
        groupId,
        onBatch: (payload) => delivery.take(payload),
        toleratesRedelivery: topic !== INTAKE_TOPIC,
      },
      { clients: this.clients, topics: this.topics, logger, closing: this.closing.signal },
    );
    const subscriber = { topic, group, member, delivery };
    this.subscribers.add(subscriber);
    try {
      await member.requireJoined(sessionTimeoutMs + JOIN_TIMEOUT_MS);
    } catch (error) {
      this.subscribers.delete(subscriber);
      throw error;
    }
  }

  publishAnswer(receipt: string, value: Buffer): Promise<void> {
    const topic = kafkaTopicName(ANSWERS_TOPIC, this.settings.namespace);
    return this.publisher.publish([{ topic, key: receipt, value }]);
  }

  private publishDeadLetter(letter: DeadLetter): Promise<void> {
    const topic = kafkaTopicName(DEAD_LETTER_TOPIC, this.settings.namespace);
    return this.publisher.publish([{ topic, key: letter.topic, value: Buffer.from(JSON.stringify(letter)) }]);
  }

  lag(): Promise<SubscriptionLag[]> {
    const measuring = Promise.all(
      [...this.subscribers].map(async ({ topic, group, member: { membership } }) => ({
        topic,
        group,
        messages: await this.topics.lag(membership.topic, membership.groupId),
      })),
    );
    return withDeadline(PROBE_TIMEOUT_MS, () => measuring);
  }

  async reasonUnavailable(): Promise<string | undefined> {
    if (this.closing.signal.aborted) return 'the bus is closed';
    try {
      await withDeadline(PROBE_TIMEOUT_MS, () => this.topics.ensure());
    } catch (error) {
      if (error instanceof DeadlineError) return 'Kafka does not answer';
      return `Kafka cannot be used: ${describeFailure(error)}`;
    }
    for (const { member } of this.subscribers) {
      if (member.reasonOutOfGroup)
        return `a consumer is out of the group ${member.membership.groupId}: ${member.reasonOutOfGroup}`;
    }
    return undefined;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await withDeadline(CLOSE_TIMEOUT_MS, async () => {
      await Promise.all(
        [...this.subscribers].map(({ member, delivery }) => member.ended.then(() => delivery.drain())),
      );
      await Promise.allSettled([this.publisher.close(), this.topics.close()]);
    }).catch(() => {
      this.settings.logger.warn({ timeoutMs: CLOSE_TIMEOUT_MS }, 'Closed the Kafka bus with work under way');
    });
    this.clients.destroy();
  }
}
