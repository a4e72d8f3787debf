import { setImmediate as nextTurn } from 'node:timers/promises';
import { InputError, lostEvent, LostEventsError } from '@countersign/core';
import type { EventMark, SignedEvent, StoredEvent } from '@countersign/core';
import { LARGE_WEIGHT, turnToWorkOn } from '@countersign/process';
import pLimit from 'p-limit';
import type { EventStore, LogEntry, Position, ReadOptions, StoreOptions } from '../port.ts';
import { storedOfRow, toPosition, withPayload } from '../rows.ts';
import { parseAddress } from './address.ts';
import { createHoleCounter } from './holes.ts';
import { ENTRIES, LogEnd, toEntry, type EntryRow } from './log-end.ts';
import { migrate, requireTables } from './migrations.ts';
import { PostgresServer, rethrowRefusal, type Lane } from './server.ts';
import { LOG_TABLES } from './tables.ts';

type StreamRow = [revision: number, id: string, event: string, payload: string | null];

const PAYLOAD_ROW = 'FROM countersign.payloads WHERE (position, id) = (events.position, events.id)';
/** No payload is empty, so an empty text stands for a large one that was left on the server. */
const PAYLOADS = {
  none: 'NULL',
  small: `(SELECT CASE WHEN octet_length(payload) <= ${LARGE_WEIGHT} THEN payload ELSE '' END ${PAYLOAD_ROW})`,
  all: `(SELECT payload ${PAYLOAD_ROW})`,
};
const NAMED_EVENTS = 'unnest($1::text[], $2::integer[]) WITH ORDINALITY AS named (stream, revision, place)';

const placesOf = (marks: readonly EventMark[]) => [
  marks.map(({ stream }) => stream),
  marks.map(({ revision }) => revision),
];

export async function openPostgresStore(url: string, options: StoreOptions = {}): Promise<PostgresStore> {
  const address = parseAddress(url);
  // An auditor may be given only a standby.
  const server = new PostgresServer(address, options.readOnly === true && address.hosts.length === 1);
  try {
    await (options.readOnly ? requireTables : migrate)(server, LOG_TABLES);
    const store = new PostgresStore(server, options);
    // Even an empty read looks for a rollback.
    await store.readAll(undefined, 0).catch(rethrowRefusal);
    return store;
  } catch (error) {
    await server.close();
    throw error;
  }
}

/** The search index and the bus live in the same database, and share the store's connections. */
export const postgresServerOf = (store: EventStore): PostgresServer | undefined =>
  store instanceof PostgresStore ? store.server : undefined;

class PostgresStore implements EventStore {
  private readonly end: LogEnd;
  private readonly countHoles: ReturnType<typeof createHoleCounter>;
  /** Only one large payload at a time is held in memory while it waits for its turn. */
  private readonly largeReads = pLimit(1);

  constructor(
    readonly server: PostgresServer,
    options: StoreOptions,
  ) {
    this.end = new LogEnd(server, options);
    this.countHoles = createHoleCounter(server);
  }

  append(...runs: (readonly StoredEvent[])[]): Promise<'appended' | 'conflict'> {
    return this.end.append(runs);
  }

  async read(
    stream: string,
    fromRevision = 0,
    previousId?: string,
    options: ReadOptions = {},
  ): Promise<StoredEvent[]> {
    const { limit, withoutPayloads } = options;
    const overlap = previousId === undefined ? 0 : 1;
    return this.readStream(stream, withoutPayloads, async (payloads, lane) => {
      const rows = await this.server.query<StreamRow>(
        `SELECT revision, id, CASE WHEN revision >= $2 THEN event END, CASE WHEN revision >= $2 THEN ${payloads} END
         FROM countersign.events WHERE stream = $1 AND revision >= $3 ORDER BY revision LIMIT $4`,
        [stream, fromRevision, fromRevision - overlap, limit === undefined ? null : limit + overlap],
        lane,
      );
      if (overlap && rows.shift()?.[1] !== previousId) throw lostEvent(stream, fromRevision - 1);
      return rows;
    });
  }

  async readLast(stream: string): Promise<StoredEvent | undefined> {
    const [last] = await this.readStream(stream, false, (payloads, lane) =>
      this.server.query<StreamRow>(
        `SELECT revision, id, event, ${payloads} FROM countersign.events WHERE stream = $1 ORDER BY revision DESC LIMIT 1`,
        [stream],
        lane,
      ),
    );
    return last;
  }

  private async readStream(
    stream: string,
    withoutPayloads: boolean | undefined,
    select: (payloads: string, lane: Lane) => Promise<StreamRow[]>,
  ): Promise<StoredEvent[]> {
    const toStored = ([revision, , event, payload]: StreamRow) =>
      storedOfRow({ stream, revision, event }, payload);
    const rows = await select(withoutPayloads ? PAYLOADS.none : PAYLOADS.small, 'quick');
    if (rows.every(([, , , payload]) => payload !== '')) return rows.map(toStored);
    return this.largeReads(async () => {
      const whole = await select(PAYLOADS.all, 'slow');
      await turnToWorkOn(Infinity);
      return whole.map(toStored);
    });
  }

  async entryAt(stream: string, revision: number): Promise<LogEntry | undefined> {
    const rows = await this.server.query<EntryRow>(`${ENTRIES} WHERE stream = $1 AND revision = $2`, [
      stream,
      revision,
    ]);
    return rows.map(toEntry)[0];
  }

  /** By then every request that came in this turn of the event loop has asked. */
  gatherReaders(): Promise<void> {
    return nextTurn();
  }

  readAll(after: Position | undefined, limit: number): Promise<LogEntry[]> {
    return this.end.readAll(after, limit);
  }

  async readAllBefore(before: Position | undefined, limit: number): Promise<LogEntry[]> {
    const sql = `${ENTRIES} WHERE position < $1 ORDER BY position DESC LIMIT $2`;
    return (await this.server.query<EntryRow>(sql, [before ?? Number.MAX_SAFE_INTEGER, limit])).map(toEntry);
  }

  tail(after: Position | undefined, signal: AbortSignal): AsyncIterable<LogEntry[]> {
    return this.end.tail(after, signal);
  }

  async head(): Promise<Position | undefined> {
    const [[position] = []] = await this.server.query<[string | null]>(
      'SELECT max(position) FROM countersign.events',
    );
    return position ? toPosition(position) : undefined;
  }

  async attachPayloads(events: readonly SignedEvent[]): Promise<StoredEvent[]> {
    const rows = await this.server.query<[payload: string | null]>(
      `SELECT ${PAYLOADS.all} FROM ${NAMED_EVENTS} LEFT JOIN countersign.events USING (stream, revision) ORDER BY place`,
      placesOf(events),
      'slow',
    );
    return events.map((event, index) => withPayload(event, rows[index]?.[0]));
  }

  async findLoss(): Promise<LostEventsError | undefined> {
    if ((await this.countHoles()) >= 0) return this.end.rollback;
    return new LostEventsError(`rows were put before the start of ${this.server.name}`);
  }

  async countMissingRows(afresh?: boolean): Promise<number> {
    return Math.max(0, await this.countHoles(afresh));
  }

  async countRowsUpTo(marks: readonly EventMark[]): Promise<number[]> {
    const rows = await this.server.query<[count: string]>(
      `SELECT (SELECT count(*) FROM countersign.events WHERE stream = named.stream AND revision BETWEEN 0 AND named.revision)
       FROM ${NAMED_EVENTS} ORDER BY place`,
      placesOf(marks),
      'slow',
    );
    return rows.map(([count]) => Number(count));
  }

  async markAsUnfinishedCopy(isUnfinished: boolean): Promise<void> {
    const sql = isUnfinished
      ? 'INSERT INTO countersign.unfinished_copy DEFAULT VALUES'
      : 'DELETE FROM countersign.unfinished_copy';
    await this.server.query(sql, [], 'append').catch(rethrowRefusal);
  }

  async isUnfinishedCopy(): Promise<boolean> {
    return (await this.server.query('SELECT FROM countersign.unfinished_copy')).length > 0;
  }

  async acceptRollback(): Promise<void> {
    await this.server.query('SELECT countersign.accept_rollback()', [], 'append').catch(rethrowRefusal);
  }

  async requireRightToErase(): Promise<void> {
    const [[mayErase] = []] = await this.server.query<[boolean]>(
      "SELECT has_table_privilege('countersign.payloads', 'DELETE')",
    );
    if (mayErase) return;
    const { user } = this.server.address;
    throw new InputError(
      `The PostgreSQL role ${user} may not delete payloads. \`countersign cluster prepare-store --for ${user}\` gives that right, unless --only leaves out both projector and admin.`,
    );
  }

  async erasePayloads(events: readonly SignedEvent[]): Promise<void> {
    await this.server.query(
      `DELETE FROM countersign.payloads USING ${NAMED_EVENTS} JOIN countersign.events USING (stream, revision)
       WHERE payloads.position = events.position`,
      placesOf(events),
    );
  }

  async close(): Promise<void> {
    await this.end.close();
    await this.server.close();
  }
}
