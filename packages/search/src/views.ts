import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { IntegrityError, operationIdOfStream, operationStream, type Status } from '@countersign/core';
import type { LogReader } from '@countersign/log';
import type { Logger } from '@countersign/process';
import type { LogEntry, Position } from '@countersign/store';
import { nextDueMs } from '@countersign/work';
import type Database from 'better-sqlite3';
import { emptyWriteAheadLog, openViewDatabase, rethrowNamingOutage, VIEWS_CURSOR } from './database.ts';
import { queryProposals, registerQueryFunctions, type Page, type ProposalQuery } from './proposal-query.ts';
import { prepareRowWriter } from './proposal-rows.ts';

const BATCH_SIZE = 500;

export interface DueProposal {
  readonly id: string;
  readonly status: Status;
  readonly lane: string;
  readonly updatedAtMs: number;
}

const prepareStatements = (db: Database.Database) => ({
  cursor: db.prepare<[string], string>('SELECT position FROM cursors WHERE name = ?').pluck(),
  saveCursor: db.prepare(
    'INSERT INTO cursors VALUES (?, ?) ON CONFLICT DO UPDATE SET position = max(position, excluded.position)',
  ),
  due: db.prepare<[number, number], DueProposal>(
    `SELECT id, status, lane, updated_at_ms AS updatedAtMs FROM proposals
     WHERE due_at_ms <= ? ORDER BY due_at_ms LIMIT ?`,
  ),
  putOff: db.prepare('UPDATE proposals SET due_at_ms = ? WHERE id = ? AND updated_at_ms = ? AND status = ?'),
});

/**
 * An index of proposals, for finding them. No decision rests on it: whoever finds a proposal here loads
 * its stream. Several processes may share the file.
 */
export class Views {
  /** For queries that belong to one reader, such as the inbox. Only this class writes the tables. */
  readonly db: Database.Database;
  private readonly writeRows: ReturnType<typeof prepareRowWriter>;
  private readonly sql: ReturnType<typeof prepareStatements>;
  private catchingUp: Promise<unknown> = Promise.resolve();
  private isClosed = false;
  /** Old pages stay in the write-ahead log until it is emptied, and an earlier process may have died before that. */
  private mayHoldErased = true;

  constructor(
    file: string,
    private readonly reader: LogReader,
    private readonly logger: Logger,
  ) {
    this.db = openViewDatabase(file);
    this.writeRows = prepareRowWriter(this.db);
    this.sql = prepareStatements(this.db);
    registerQueryFunctions(this.db);
  }

  /** A cursor beyond the log's end means that the log was replaced, and all that we hold is suspect. */
  async resetIfAhead(): Promise<void> {
    const furthest = this.db.prepare<[], string | null>('SELECT max(position) FROM cursors').pluck().get();
    if (!furthest || furthest <= ((await this.reader.store.head()) ?? '')) return;
    this.logger.warn('The views are ahead of the log, so they are being rebuilt.');
    this.db.transaction(() =>
      this.db.exec('DELETE FROM cursors; DELETE FROM proposals; DELETE FROM texts; DELETE FROM asks'),
    )();
    this.mayHoldErased = true;
  }

  cursor(name: string): Position | undefined {
    return this.sql.cursor.get(name);
  }

  saveCursor(name: string, position: Position): void {
    this.sql.saveCursor.run(name, position);
  }

  /** Resolves once the views hold every event that was acknowledged before the call. */
  catchUp(onProgress?: (eventCount: number) => void): Promise<void> {
    const run = async () => {
      while (!this.isClosed) {
        const entries = await this.reader.store.readAll(this.cursor(VIEWS_CURSOR), BATCH_SIZE);
        await this.apply(entries);
        onProgress?.(entries.length);
        this.mayHoldErased &&= !emptyWriteAheadLog(this.db);
        if (entries.length < BATCH_SIZE) return;
        await yieldToOthers();
      }
    };
    return (this.catchingUp = this.catchingUp.then(run, run).catch(rethrowNamingOutage));
  }

  private async apply(entries: readonly LogEntry[]): Promise<void> {
    const last = entries.at(-1);
    if (!last) return;
    const operationIds = new Set(entries.flatMap(({ event }) => operationIdOfStream(event.stream) ?? []));
    const folded = await Promise.all([...operationIds].map((id) => this.foldIfTrusted(id)));
    this.db
      .transaction(() => {
        for (const entry of folded) if (entry?.head) this.writeRows(entry.state, entry.head.revision);
        this.saveCursor(VIEWS_CURSOR, last.position);
      })
      .immediate();
    this.mayHoldErased ||= entries.some(({ event }) => event.type === 'PayloadsErased');
  }

  /** Whether the files now hold no byte of what was erased before the call. Each `catchUp` tries again. */
  async purge(): Promise<boolean> {
    await this.catchUp();
    // Another process may have wiped the rows, and not yet have emptied the write-ahead log.
    this.mayHoldErased = !emptyWriteAheadLog(this.db);
    return !this.mayHoldErased;
  }

  private async foldIfTrusted(operationId: string) {
    try {
      return await this.reader.fold(operationStream(operationId));
    } catch (error) {
      if (!(error instanceof IntegrityError)) throw error;
      this.logger.error(
        { operationId, err: error },
        'This operation cannot be trusted, and nothing will act on it.',
      );
      return undefined;
    }
  }

  async find(query: ProposalQuery): Promise<Page> {
    await this.catchUp();
    return queryProposals(this.db, query);
  }

  /** Open proposals that need a wake by now. Each is put off until its next turn. */
  takeDue(nowMs: number, limit: number): DueProposal[] {
    const due = this.sql.due.all(nowMs, limit);
    if (due.length === 0) return due;
    const { putOff } = this.sql;
    this.db
      .transaction(() =>
        due.map((row) => putOff.run(nextDueMs(row, nowMs), row.id, row.updatedAtMs, row.status)),
      )
      .immediate();
    return due;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled([this.catchingUp]);
    this.db.close();
  }
}
