import type { RolledBackError, StoredEvent } from '@countersign/core';
import { pause } from '@countersign/process';
import { entryAt } from '../placement.ts';
import type { LogEntry, Position, StoreOptions } from '../port.ts';
import { entryOfRow, toPosition } from '../rows.ts';
import { Appender, type Commit } from './appender.ts';
import { RecentEntries } from './recent.ts';
import { Rollbacks, type Rollback } from './rollbacks.ts';
import type { PostgresServer } from './server.ts';

/** The subject under which appends are announced. */
const APPENDED = 'log';
const TAIL_BATCH_SIZE = 500;
const OUTAGE_PAUSE_MS = 500;
/** How old our last commit may be before we make an empty one, and before reads must wait for that. */
const COMMIT_AGE_MS = { renew: 1000, most: 3000 };

export const ENTRIES = 'SELECT position, event, stream, revision, id FROM countersign.events';
const PAGE = `${ENTRIES} WHERE position > $1 ORDER BY position LIMIT $2`;
/** One statement sees one state of one server. So these entries continue the very log that we saw before. */
const CHECKED_PAGE = `SELECT NULL, countersign.find_rollback($3, $4), NULL, NULL, NULL UNION ALL (${PAGE}) ORDER BY 1 NULLS FIRST`;
const APPEND = `CALL countersign.append(
  $1, $2, $3, $4, $5, $6, $7, string_to_array($8, chr(10)), string_to_array($9, chr(10), ''), $10, $11)`;

export type EntryRow = [position: string, event: string, stream: string, revision: number, id: string];

export const toEntry = ([position, event, stream, revision]: EntryRow): LogEntry =>
  entryOfRow(position, { stream, revision, event });

interface Outcome {
  /** The indexes of the appends that met a conflict. */
  readonly conflicts: readonly number[];
  readonly writtenCount: number;
  readonly head: number;
  readonly headId: string | null;
  readonly rollback: Rollback | null;
}

/** Writes and follows the end of the log, and makes sure with each statement that it is still the same log. */
export class LogEnd {
  private readonly rollbacks = new Rollbacks();
  private readonly recent = new RecentEntries();
  private readonly appender = new Appender((commit) => this.write(commit));
  private committedAtMs = -Infinity;
  private emptyCommit: Promise<unknown> | undefined;
  private isClosed = false;

  constructor(
    private readonly server: PostgresServer,
    private readonly options: StoreOptions,
  ) {}

  get rollback(): RolledBackError | undefined {
    return this.rollbacks.found;
  }

  append(runs: readonly (readonly StoredEvent[])[]): Promise<'appended' | 'conflict'> {
    return this.appender.append(runs);
  }

  private async write({ columns, events }: Commit): Promise<readonly number[]> {
    const { announcements } = this.server;
    const startMs = performance.now();
    const check = this.rollbacks.begin();
    const announcement = [announcements.channel, `${APPENDED} ${announcements.sender}`];
    const [[outcome]] = (await this.server.query(
      APPEND,
      [...check.values, ...columns, ...announcement],
      'append',
    )) as [[Outcome]];
    this.committedAtMs = startMs;
    const { rollback, head, headId, writtenCount } = outcome;
    check.end(rollback, headId === null ? undefined : { position: head, id: headId });
    const after = head - writtenCount;
    if (rollback) {
      this.rollbacks.forget();
      this.recent.forgetForGood();
    } else if (writtenCount === events.length) {
      this.recent.add(
        after,
        events.map((event, index) => entryAt(toPosition(after + index + 1), event, event)),
      );
    }
    if (events.length > 0) announcements.tellOwn(APPENDED, writtenCount === events.length);
    return outcome.conflicts;
  }

  /** A primary whose synchronous standby was promoted still answers reads, from an old log. But it can no longer commit. */
  private async requireRecentCommit(): Promise<void> {
    const ageMs = performance.now() - this.committedAtMs;
    if (ageMs < COMMIT_AGE_MS.renew) return;
    this.emptyCommit ??= this.append([]).finally(() => (this.emptyCommit = undefined));
    if (ageMs < COMMIT_AGE_MS.most) this.emptyCommit.catch(() => undefined);
    else await this.emptyCommit;
  }

  async readAll(after: Position | undefined, limit: number): Promise<LogEntry[]> {
    if (this.options.readOnly)
      return (await this.server.query<EntryRow>(PAGE, [Number(after ?? 0), limit])).map(toEntry);
    await this.requireRecentCommit();
    const known = this.recent.after(Number(after ?? 0), limit);
    const from = Number(after ?? 0) + known.length;
    const check = this.rollbacks.begin();
    const [[, rollback] = [], ...rows] = await this.server.query<EntryRow>(CHECKED_PAGE, [
      from,
      limit - known.length,
      ...check.values,
    ]);
    const [last, isNews] = [rows.at(-1), !this.rollbacks.found];
    check.end(rollback as Rollback | null, last && { position: Number(last[0]), id: last[4] });
    const entries = rows.map(toEntry);
    if (rollback) {
      this.recent.forgetForGood();
      // Any append records the rollback in the database, for the processes that never saw what is gone.
      if (rollback === 'lost' && isNews) await this.append([]).catch(() => undefined);
      return known.length > 0 ? this.readAll(after, limit) : entries;
    }
    if (Number(last?.[0]) === from + rows.length) this.recent.add(from, entries);
    return [...known, ...entries];
  }

  async *tail(after: Position | undefined, signal: AbortSignal): AsyncIterable<LogEntry[]> {
    const waiter = this.server.announcements.waiterFor(APPENDED);
    const isOver = () => signal.aborted || this.isClosed;
    const onOutage = async (error: unknown) => {
      if (!isOver()) this.options.onTailOutage?.(error);
      await pause(OUTAGE_PAUSE_MS, signal);
      return undefined;
    };
    try {
      for (let mustLook = true; !isOver();) {
        const own = mustLook ? [] : this.recent.after(Number(after ?? 0), TAIL_BATCH_SIZE);
        const entries = own.length > 0 ? own : await this.readAll(after, TAIL_BATCH_SIZE).catch(onOutage);
        mustLook = true;
        if (!entries) continue;
        after = entries.at(-1)?.position ?? after;
        if (entries.length > 0) yield entries;
        if (entries.length < TAIL_BATCH_SIZE) ({ mustLook } = await waiter.wait(entries.length > 0, signal));
      }
    } finally {
      waiter.end();
    }
  }

  async close(): Promise<void> {
    await this.appender.whenIdle();
    this.isClosed = true;
  }
}
