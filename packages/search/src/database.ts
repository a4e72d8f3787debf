import { rmSync } from 'node:fs';
import { StoreUnavailableError } from '@countersign/core';
import { openWalDatabase } from '@countersign/store';
import Database from 'better-sqlite3';
import { TEXTS_SCHEMA } from './private-texts.ts';

export const VIEWS_CURSOR = 'views';

/** Raising this rebuilds the views from the log, so they never need a migration. */
const SCHEMA_VERSION = 3;

/** Private text belongs in `texts` alone. The other cursors stay, or the relay would publish the whole log again. */
const SCHEMA = `
  DROP TABLE IF EXISTS proposals;
  DROP TABLE IF EXISTS targets;
  DROP TABLE IF EXISTS asks;
  DROP TABLE IF EXISTS texts;
  CREATE TABLE IF NOT EXISTS cursors (name TEXT PRIMARY KEY, position TEXT NOT NULL) STRICT;
  DELETE FROM cursors WHERE name = '${VIEWS_CURSOR}';
  CREATE TABLE proposals (
    id             TEXT PRIMARY KEY,
    revision       INTEGER NOT NULL,
    status         TEXT NOT NULL,
    agent          TEXT NOT NULL,
    action         TEXT,
    effect         TEXT,
    lane           TEXT NOT NULL,
    erased         TEXT,
    proposed_at_ms INTEGER NOT NULL,
    updated_at_ms  INTEGER NOT NULL,
    expires_at_ms  INTEGER,
    due_at_ms      INTEGER,
    decider        TEXT,
    decided_at_ms  INTEGER,
    public_words   TEXT NOT NULL
  ) STRICT;
  CREATE INDEX proposals_by_time ON proposals (proposed_at_ms, id);
  CREATE INDEX proposals_by_status ON proposals (status, proposed_at_ms, id);
  CREATE INDEX proposals_by_due ON proposals (due_at_ms) WHERE due_at_ms IS NOT NULL;
  CREATE INDEX proposals_by_expiry ON proposals (status, expires_at_ms, id);
  CREATE TABLE asks (
    proposal_id  TEXT NOT NULL,
    role         TEXT,
    by_requester INTEGER NOT NULL,
    voted        TEXT NOT NULL
  ) STRICT;
  CREATE INDEX asks_by_proposal ON asks (proposal_id);
  ${TEXTS_SCHEMA}
  PRAGMA user_version = ${SCHEMA_VERSION};`;

function open(file: string): Database.Database {
  const db = openWalDatabase(file);
  try {
    // A power cut may lose the last rows along with their cursor, and the log then supplies them again.
    db.pragma('synchronous = NORMAL');
    db.transaction(() => {
      if (db.pragma('user_version', { simple: true }) !== SCHEMA_VERSION) db.exec(SCHEMA);
    }).immediate();
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** False if another connection is in the way. It never waits, since that would hold up the whole process. */
export function emptyWriteAheadLog(db: Database.Database): boolean {
  const timeoutMs = db.pragma('busy_timeout', { simple: true }) as number;
  db.exec('PRAGMA busy_timeout = 0');
  try {
    return db.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0;
  } finally {
    db.exec(`PRAGMA busy_timeout = ${timeoutMs}`);
  }
}

export function deleteViews(file: string): void {
  for (const suffix of ['', '-wal', '-shm']) rmSync(file + suffix, { force: true });
}

/** Views hold nothing that the log does not, so a damaged file is simply started again. */
export function openViewDatabase(file: string): Database.Database {
  try {
    return open(file);
  } catch (error) {
    if (!(error instanceof Database.SqliteError) || !/^SQLITE_(CORRUPT|NOTADB)/.test(error.code)) throw error;
    deleteViews(file);
    return open(file);
  }
}

/** A full or failing disk is an outage, which callers are told of, and no fault in our code. */
export function rethrowNamingOutage(cause: unknown): never {
  if (!(cause instanceof Database.SqliteError) || !/^SQLITE_(FULL|IOERR|BUSY)/.test(cause.code)) throw cause;
  throw new StoreUnavailableError(`The index of proposals failed: ${cause.message}.`, { cause });
}
