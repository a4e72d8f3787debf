import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '@countersign/core';
import pLimit from 'p-limit';
import type { QueryArrayConfig } from 'pg';
import type { Address } from './address.ts';
import { Announcements } from './announcements.ts';
import { describeFailure, isHostLost, isRepeatable, PostgresError } from './failures.ts';
import { findPrimary, type HostPool } from './primary.ts';

/** Each kind of work has connections of its own, so that no search or large read can keep a stop waiting. */
const LANES = {
  append: { connections: 1, timeoutMs: 5000 },
  quick: { connections: 5, timeoutMs: 5000 },
  slow: { connections: 3, timeoutMs: 60_000 },
};
/** One more connection listens. */
const CONNECTION_COUNT = Object.values(LANES).reduce((sum, { connections }) => sum + connections, 1);

/** The waits between one statement's attempts. */
const RETRY_DELAYS_MS = [50, 250, 1000];

export type Lane = keyof typeof LANES;

/** For `catch`, while a process starts or a command runs. A refusal then ends it, while an outage is waited out. */
export function rethrowRefusal(error: unknown): never {
  throw error instanceof PostgresError && error.isRefusal ? new InputError(error.message) : error;
}

/**
 * Runs statements on whichever host is the primary. Each is its own transaction and needs no session, so a pooler may
 * stand in between, and a process that is paused or cut off holds no lock.
 */
export class PostgresServer {
  readonly announcements: Announcements;
  private readonly lanes = {
    append: pLimit(LANES.append.connections),
    quick: pLimit(LANES.quick.connections),
    slow: pLimit(LANES.slow.connections),
  };
  private primary: Promise<HostPool> | undefined;
  private lastOutage: PostgresError | undefined;
  private isClosed = false;

  constructor(
    readonly address: Address,
    private readonly acceptsStandby = false,
  ) {
    this.announcements = new Announcements(address.schema, () => this.connect());
  }

  /** Where the log is, for messages. */
  get name(): string {
    const { hosts, database, schema } = this.address;
    return `the schema ${schema} of ${hosts.map(({ name }) => name).join()}/${database}`;
  }

  connect(): Promise<HostPool> {
    if (this.isClosed)
      return Promise.reject(new PostgresError('The event store is closed.', undefined, false));
    const options = { connectionCount: CONNECTION_COUNT, acceptsStandby: this.acceptsStandby };
    return (this.primary ??= findPrimary(this.address, options).catch((error: unknown) => {
      this.primary = undefined;
      throw error;
    }));
  }

  /**
   * Gives each row as an array. In `sql`, `countersign.` stands for the log's schema. After an outage the statement is
   * sent again, so it must be safe to repeat.
   */
  query<Row extends unknown[]>(
    sql: string,
    values: readonly unknown[] = [],
    lane: Lane = 'quick',
  ): Promise<Row[]> {
    const text = sql.replaceAll('countersign.', `"${this.address.schema}".`);
    const statement = {
      text,
      values: [...values],
      rowMode: 'array' as const,
      query_timeout: LANES[lane].timeoutMs,
    };
    const outageBefore = this.lastOutage;
    return this.lanes[lane](() => {
      // Those that waited behind a statement that gave up would each take as long to find out the same.
      if (this.lastOutage && this.lastOutage !== outageBefore) throw this.lastOutage;
      return this.retrying<Row>(statement, lane);
    });
  }

  private async retrying<Row extends unknown[]>(
    statement: QueryArrayConfig<unknown[]>,
    lane: Lane,
  ): Promise<Row[]> {
    for (let failures = 0; ; failures++) {
      const connecting = this.connect();
      let primary: HostPool | undefined;
      try {
        primary = await connecting;
        return (await primary.pool.query<Row>(statement)).rows;
      } catch (error) {
        const failure = describeFailure(primary?.host.name ?? '', error);
        // A slow statement that runs out of time says nothing about the host.
        const isTooSlow = lane === 'slow' && failure.message.includes('Query read timeout');
        if (failure.isRefusal || isRepeatable(error) || isTooSlow || this.isClosed) throw failure;
        const mustLeave = isHostLost(error);
        if (mustLeave && this.primary === connecting) {
          this.primary = undefined;
          primary?.drop();
        }
        const delayMs = RETRY_DELAYS_MS[failures];
        if (delayMs === undefined) throw mustLeave ? (this.lastOutage = failure) : failure;
        await sleep(delayMs);
      }
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.announcements.stop();
    await this.primary?.then(
      (primary) => primary.close(),
      () => undefined,
    );
  }
}
