import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { IntegrityError, operationStream } from '@countersign/core';
import type { Operation } from '@countersign/core';
import type { Folded, LogReader } from '@countersign/log';
import type { Logger } from '@countersign/process';
import type { LogEntry, Position } from '@countersign/store';
import type Database from 'better-sqlite3';
import pLimit from 'p-limit';
import { CURSORS_TABLE, cursorsIn, isAheadOf, type Cursors } from './cursors.ts';
import { openViewFile, rethrowNamingOutage, type ViewSchema } from './view-file.ts';

const BATCH_SIZE = 500;
/** A view's own cursor is in its file, so that it moves in one transaction with the rows. */
const CURSOR = 'views';

export interface ViewContext {
  readonly reader: LogReader;
  readonly logger: Logger;
}

/** A view in an SQLite file, which is kept up to date by following the log. No decision rests on one. */
export abstract class Follower {
  protected readonly db: Database.Database;
  private readonly cursors: Cursors;
  private readonly reset: string;
  private readonly oneAtATime = pLimit(1);
  private isClosed = false;

  constructor(
    readonly file: string,
    { version, reset }: ViewSchema,
    protected readonly context: ViewContext,
  ) {
    this.reset = `${CURSORS_TABLE}; DELETE FROM cursors WHERE name = '${CURSOR}'; ${reset}`;
    this.db = openViewFile(file, { version, reset: this.reset });
    this.cursors = cursorsIn(this.db);
  }

  /** Reads what a batch of events calls for, and returns the function that writes the rows. */
  protected abstract prepareRows(entries: readonly LogEntry[]): Promise<() => void>;

  /** Runs after each batch, also an empty one. */
  protected afterBatch?(entries: readonly LogEntry[]): void;

  /** The last event that the view holds. */
  get position(): Position | undefined {
    return this.cursors.get(CURSOR);
  }

  async resetIfAhead(): Promise<void> {
    if (!(await isAheadOf(this.context.reader.store, this.db))) return;
    this.context.logger.warn('The views are ahead of the log, so they are being rebuilt.');
    this.db.transaction(() => this.db.exec(`${this.reset}; DELETE FROM cursors`))();
  }

  /** Resolves once the view holds every event that was acknowledged before the call. */
  catchUp(onProgress?: (eventCount: number) => void): Promise<void> {
    return this.oneAtATime(async () => {
      while (!this.isClosed && !(await this.applyBatch(onProgress))) await yieldToOthers();
    }).catch(rethrowNamingOutage);
  }

  /** Says whether the view has reached the end of the log. */
  private async applyBatch(onProgress?: (eventCount: number) => void): Promise<boolean> {
    const { reader } = this.context;
    const from = this.position;
    const entries = await reader.store.readAll(from, BATCH_SIZE);
    const end = entries.at(-1)?.position;
    if (end !== undefined) {
      await reader.requireUnderstood(entries);
      const writeRows = await this.prepareRows(entries);
      this.db
        .transaction(() => {
          // If another process has moved the cursor meanwhile, its rows may be newer than ours.
          if (this.position !== from) return;
          writeRows();
          this.cursors.save(CURSOR, end);
        })
        .immediate();
    }
    this.afterBatch?.(entries);
    onProgress?.(entries.length);
    return entries.length < BATCH_SIZE && (this.position ?? '') >= (end ?? '');
  }

  /**
   * Loads an operation. If its stream is damaged, this logs that and returns undefined, and the operation's rows stay
   * as they are.
   */
  protected async foldIfTrusted(operationId: string): Promise<Folded<Operation> | undefined> {
    const { reader, logger } = this.context;
    try {
      return await reader.fold(operationStream(operationId));
    } catch (error) {
      if (!(error instanceof IntegrityError)) throw error;
      logger.error(
        { operationId, err: error },
        'This operation cannot be trusted, and nothing will act on it.',
      );
      return undefined;
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.oneAtATime(() => this.db.close());
  }
}
