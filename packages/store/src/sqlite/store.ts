import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, IntegrityError, lostEvent, messageOf, StoreUnavailableError } from '@countersign/core';
import type { EventMark, LostEventsError, SignedEvent, StoredEvent } from '@countersign/core';
import { turnToWorkOn } from '@countersign/process';
import type Database from 'better-sqlite3';
import type { EventStore, LogEntry, Position, ReadOptions } from '../port.ts';
import { entryOfRow, storedOfRow, toPosition, withPayload } from '../rows.ts';
import { LossDetector } from './damage.ts';
import {
  openLogDatabase,
  prepareStatements,
  type EventRow,
  type PlacedRow,
  type SizedRow,
} from './schema.ts';
import { neverBlockOnLocks, openToRead, whenUnlocked } from './wal-database.ts';

const TAIL_BATCH_SIZE = 500;
/** Another process cannot signal its commits to us, so a tail looks for them: often at first, and less often when idle. */
const TAIL_POLL_MS = { first: 4, longest: 20 };
const MAX_TRUNCATE_TRIES = 400;
const TRUNCATE_PAUSE_MS = 25;

interface WaitingAppend {
  readonly runs: readonly (readonly StoredEvent[])[];
  readonly resolve: (result: 'appended' | 'conflict') => void;
  readonly reject: (error: Error) => void;
}

const toEntry = ([rowId, event, stream, revision]: PlacedRow): LogEntry =>
  entryOfRow(rowId, { stream, revision, event });

const toStored = (stream: string, { revision, event, payload }: EventRow): StoredEvent =>
  storedOfRow({ stream, revision, event }, payload);

const unavailable = (cause: unknown) =>
  new StoreUnavailableError(`The event store failed: ${messageOf(cause)}.`, { cause });

function rethrow(error: unknown): never {
  throw error instanceof IntegrityError ? error : unavailable(error);
}

const query = <Value>(work: () => Value): Promise<Value> => whenUnlocked(work).catch(rethrow);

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
  private readonly losses: LossDetector;
  private readonly sql: ReturnType<typeof prepareStatements>;
  private readonly writeAll: (batch: readonly WaitingAppend[]) => ('appended' | 'conflict')[];
  private readonly commits = new EventEmitter().setMaxListeners(0);
  private waiting: WaitingAppend[] = [];

  constructor(private readonly db: Database.Database) {
    this.sql = prepareStatements(db);
    neverBlockOnLocks(db);
    this.losses = new LossDetector(db);
    const transaction = db.transaction((batch: readonly WaitingAppend[]) =>
      batch.map(({ runs }) =>
        runs.every((run) => this.write(run) === 'appended') ? 'appended' : 'conflict',
      ),
    );
    this.writeAll = (batch) => transaction.immediate(batch);
  }

  /** Appends made in one turn of the event loop, or while the file is locked, share a transaction, and so one fsync. */
  append(...runs: (readonly StoredEvent[])[]): Promise<'appended' | 'conflict'> {
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ runs, resolve, reject }) === 1) setImmediate(() => void this.commit());
    });
  }

  private async commit(): Promise<void> {
    const batch = this.waiting;
    if (batch.length === 0) return;
    const writeBatch = () => {
      if (this.waiting !== batch) return;
      const results = this.writeAll(batch);
      this.waiting = [];
      results.forEach((result, index) => batch[index]?.resolve(result));
      this.commits.emit('commit');
    };
    await whenUnlocked(writeBatch).catch((error: unknown) => {
      if (this.waiting === batch) this.waiting = [];
      for (const { reject } of batch) reject(unavailable(error));
    });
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

  async read(
    stream: string,
    fromRevision = 0,
    previousId?: string,
    { limit = -1, withoutPayloads }: ReadOptions = {},
  ): Promise<StoredEvent[]> {
    const { read, readIfSmall, readWithoutPayloads } = this.sql;
    const rowsOf = (statement: typeof readIfSmall): SizedRow[] => {
      if (previousId === undefined) return statement.all(stream, fromRevision, limit);
      const previous = fromRevision - 1;
      // Most reads find nothing new, and this one statement is then all that they cost.
      const [id, lastRevision = previous] = this.sql.idAndEnd.get(stream, previous) ?? [];
      if (id !== previousId) throw lostEvent(stream, previous);
      return lastRevision === previous ? [] : statement.all(stream, fromRevision, limit);
    };
    const rows = await query(() => rowsOf(withoutPayloads ? readWithoutPayloads : readIfSmall));
    const turn = turnToWorkOn(rows.reduce((most, { bytes }) => Math.max(most, bytes ?? 0), 0));
    await turn;
    return query(() => (turn ? rowsOf(read) : rows).map((row) => toStored(stream, row)));
  }

  readLast(stream: string): Promise<StoredEvent | undefined> {
    return query(() => {
      const row = this.sql.readLast.get(stream);
      return row && toStored(stream, row);
    });
  }

  entryAt(stream: string, revision: number): Promise<LogEntry | undefined> {
    return query(() => {
      const row = this.sql.entryAt.get(stream, revision);
      return row && toEntry(row);
    });
  }

  findLoss(): Promise<LostEventsError | undefined> {
    return query(() => this.losses.findLoss());
  }

  countMissingRows(afresh = false): Promise<number> {
    return query(() => this.losses.countMissingRows(afresh));
  }

  countRowsUpTo(marks: readonly EventMark[]): Promise<number[]> {
    return query(() => marks.map(({ stream, revision }) => this.sql.countUpTo.get(stream, revision) ?? 0));
  }

  async markAsUnfinishedCopy(isUnfinished: boolean): Promise<void> {
    const sql = isUnfinished
      ? 'CREATE TABLE IF NOT EXISTS unfinished_copy (mark)'
      : 'DROP TABLE IF EXISTS unfinished_copy';
    await query(() => this.db.exec(sql));
  }

  isUnfinishedCopy(): Promise<boolean> {
    return query(
      () => this.db.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'unfinished_copy'").get() !== undefined,
    );
  }

  readAll(after: Position | undefined, limit: number): Promise<LogEntry[]> {
    return query(() => this.entriesAfter(after, limit));
  }

  readAllBefore(before: Position | undefined, limit: number): Promise<LogEntry[]> {
    return query(() =>
      this.sql.readAllBefore.all(Number(before ?? Number.MAX_SAFE_INTEGER), limit).map(toEntry),
    );
  }

  async attachPayloads(events: readonly SignedEvent[]): Promise<StoredEvent[]> {
    const texts = await query(() =>
      events.map(({ stream, revision }) => this.sql.payloadAt.get(stream, revision)),
    );
    return events.map((event, index) => withPayload(event, texts[index]));
  }

  private entriesAfter(after: Position | undefined, limit: number): LogEntry[] {
    return this.sql.readAll.all(Number(after ?? 0), limit).map(toEntry);
  }

  async *tail(after: Position | undefined, signal: AbortSignal): AsyncIterable<LogEntry[]> {
    while (!signal.aborted && this.db.open) {
      const entries = await whenUnlocked(() => this.entriesAfter(after, TAIL_BATCH_SIZE));
      if (entries.length === 0) {
        await this.nextCommit(after, signal);
        continue;
      }
      after = entries.at(-1)?.position;
      yield entries;
    }
  }

  /** These looks are most of what an idle process does, so each is one statement and makes no promise. */
  private nextCommit(after: Position | undefined, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.commits.off('commit', wake);
        resolve();
      };
      const look = () => {
        pollMs = Math.min(pollMs + 1, TAIL_POLL_MS.longest);
        if (signal.aborted || this.mayHaveEntriesAfter(after)) wake();
        else timer = setTimeout(look, pollMs);
      };
      let pollMs = TAIL_POLL_MS.first;
      let timer = setTimeout(look, pollMs);
      this.commits.on('commit', wake);
    });
  }

  private mayHaveEntriesAfter(after: Position | undefined): boolean {
    try {
      return (this.sql.head.get() ?? 0) > Number(after ?? 0);
    } catch {
      // The tail's own read waits out a lock, and reports any other fault.
      return true;
    }
  }

  head(): Promise<Position | undefined> {
    return query(() => {
      const rowId = this.sql.head.get();
      return rowId ? toPosition(rowId) : undefined;
    });
  }

  async erasePayloads(events: readonly SignedEvent[]): Promise<void> {
    await query(() => {
      this.db
        .transaction(() => events.map((event) => this.sql.erase.run(event.stream, event.revision)))
        .immediate();
    });
    // The write-ahead log still holds the erased bytes. Another process that is using it can block truncation.
    const truncateIsBlocked = () => this.db.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) !== 0;
    for (let tries = 1; await query(truncateIsBlocked); tries++) {
      if (tries === MAX_TRUNCATE_TRIES)
        throw unavailable('a reader keeps erased payloads in the write-ahead log');
      await sleep(TRUNCATE_PAUSE_MS);
    }
  }

  async close(): Promise<void> {
    await this.commit();
    await query(() => this.db.close());
  }
}
