import { readFileSync } from 'node:fs';
import { createInProcessBus, openKafkaBus, type Bus, type KafkaBusOptions } from '@countersign/bus';
import type { Environment } from '@countersign/config';
import { InputError, messageOf } from '@countersign/core';
import type { Logger } from '@countersign/process';
import { openNowOrLater } from './late-bus.ts';

const SASL_MECHANISMS = ['plain', 'scram-sha-256', 'scram-sha-512'] as const;

/** Every Kafka setting but the brokers is a variable, which keeps secrets off the command line. */
export const KAFKA_VARIABLES = [
  'NAMESPACE',
  'TLS',
  'CA_FILE',
  'CERT_FILE',
  'KEY_FILE',
  'SASL',
  'USERNAME',
  'PASSWORD',
  'PASSWORD_FILE',
  'PARTITIONS',
  'REPLICATION_FACTOR',
  'SESSION_TIMEOUT_MS',
  'INTAKE_CONCURRENCY',
].map((name) => `COUNTERSIGN_KAFKA_${name}`);

/** A setting that is only half given is refused, since it would leave the connection less safe than meant. */
export function kafkaSettingsIn(environment: Environment): Omit<KafkaBusOptions, 'brokers' | 'logger'> {
  const text = (name: string) => environment[`COUNTERSIGN_KAFKA_${name}`] || undefined;
  const number = (name: string) => (text(name) === undefined ? undefined : Number(text(name)));
  const fault = (name: string, why: string) => new InputError(`COUNTERSIGN_KAFKA_${name} ${why}.`);
  const file = (name: string) => {
    const path = text(name);
    try {
      return path && readFileSync(path, 'utf8');
    } catch (error) {
      throw fault(name, `cannot be read: ${messageOf(error)}`);
    }
  };

  function tls() {
    const pem = { ca: file('CA_FILE'), cert: file('CERT_FILE'), key: file('KEY_FILE') };
    if (!pem.cert !== !pem.key) throw fault('CERT_FILE', 'and COUNTERSIGN_KAFKA_KEY_FILE go together');
    if (![undefined, 'true', 'false'].includes(text('TLS'))) throw fault('TLS', 'must be true or false');
    return Object.values(pem).some((content) => content !== undefined) ? pem : text('TLS') === 'true';
  }

  function sasl() {
    const [username, password] = [text('USERNAME'), text('PASSWORD') ?? file('PASSWORD_FILE')?.trimEnd()];
    if ((text('SASL') ?? username ?? password) === undefined) return undefined;
    const mechanism = SASL_MECHANISMS.find((known) => known === text('SASL'));
    if (!mechanism) throw fault('SASL', `must be one of ${SASL_MECHANISMS.join(', ')}`);
    if (!username || !password) throw fault('SASL', 'needs a user name and a password');
    return { mechanism, username, password };
  }

  return {
    namespace: text('NAMESPACE'),
    tls: tls(),
    sasl: sasl(),
    partitions: number('PARTITIONS'),
    replicationFactor: number('REPLICATION_FACTOR'),
    sessionTimeoutMs: number('SESSION_TIMEOUT_MS'),
    intakeConcurrency: number('INTAKE_CONCURRENCY'),
  };
}

export async function openBus(
  brokers: readonly string[] | undefined,
  environment: Environment,
  logger: Logger,
  servesApi: boolean,
): Promise<Bus> {
  if (brokers) {
    const open = () => openKafkaBus({ ...kafkaSettingsIn(environment), brokers, logger });
    return servesApi ? openNowOrLater(open, logger) : open();
  }
  return createInProcessBus((error) => logger.error({ err: error }, 'A message could not be handled.'));
}
