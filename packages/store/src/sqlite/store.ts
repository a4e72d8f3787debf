import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, IntegrityError, lostEvent, messageOf, StoreUnavailableError } from '@countersign/core';
import type { LostEventsError, Payload, SignedEvent, StoredEvent } from '@countersign/core';
import type Database from 'better-sqlite3';
import type { EventStore, LogEntry, Position, ReadOptions } from '../port.ts';
import { createLossDetector } from './damage.ts';
import { openLogDatabase, prepareStatements, type EventRow } from './schema.ts';
import { openToRead } from './wal-database.ts';

const TAIL_BATCH_SIZE = 500;
/** Another process cannot signal its commits to us, so a tail looks for them this often. */
const TAIL_POLL_MS = 20;
const MAX_TRUNCATE_TRIES = 4;
const TRUNCATE_PAUSE_MS = 250;

interface WaitingAppend {
  readonly events: readonly StoredEvent[];
  readonly resolve: (result: 'appended' | 'conflict') => void;
  readonly reject: (error: Error) => void;
}

const toPosition = (rowId: number): Position => String(rowId).padStart(16, '0');

const toEntry = ([rowId, text]: [number, string]): LogEntry => ({
  position: toPosition(rowId),
  event: JSON.parse(text) as SignedEvent,
});

const toStored = (row: EventRow): StoredEvent => ({
  event: JSON.parse(row.event) as SignedEvent,
  ...(row.payload !== null && { payload: JSON.parse(row.payload) as Payload }),
});

function withPayload(event: SignedEvent, text: string | null | undefined): StoredEvent {
  try {
    return typeof text === 'string' ? { event, payload: JSON.parse(text) as Payload } : { event };
  } catch {
    // The parser's error would quote the payload.
    throw new IntegrityError(event.stream, event.revision, 'its private payload is damaged');
  }
}

const unavailable = (cause: unknown) =>
  new StoreUnavailableError(`The event store failed: ${messageOf(cause)}.`, { cause });

/** SQLite answers at once, but the port reports failures as rejections. */
function asPromise<T>(work: () => T): Promise<T> {
  try {
    return Promise.resolve(work());
  } catch (error) {
    return Promise.reject(error instanceof IntegrityError ? error : unavailable(error));
  }
}

/** The embedded store. Any number of processes on one host may share the file. */
export function openSqliteStore(file: string): EventStore {
  try {
    return new SqliteStore(openLogDatabase(file));
  } catch (cause) {
    throw new InputError(`Cannot open the log ${file}: ${messageOf(cause)}.`, { cause });
  }
}

/** For a command that appends nothing, and may have been given a read-only copy. */
export function openSqliteStoreToRead(file: string): EventStore {
  if (!existsSync(file)) throw new InputError(`There is no log at ${file}.`);
  return openToRead(file, openSqliteStore);
}

class SqliteStore implements EventStore {
  private readonly detectLoss: () => LostEventsError | undefined;
  private readonly sql: ReturnType<typeof prepareStatements>;
  private readonly writeAll: (batch: readonly WaitingAppend[]) => ('appended' | 'conflict')[];
  private readonly commits = new EventEmitter().setMaxListeners(0);
  private waiting: WaitingAppend[] = [];

  constructor(private readonly db: Database.Database) {
    this.sql = prepareStatements(db);
    this.detectLoss = createLossDetector(db);
    const transaction = db.transaction((batch: readonly WaitingAppend[]) =>
      batch.map(({ events }) => this.write(events)),
    );
    this.writeAll = (batch) => transaction.immediate(batch);
  }

  /** Appends made in one turn of the event loop share a transaction, and so one fsync. */
  append(events: readonly StoredEvent[]): Promise<'appended' | 'conflict'> {
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ events, resolve, reject }) === 1) setImmediate(() => this.commit());
    });
  }

  private commit(): void {
    const batch = this.waiting;
    if (batch.length === 0) return;
    this.waiting = [];
    try {
      this.writeAll(batch).forEach((result, index) => batch[index]?.resolve(result));
    } catch (error) {
      for (const { reject } of batch) reject(unavailable(error));
    }
    this.commits.emit('commit');
  }

  private write(events: readonly StoredEvent[]): 'appended' | 'conflict' {
    const first = events[0]?.event;
    if (!first) return 'appended';
    if ((this.sql.lastRevision.get(first.stream) ?? -1) !== first.revision - 1) {
      const isRepeat = events.every(
        ({ event }) => this.sql.idAt.get(event.stream, event.revision) === event.id,
      );
      return isRepeat ? 'appended' : 'conflict';
    }
    for (const { event, payload } of events) {
      this.sql.insert.run(event.stream, event.revision, JSON.stringify(event), JSON.stringify(payload));
    }
    return 'appended';
  }

  read(
    stream: string,
    fromRevision = 0,
    previousId?: string,
    { limit = -1, withoutPayloads }: ReadOptions = {},
  ): Promise<StoredEvent[]> {
    const statement = withoutPayloads ? this.sql.readWithoutPayloads : this.sql.read;
    return asPromise(() => {
      if (previousId === undefined) return statement.all(stream, fromRevision, limit).map(toStored);
      const previous = fromRevision - 1;
      // Most reads find nothing new, and this one statement is then all that they cost.
      const [id, lastRevision = previous] = this.sql.idAndEnd.get(stream, previous) ?? [];
      if (id !== previousId) throw lostEvent(stream, previous);
      return lastRevision === previous ? [] : statement.all(stream, fromRevision, limit).map(toStored);
    });
  }

  readLast(stream: string): Promise<StoredEvent | undefined> {
    return asPromise(() => {
      const row = this.sql.readLast.get(stream);
      return row && toStored(row);
    });
  }

  entryAt(stream: string, revision: number): Promise<LogEntry | undefined> {
    return asPromise(() => {
      const row = this.sql.entryAt.get(stream, revision);
      return row && toEntry(row);
    });
  }

  findLoss(): Promise<LostEventsError | undefined> {
    return asPromise(this.detectLoss);
  }

  readAll(after: Position | undefined, limit: number): Promise<LogEntry[]> {
    return asPromise(() => this.entriesAfter(after, limit));
  }

  readAllBefore(before: Position | undefined, limit: number): Promise<LogEntry[]> {
    return asPromise(() =>
      this.sql.readAllBefore.all(Number(before ?? Number.MAX_SAFE_INTEGER), limit).map(toEntry),
    );
  }

  async attachPayloads(events: readonly SignedEvent[]): Promise<StoredEvent[]> {
    const texts = await asPromise(() =>
      events.map(({ stream, revision }) => this.sql.payloadAt.get(stream, revision)),
    );
    return events.map((event, index) => withPayload(event, texts[index]));
  }

  private entriesAfter(after: Position | undefined, limit: number): LogEntry[] {
    return this.sql.readAll.all(Number(after ?? 0), limit).map(toEntry);
  }

  async *tail(after: Position | undefined, signal: AbortSignal): AsyncIterable<LogEntry[]> {
    while (!signal.aborted && this.db.open) {
      const entries = this.entriesAfter(after, TAIL_BATCH_SIZE);
      if (entries.length === 0) {
        await this.nextCommit();
        continue;
      }
      after = entries.at(-1)?.position;
      yield entries;
    }
  }

  private nextCommit(): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.commits.off('commit', wake);
        resolve();
      };
      const timer = setTimeout(wake, TAIL_POLL_MS);
      this.commits.on('commit', wake);
    });
  }

  head(): Promise<Position | undefined> {
    return asPromise(() => {
      const rowId = this.sql.head.get();
      return rowId ? toPosition(rowId) : undefined;
    });
  }

  async erasePayloads(events: readonly SignedEvent[]): Promise<void> {
    await asPromise(() => {
      this.db
        .transaction(() => events.map((event) => this.sql.erase.run(event.stream, event.revision)))
        .immediate();
    });
    // The write-ahead log still holds the erased bytes. Another process that is using it can block truncation.
    const truncateIsBlocked = () => this.db.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) !== 0;
    for (let tries = 1; await asPromise(truncateIsBlocked); tries++) {
      if (tries === MAX_TRUNCATE_TRIES)
        throw unavailable('a reader keeps erased payloads in the write-ahead log');
      await sleep(TRUNCATE_PAUSE_MS);
    }
  }

  close(): Promise<void> {
    return asPromise(() => {
      this.commit();
      this.db.close();
    });
  }
}
