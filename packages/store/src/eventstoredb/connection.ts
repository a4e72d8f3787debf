import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { InputError, IntegrityError, messageOf, StoreUnavailableError } from '@countersign/core';
import { DeadlineError, withDeadline } from '@countersign/process';
import type {
  BaseOptions,
  EventStoreDBClient,
  RecordedEvent,
  ResolvedEvent,
  StreamingRead,
} from '@eventstore/db-client';
import type { Address } from './address.ts';

const WITHOUT_HOST = { forCallers: 'The event store cannot be reached.' };

/** The waits between one call's attempts. */
const RETRY_DELAYS_MS = [50, 250, 1000];

const REFUSALS = new Map([
  ['access-denied', 'refused our account. Check its password and its access rights'],
  ['maximum-append-size-exceeded', 'refused an append as too large. Set its MaxAppendSize to 1 MiB or more'],
]);

/** Parts of the client that its typings hide. It gets no more releases, so they will not move. */
interface ClientInternals {
  supports: () => Promise<boolean>;
  handleError: (grpcClient: unknown, error: unknown) => Promise<void>;
  getChannel: () => Promise<{ close(): void }>;
}

/** The client's name for a failure, such as `stream-not-found`. */
export const errorTypeOf = (error: unknown): string => (Object(error) as { type?: string }).type ?? '';

/** Trying again cannot help with these. */
export const isPermanent = (error: unknown): boolean =>
  error instanceof InputError || error instanceof IntegrityError;

export async function connect(address: Address, timeoutMs: number): Promise<Connection> {
  const { EventStoreDBClient } = await import('@eventstore/db-client');
  let client: EventStoreDBClient;
  try {
    client = EventStoreDBClient.connectionString(address.connectionString);
  } catch (error) {
    throw new InputError(`The event store's URL cannot be used: ${messageOf(error)}`);
  }
  const internals = client as unknown as ClientInternals;
  // This keeps appends off BatchAppend, which has no time-out and whose failures end the process.
  internals.supports = () => Promise.resolve(false);
  // The client never awaits `handleError`, which rejects when discovering another node fails. That would end the
  // process.
  const { handleError } = internals;
  internals.handleError = (grpcClient, error) => handleError(grpcClient, error).catch(() => undefined);
  return new Connection(client, address, timeoutMs);
}

/** Sends every call to the leader, with a time-out and a few retries. */
export class Connection {
  readonly callOptions: BaseOptions;
  readonly closed: AbortSignal;
  private readonly closing = new AbortController();

  constructor(
    readonly client: EventStoreDBClient,
    private readonly address: Address,
    readonly timeoutMs: number,
  ) {
    this.callOptions = { credentials: address.credentials, requiresLeader: true, deadline: timeoutMs };
    this.closed = this.closing.signal;
    setMaxListeners(0, this.closed);
  }

  /**
   * Retries after an outage. The server recognises a repeated append, so a retry also settles whether the first
   * one was written.
   */
  async retrying<T>(attempt: () => Promise<T>): Promise<T> {
    for (let failures = 0; ; failures++) {
      if (this.closed.aborted) throw new StoreUnavailableError('The event store is closed.');
      try {
        return await attempt();
      } catch (error) {
        if (isPermanent(error)) throw error;
        const refusal = this.describeRefusal(error);
        // After an attempt with no answer, a refusal does not prove that nothing was written.
        if (refusal)
          throw failures === 0 ? new InputError(refusal) : new StoreUnavailableError(refusal, WITHOUT_HOST);
        const delayMs = RETRY_DELAYS_MS[failures];
        if (delayMs === undefined) {
          throw new StoreUnavailableError(
            `The event store at ${this.address.hosts} failed: ${messageOf(error)}`,
            WITHOUT_HOST,
          );
        }
        await sleep(delayMs);
      }
    }
  }

  describeRefusal(error: unknown): string | undefined {
    const refusal = REFUSALS.get(errorTypeOf(error));
    return refusal && `The event store at ${this.address.hosts} ${refusal}.`;
  }

  /** One attempt at a write. The client's own deadline starts only once it has found a node. */
  async write<T>(call: () => Promise<T>): Promise<T> {
    // An append that starts in the turn in which another call fails can meet a closed channel and hang.
    await nextTurn();
    return withDeadline(this.timeoutMs, call);
  }

  /**
   * One attempt at a read, which fails when the server falls silent: the client ignores deadlines on reads.
   * It is never ended with the client's `dispose`, which makes a cut-off read look complete.
   */
  async read(
    open: () => StreamingRead<ResolvedEvent>,
    visit: (record: RecordedEvent) => void,
  ): Promise<void> {
    const reading = open().on('error', () => undefined);
    const giveUp = () => reading.destroy(new DeadlineError(this.timeoutMs));
    const timer = setTimeout(giveUp, this.timeoutMs);
    this.closed.addEventListener('abort', giveUp);
    try {
      for await (const { event } of reading) {
        timer.refresh();
        if (event) visit(event);
      }
    } catch (error) {
      // A missing stream has ended its call already, and servers drop clients that reset many.
      if (errorTypeOf(error) !== 'stream-not-found') reading.cancel().catch(() => undefined);
      throw error;
    } finally {
      clearTimeout(timer);
      this.closed.removeEventListener('abort', giveUp);
    }
  }

  close(): void {
    if (this.closed.aborted) return;
    this.closing.abort();
    (this.client as unknown as ClientInternals)
      .getChannel()
      .then((channel) => channel.close())
      .catch(() => undefined);
  }
}
