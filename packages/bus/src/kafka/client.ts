import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { InputError, messageOf } from '@countersign/core';
import type { Admin, Consumer, ISocketFactoryArgs, LogEntry, Producer, SASLOptions } from 'kafkajs';
import type { PartitionMetadata } from 'kafkajs';
import { loadKafkaJs } from './kafkajs.ts';
import type { Settings } from './options.ts';

const CONNECT_TIMEOUT_MS = 5000;
const REQUEST_TIMEOUT_MS = 15_000;
const KEEP_ALIVE_MS = 30_000;
/** How long an empty fetch waits. It delays no message, but does delay a shutdown and a rebalance. */
const FETCH_WAIT_MS = 500;
export const HEARTBEAT_INTERVAL_MS = 500;
/** kafkajs retries only briefly. After that we start over with a new client, which has no stale metadata. */
const RETRY = { retries: 2, initialRetryTime: 100, maxRetryTime: 1000 };
/** Each rebalance that interrupts a join uses up one retry. */
const CONSUMER_RETRIES = 5;

export interface Clients {
  admin(): Admin;
  producer(): Producer;
  consumer(groupId: string): Consumer;
  /** The partition in which a producer puts messages with this key. */
  partitionOf(key: string, partitionCount: number): number;
  /** Fails whatever is still under way, and every later attempt to connect. */
  destroy(): void;
}

export async function createClients(settings: Settings): Promise<Clients> {
  const { Kafka, logLevel, Partitioners } = await loadKafkaJs();
  const { logger, sessionTimeoutMs, tls, sasl } = settings;
  const sockets = new Set<Socket>();
  let isDestroyed = false;

  function socketFactory({ host, port, onConnect }: ISocketFactoryArgs): Socket {
    if (isDestroyed) throw new Error('the bus is closed');
    const identity = { ...(!isIP(host) && { servername: host }), ...(typeof tls === 'object' && tls) };
    const socket = tls
      ? connectTls({ ...identity, host, port }, onConnect)
      : connect({ host, port }, onConnect);
    sockets.add(socket);
    socket.once('close', () => {
      sockets.delete(socket);
      // kafkajs calls this each time that it leaves a dead broker. On a closed socket, every call leaks a listener.
      socket.unref = () => socket;
    });
    return socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS);
  }

  // Other fields of kafkajs's log entries can hold whole requests and responses, so only these are logged. The
  // level is debug because kafkajs calls every rebalance an error. Real failures reach us as rejections.
  function forward({ namespace, log }: LogEntry): void {
    const text = (value: unknown) => (typeof value === 'string' ? value : undefined);
    const fields = { kafkajs: namespace, broker: text(log.broker), cause: text(log.error) };
    logger.debug(fields, messageOf(log.message));
  }

  const kafka = new Kafka({
    brokers: [...settings.brokers],
    clientId: settings.clientId,
    sasl: sasl as SASLOptions | undefined,
    socketFactory,
    connectionTimeout: CONNECT_TIMEOUT_MS,
    requestTimeout: REQUEST_TIMEOUT_MS,
    retry: RETRY,
    logLevel: logLevel.WARN,
    logCreator: () => forward,
  });

  const partitioner = Partitioners.DefaultPartitioner();

  return {
    admin: () => kafka.admin(),
    // Not idempotent: a duplicate is harmless here, and kafkajs's sequence numbers can make the broker drop a batch.
    producer: () =>
      kafka.producer({ allowAutoTopicCreation: false, createPartitioner: Partitioners.DefaultPartitioner }),
    consumer: (groupId) =>
      kafka.consumer({
        groupId,
        allowAutoTopicCreation: false,
        sessionTimeout: sessionTimeoutMs,
        rebalanceTimeout: sessionTimeoutMs,
        heartbeatInterval: HEARTBEAT_INTERVAL_MS,
        maxWaitTimeInMs: FETCH_WAIT_MS,
        retry: { retries: CONSUMER_RETRIES, restartOnFailure: () => Promise.resolve(false) },
      }),
    partitionOf: (key, length) =>
      partitioner({
        topic: '',
        partitionMetadata: Array<PartitionMetadata>(length),
        message: { key, value: null },
      }),
    destroy() {
      isDestroyed = true;
      for (const socket of sockets) socket.destroy(new Error('the bus is closed'));
    },
  };
}

/** Connects on first use, and again after any failure. */
export class Reconnecting<T extends Admin | Producer> {
  private current: { client: T; connected: Promise<void> } | undefined;

  constructor(private readonly create: () => T) {}

  async use<Value>(work: (client: T) => Promise<Value>): Promise<Value> {
    if (!this.current) {
      const client = this.create();
      this.current = { client, connected: client.connect() };
    }
    const used = this.current;
    try {
      await used.connected;
      return await work(used.client);
    } catch (error) {
      if (this.current === used) this.current = undefined;
      used.client.disconnect().catch(() => undefined);
      throw error;
    }
  }

  async disconnect(): Promise<void> {
    await this.current?.client.disconnect();
  }
}

/** The broker cannot be reached, as opposed to refusing us. The message is safe to show. */
export class BusUnavailableError extends InputError {
  override readonly name = 'BusUnavailableError';
}

/** kafkajs reports a refused certificate and an absent broker with one class, so only the text tells them apart. */
export const isOutage = (error: unknown): boolean =>
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|time(d ?)?out|leader|Connection error: $/i.test(
    describeFailure(error),
  );

/** kafkajs wraps the error that names the cause, sometimes in a list. Our own errors say it all. */
export function describeFailure(error: unknown): string {
  const { cause, errors } = Object(error) as { cause?: unknown; errors?: unknown[] };
  const inner = errors?.[0] ?? cause;
  return inner && !(error instanceof InputError)
    ? describeFailure(inner)
    : messageOf(error).replace(/\.$/, '');
}
