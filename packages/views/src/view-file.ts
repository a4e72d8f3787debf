import { statSync } from 'node:fs';
import { InputError } from '@countersign/core';
import type { Logger } from '@countersign/process';
import { deleteWalDatabase, openWalDatabase, whenUnlocked } from '@countersign/store';
import Database from 'better-sqlite3';
import { ViewUnavailableError } from './outage.ts';

/** The tables of one view. A view holds nothing that the log does not, so it is rebuilt and never migrated. */
export interface ViewSchema<Sql> {
  /** Raising this rebuilds the view. */
  readonly version: number;
  /** Drops the view's tables if they exist, and creates them empty. */
  readonly reset: string;
  /** Compiles the view's statements, once each time that the file is opened. */
  readonly prepare: (db: Database.Database) => Sql;
}

const isDamage = (error: unknown) =>
  error instanceof Database.SqliteError &&
  (/^SQLITE_(CORRUPT|NOTADB)/.test(error.code) || /^no such (table|column)/.test(error.message));

function namingOutage(cause: unknown): unknown {
  const isOutage =
    cause instanceof Database.SqliteError && /^SQLITE_(FULL|IOERR|BUSY|CANTOPEN|PROTOCOL)/.test(cause.code);
  return isOutage
    ? new ViewUnavailableError(`A view of the log failed: ${cause.message}.`, { cause })
    : cause;
}

const inodeAt = (path: string) => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;

interface Opened<Sql> {
  readonly db: Database.Database;
  readonly sql: Sql;
  readonly transaction: Database.Transaction<(work: () => void) => void>;
}

function open<Sql>(path: string, { version, reset, prepare }: ViewSchema<Sql>): Opened<Sql> {
  // SQLite would wait for a lock on the main thread.
  const db = openWalDatabase(path, 0);
  try {
    // A power cut may lose the last rows along with their cursor, and the log then supplies them again.
    db.pragma('synchronous = NORMAL');
    const transaction = db.transaction((work: () => void) => work());
    const isOutdated = () => db.pragma('user_version', { simple: true }) !== version;
    if (isOutdated())
      transaction.immediate(() => isOutdated() && db.exec(`${reset}; PRAGMA user_version = ${version}`));
    return { db, sql: prepare(db), transaction };
  } catch (error) {
    db.close();
    throw error;
  }
}

/**
 * An SQLite file that several processes may share, and that may be thrown away at any time. Whoever meets damage puts
 * an empty file in its place, and the others move to that one. So any use may find the file empty.
 */
export class ViewFile<Sql> {
  /** Changes whenever the file is given up, and with it whatever was read from it. */
  generation = 0;
  private opened: Opened<Sql> | undefined;
  private inode: bigint | undefined;
  private isClosed = false;

  constructor(
    readonly path: string,
    private readonly schema: ViewSchema<Sql>,
    private readonly logger: Logger,
  ) {}

  /** Throws `ViewUnavailableError` rather than wait for a lock. A writer's lock is not in a reader's way. */
  readNow<Value>(work: (sql: Sql) => Value): Value {
    return this.use(({ sql }) => work(sql));
  }

  read<Value>(work: (sql: Sql) => Value): Promise<Value> {
    return whenUnlocked(() => this.readNow(work));
  }

  /** Runs `work` in one transaction. */
  write(work: (sql: Sql) => void): Promise<void> {
    return whenUnlocked(() => this.use(({ sql, transaction }) => transaction.immediate(() => work(sql))));
  }

  private use<Value>(work: (opened: Opened<Sql>) => Value, isRetry = false): Value {
    if (this.isClosed) throw new ViewUnavailableError('The views are closed.');
    try {
      return work(this.current());
    } catch (error) {
      if (isRetry || !isDamage(error)) throw namingOutage(error);
      this.logger.warn({ file: this.path, err: error }, 'This view is damaged, so it is being rebuilt.');
      this.discard();
      return this.use(work, true);
    }
  }

  private current(): Opened<Sql> {
    if (this.opened && !this.opened.db.memory && inodeAt(this.path) !== this.inode) this.giveUp();
    if (this.opened) return this.opened;
    try {
      return (this.opened = open(this.path, this.schema));
    } finally {
      this.inode = inodeAt(this.path);
    }
  }

  /** Deletes the file, unless another process has replaced it already. */
  discard(): void {
    if (inodeAt(this.path) === this.inode) deleteWalDatabase(this.path);
    this.giveUp();
  }

  private giveUp(): void {
    this.opened?.db.close();
    this.opened = undefined;
    this.generation++;
  }

  close(): void {
    this.isClosed = true;
    this.giveUp();
  }
}

/** Throws if another process has the file open. An exclusive lock can be taken only if no other connection is open. */
export function requireUnused(file: string): void {
  const db = new Database(file, { timeout: 0 });
  try {
    db.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE');
  } catch (error) {
    // Any other failure means a damaged file, which is what a rebuild is for.
    if (error instanceof Database.SqliteError && error.code.startsWith('SQLITE_BUSY'))
      throw new InputError(`A running Countersign is using ${file}. Stop it, and run this again.`);
  } finally {
    db.close();
  }
}
