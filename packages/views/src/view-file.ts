import { InputError, StoreUnavailableError } from '@countersign/core';
import { deleteWalDatabase, openWalDatabase } from '@countersign/store';
import Database from 'better-sqlite3';

/** The tables of one view. A view holds nothing that the log does not, so it is rebuilt and never migrated. */
export interface ViewSchema {
  /** Raising this rebuilds the view. */
  readonly version: number;
  /** Drops the view's tables if they exist, and creates them empty. */
  readonly reset: string;
}

function open(file: string, { version, reset }: ViewSchema): Database.Database {
  const db = openWalDatabase(file);
  try {
    // A power cut may lose the last rows along with their cursor, and the log then supplies them again.
    db.pragma('synchronous = NORMAL');
    db.transaction(() => {
      if (db.pragma('user_version', { simple: true }) !== version)
        db.exec(`${reset}; PRAGMA user_version = ${version}`);
    }).immediate();
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** A damaged file is started again. Several processes may share one. */
export function openViewFile(file: string, schema: ViewSchema): Database.Database {
  try {
    return open(file, schema);
  } catch (error) {
    if (!(error instanceof Database.SqliteError) || !/^SQLITE_(CORRUPT|NOTADB)/.test(error.code)) throw error;
    deleteWalDatabase(file);
    return open(file, schema);
  }
}

/**
 * Throws if another process has the file open, since it would go on using the file after its deletion. An exclusive
 * lock can be taken only if no other connection is open.
 */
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

/** A full or failing disk is an outage, which callers are told of, and no fault in our code. */
export function rethrowNamingOutage(cause: unknown): never {
  if (!(cause instanceof Database.SqliteError) || !/^SQLITE_(FULL|IOERR|BUSY)/.test(cause.code)) throw cause;
  throw new StoreUnavailableError(`The index of proposals failed: ${cause.message}.`, { cause });
}
