// The bus itself creates topics and reads from their start, which an agent's account may not do. So this takes
// only its parts, which the build copies in.
import { randomUUID } from 'node:crypto';
import {
  createClients,
  describeFailure,
  INTAKE_TOPIC,
  intakeSignedBytes,
  kafkaGroupName,
  kafkaTopicName,
  loadMessageCodec,
  Reconnecting,
  completeOptions,
  TOPICS,
} from '@countersign/bus';
import { withDeadline } from '@countersign/process';
import type { Consumer } from 'kafkajs';
import { pause } from '../waiting.ts';
import type { Signer } from './key.ts';

const CLOSE_TIMEOUT_MS = 5000;
/** A broker that has just started refuses groups for some seconds, which is longer than kafkajs retries. */
const FIRST_JOIN_ATTEMPTS = 5;
const REJOIN_PAUSE_MS = 1000;

export interface WireOptions {
  /** Each is `host:port`. */
  readonly brokers: readonly string[];
  readonly namespace?: string;
  /** `true` trusts the system's authorities. The fields are PEM text, not paths. */
  readonly tls?: boolean | { readonly ca?: string; readonly cert?: string; readonly key?: string };
  readonly sasl?: {
    readonly mechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512';
    readonly username: string;
    readonly password: string;
  };
}

export interface OutcomeEvent {
  readonly type: string;
  readonly data: Readonly<Record<string, unknown>>;
}

export interface Wire {
  /** Signs and sends one request, after rejoining the outcomes topic if need be. */
  send(request: string): Promise<void>;
  close(): Promise<void>;
}

const ignore = () => undefined;

export async function openWire(
  options: WireOptions,
  signer: Signer,
  onEvent: (event: OutcomeEvent) => void,
): Promise<Wire> {
  const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
  const settings = completeOptions({ ...options, logger, clientId: 'countersign-client' });
  const { namespace, brokers } = settings;
  const [clients, codec] = await Promise.all([createClients(settings), loadMessageCodec()]);
  const producer = new Reconnecting(() => clients.producer());
  let listening: Promise<Consumer> | undefined;

  function take(value: Buffer): void {
    try {
      onEvent(codec.decodeEvent(value));
    } catch {
      // If that was our answer, a resend brings another.
    }
  }

  async function listen(): Promise<Consumer> {
    // Each client needs every partition, so it is alone in its group. It keeps no offsets.
    const consumer = clients.consumer(
      kafkaGroupName(TOPICS.outcomes, `${signer.agent}.${randomUUID()}`, namespace),
    );
    try {
      const crashes: Error[] = [];
      consumer.on(consumer.events.CRASH, ({ payload }) => {
        crashes.push(payload.error);
        listening = undefined;
      });
      await consumer.connect();
      await consumer.subscribe({ topic: kafkaTopicName(TOPICS.outcomes, namespace) });
      await consumer.run({
        autoCommit: false,
        eachMessage: ({ message }) => {
          if (message.value) take(message.value);
          return Promise.resolve();
        },
      });
      // `run` resolves even when the group refused us.
      if (crashes[0]) throw crashes[0];
      return consumer;
    } catch (error) {
      listening = undefined;
      await consumer.disconnect().catch(ignore);
      throw error;
    }
  }

  async function close(): Promise<void> {
    const leaving = listening?.then((consumer) => consumer.disconnect());
    await withDeadline(CLOSE_TIMEOUT_MS, () => Promise.allSettled([leaving, producer.disconnect()])).catch(
      () => undefined,
    );
    clients.destroy();
  }

  const explain = (error: unknown): never => {
    throw new Error(`Cannot use Kafka at ${brokers.join(', ')}: ${describeFailure(error)}.`);
  };

  for (let attempt = 1; !listening; attempt++) {
    await (listening = listen()).catch((error: unknown) =>
      attempt < FIRST_JOIN_ATTEMPTS ? pause(REJOIN_PAUSE_MS) : close().then(() => explain(error)),
    );
  }
  return {
    async send(request) {
      await (listening ??= listen()).catch(explain);
      const value = codec.encodeIntake({
        keyId: signer.keyId,
        request,
        signature: Buffer.from(signer.sign(intakeSignedBytes(request))),
      });
      const record = { topic: kafkaTopicName(INTAKE_TOPIC, namespace), messages: [{ value }] };
      await producer.use((connected) => connected.send(record)).catch(explain);
    },
    close,
  };
}
