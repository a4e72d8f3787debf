import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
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
import type { Leader } from './leader.ts';
import { certificateFaultIn, errorTypeOf, refusalIn } from './refusals.ts';

const WITHOUT_HOST = { forCallers: 'The event store cannot be reached.' };

/** The waits between one call's attempts. */
const RETRY_DELAYS_MS = [50, 250, 1000];

/** A node is silent if it sent nothing in this last part of a time-out. It may have frozen just after the call began. */
const SILENT_SHARE = 0.5;

const isTimeout = (error: unknown) =>
  error instanceof DeadlineError || errorTypeOf(error) === 'deadline-exceeded';

/** Trying again cannot help with these. */
export const isPermanent = (error: unknown): boolean =>
  error instanceof InputError || error instanceof IntegrityError;

export async function connect(address: Address, timeoutMs: number): Promise<Connection> {
  // This loads the client, which a process on another store never needs.
  const { Leader } = await import('./leader.ts');
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const leader = new Leader(address.connectionString, timeoutMs, closing.signal);
  return new Connection(leader, address, timeoutMs, closing);
}

/** Sends every call to the leader, with a time-out and a few retries. */
export class Connection {
  readonly client: EventStoreDBClient;
  readonly callOptions: BaseOptions;
  readonly closed: AbortSignal;
  private hasWorked = false;

  constructor(
    private readonly leader: Leader,
    private readonly address: Address,
    readonly timeoutMs: number,
    private readonly closing: AbortController,
  ) {
    this.client = leader.client;
    this.callOptions = { credentials: address.credentials, requiresLeader: true, deadline: timeoutMs };
    this.closed = closing.signal;
  }

  /**
   * Retries after an outage. The server recognises a repeated append, so a retry also settles whether the first
   * one was written.
   */
  async retrying<T>(attempt: () => Promise<T>): Promise<T> {
    for (let failures = 0; ; failures++) {
      if (this.closed.aborted) throw new StoreUnavailableError('The event store is closed.');
      try {
        if (!this.leader.link) await this.leader.find();
        const result = await attempt();
        this.hasWorked = true;
        return result;
      } catch (error) {
        if (isPermanent(error)) throw error;
        const certificateFault = certificateFaultIn(error);
        // Once the store has worked, a bad certificate is an outage: it may be one node's, or about to be renewed.
        if (certificateFault && !this.hasWorked) throw new InputError(this.describe(certificateFault));
        const refusal = this.describeRefusal(error);
        // After an attempt with no answer, a refusal does not prove that nothing was written.
        if (refusal)
          throw failures === 0 ? new InputError(refusal) : new StoreUnavailableError(refusal, WITHOUT_HOST);
        const delayMs = RETRY_DELAYS_MS[failures];
        if (delayMs === undefined) {
          throw new StoreUnavailableError(
            certificateFault
              ? this.describe(certificateFault)
              : `The event store at ${this.address.hosts} failed: ${messageOf(error)}`,
            WITHOUT_HOST,
          );
        }
        await sleep(delayMs);
      }
    }
  }

  describeRefusal(error: unknown): string | undefined {
    const refusal = refusalIn(error, this.address.credentials?.username);
    return refusal && this.describe(refusal);
  }

  private describe(fault: string): string {
    return `The event store at ${this.address.hosts} ${fault}.`;
  }

  /** One attempt at a write. */
  async write<T>(call: () => Promise<T>): Promise<T> {
    const { link } = this.leader;
    try {
      return await withDeadline(this.timeoutMs, call);
    } catch (error) {
      if (isTimeout(error)) link?.leaveIfSilentFor(this.timeoutMs * SILENT_SHARE);
      throw error;
    }
  }

  /**
   * One attempt at a read, which fails when the server falls silent: the client ignores deadlines on reads.
   * It is never ended with the client's `dispose`, which makes a cut-off read look complete.
   */
  async read(
    open: () => StreamingRead<ResolvedEvent>,
    visit: (record: RecordedEvent) => void,
  ): Promise<void> {
    const { link } = this.leader;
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
      if (isTimeout(error)) link?.leaveIfSilentFor(this.timeoutMs * SILENT_SHARE);
      // A missing stream has ended its call already, and servers drop clients that reset many.
      if (errorTypeOf(error) !== 'stream-not-found') reading.cancel().catch(() => undefined);
      throw error;
    } finally {
      clearTimeout(timer);
      this.closed.removeEventListener('abort', giveUp);
    }
  }

  close(): void {
    this.closing.abort();
  }
}
