import { InputError } from '@countersign/core';
import { TOPICS } from '../port.ts';

export const INTAKE_TOPIC = 'countersign.intake';
export const ANSWERS_TOPIC = 'countersign.answers';
export const DEAD_LETTER_TOPIC = 'countersign.dead-letters';
export const ALL_TOPICS = [...Object.values(TOPICS), INTAKE_TOPIC, ANSWERS_TOPIC, DEAD_LETTER_TOPIC];

/** Room for the largest body that HTTP takes, once it is sealed and in base64. */
export const MAX_INTAKE_MESSAGE_BYTES = 6 * 1024 * 1024;

const PREFIX = 'countersign.';
const MIN_SESSION_TIMEOUT_MS = 2000;

/** The part of a pino logger that the bus uses. */
export type BusLogger = Record<
  'debug' | 'info' | 'warn' | 'error',
  (fields: object, message: string) => void
>;

export interface KafkaBusOptions {
  /** Each is `host:port`. */
  readonly brokers: readonly string[];
  readonly clientId?: string;
  readonly logger: BusLogger;
  /** `true` trusts the system's authorities. The fields are PEM text, not paths. */
  readonly tls?: boolean | { readonly ca?: string; readonly cert?: string; readonly key?: string };
  readonly sasl?: {
    readonly mechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512';
    readonly username: string;
    readonly password: string;
  };
  /** For topics that the bus creates. It is also the most members that a group can keep busy. */
  readonly partitions?: number;
  /** For topics that the bus creates. By default three, or as many as there are brokers. */
  readonly replicationFactor?: number;
  /** Goes after `countersign.` in topic and group names, so that several logs can share a broker. */
  readonly namespace?: string;
  /** How long a killed member keeps its partitions. */
  readonly sessionTimeoutMs?: number;
  /** The most intake requests of one flow that a consumer handles at once, and the most that it identifies at once. */
  readonly intakeConcurrency?: number;
}

export type Settings = ReturnType<typeof completeOptions>;

function requireWhole(name: string, value: number, least: number): number {
  if (Number.isSafeInteger(value) && value >= least) return value;
  throw new InputError(`The Kafka setting ${name} must be a whole number, ${least} or more.`);
}

/** Checks the options and fills in their defaults. */
export function completeOptions(options: KafkaBusOptions) {
  const { brokers, namespace = '', replicationFactor } = options;
  if (brokers.length === 0 || !brokers.every((broker) => /^[\w.-]+:\d{1,5}$/.test(broker))) {
    throw new InputError('Name each Kafka broker as host:port.');
  }
  if (!/^[a-z0-9-]{0,64}$/.test(namespace)) {
    throw new InputError('A Kafka namespace is at most 64 lower-case letters, digits and hyphens.');
  }
  return {
    ...options,
    namespace,
    clientId: options.clientId ?? 'countersign',
    partitions: requireWhole('partitions', options.partitions ?? 6, 1),
    replicationFactor:
      replicationFactor === undefined ? undefined : requireWhole('replicationFactor', replicationFactor, 1),
    sessionTimeoutMs: requireWhole(
      'sessionTimeoutMs',
      options.sessionTimeoutMs ?? 10_000,
      MIN_SESSION_TIMEOUT_MS,
    ),
    intakeConcurrency: requireWhole('intakeConcurrency', options.intakeConcurrency ?? 32, 1),
  };
}

/** What the broker calls one of our topics. */
export const kafkaTopicName = (topic: string, namespace = ''): string =>
  namespace ? topic.replace(PREFIX, `${PREFIX}${namespace}.`) : topic;

/** The name includes the topic, because kafkajs misassigns a group whose members read different topics. */
export const kafkaGroupName = (topic: string, group: string, namespace = ''): string =>
  `${kafkaTopicName(topic, namespace)}.${group}`;
