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
  loadKafkaJs,
  loadMessageCodec,
  Reconnecting,
  completeOptions,
} from '@countersign/bus';
import { withDeadline } from '@countersign/process';
import type { Consumer } from 'kafkajs';
import { CountersignError } from '../error.ts';
import { pause } from '../waiting.ts';
import type { Signer } from './key.ts';

export const RESEND_MS = 2000;
/** Also how long a request can still be taken after its call has ended, and how far our clock may lag. */
export const REQUEST_LIFETIME_MS = 60_000;
/** Gzip takes back what base64 adds, which lets a large request fit a topic of the default size. */
const GZIP_FROM_BYTES = 900_000;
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

/** It may throw or reject for a message that it cannot read. */
type Listener = (
  message: { readonly key: string; readonly value: Uint8Array },
  codec: { decodeEvent(bytes: Uint8Array): { type: string; data: Readonly<Record<string, unknown>> } },
) => Promise<void> | void;

export interface Wire {
  /** Signs and sends one request, after rejoining the topic of answers if need be. */
  send(request: string, key?: string): Promise<void>;
  close(): Promise<void>;
}

const ignore = () => undefined;

export const isTooLarge = (error: unknown): boolean =>
  ((error as Error).cause as { type?: string } | undefined)?.type === 'MESSAGE_TOO_LARGE';

export const unanswered = (
  key: string | undefined,
  fault = 'Check that a proposer runs with --kafka, and that the key file is for its log. countersign.dead-letters says why a request was not taken.',
): CountersignError =>
  new CountersignError({
    code: 'unreachable',
    message: `The request was not answered. ${fault}`,
    outcome: 'unknown',
    key,
  });

export async function openWire(
  options: WireOptions,
  signer: Signer,
  answersTopic: string,
  onMessage: Listener,
): Promise<Wire> {
  const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
  const settings = completeOptions({ ...options, logger, clientId: 'countersign-client' });
  const { namespace, brokers } = settings;
  const [clients, codec] = await Promise.all([createClients(settings), loadMessageCodec()]);
  const { CompressionTypes } = await loadKafkaJs();
  const producer = new Reconnecting(() => clients.producer());
  let listening: Promise<Consumer> | undefined;

  async function take(key: Buffer | null, value: Buffer | null): Promise<void> {
    try {
      if (value) await onMessage({ key: key?.toString() ?? '', value }, codec);
    } catch {
      // If that was our answer, a resend brings another.
    }
  }

  async function listen(): Promise<Consumer> {
    // Each client needs every partition, so it is alone in its group. It keeps no offsets.
    const consumer = clients.consumer(
      kafkaGroupName(answersTopic, `${signer.agent}.${randomUUID()}`, namespace),
    );
    try {
      // Only its first fetch fixes where a consumer starts, and it would miss an answer from before that.
      const crashOrFetch = new Promise<Error | undefined>((resolve) => {
        consumer.on(consumer.events.FETCH, () => resolve(undefined));
        consumer.on(consumer.events.CRASH, ({ payload }) => {
          resolve(payload.error);
          listening = undefined;
        });
      });
      await consumer.connect();
      await consumer.subscribe({ topic: kafkaTopicName(answersTopic, namespace) });
      await consumer.run({
        autoCommit: false,
        eachMessage: ({ message }) => take(message.key, message.value),
      });
      // `run` resolves even when the group refused us.
      const crash = await crashOrFetch;
      if (crash) throw crash;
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
    throw new Error(`Cannot use Kafka at ${brokers.join(', ')}: ${describeFailure(error)}.`, {
      cause: error,
    });
  };

  for (let attempt = 1; !listening; attempt++) {
    await (listening = listen()).catch((error: unknown) =>
      attempt < FIRST_JOIN_ATTEMPTS ? pause(REJOIN_PAUSE_MS) : close().then(() => explain(error)),
    );
  }
  return {
    async send(request, key) {
      await (listening ??= listen()).catch(explain);
      const value = codec.encodeIntake({
        keyId: signer.keyId,
        request,
        signature: Buffer.from(signer.sign(intakeSignedBytes(request))),
      });
      const record = {
        topic: kafkaTopicName(INTAKE_TOPIC, namespace),
        messages: [{ key, value }],
        ...(value.length > GZIP_FROM_BYTES && { compression: CompressionTypes.GZIP }),
      };
      await producer.use((connected) => connected.send(record)).catch(explain);
    },
    close,
  };
}
