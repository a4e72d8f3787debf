import { rmSync } from 'node:fs';
import { openWalDatabase, StoreUnavailableError } from '@countersign/store';
import Database from 'better-sqlite3';

/** Raising this rebuilds the views from the log, so they never need a migration. */
const SCHEMA_VERSION = 2;

const SCHEMA = `
  DROP TABLE IF EXISTS cursors;
  DROP TABLE IF EXISTS proposals;
  DROP TABLE IF EXISTS targets;
  DROP TABLE IF EXISTS asks;
  CREATE TABLE cursors (name TEXT PRIMARY KEY, position TEXT NOT NULL) STRICT;
  CREATE TABLE proposals (
    id             TEXT PRIMARY KEY,
    revision       INTEGER NOT NULL,
    status         TEXT NOT NULL,
    agent          TEXT NOT NULL,
    action         TEXT,
    effect         TEXT,
    lane           TEXT NOT NULL,
    summary        TEXT,
    erased         TEXT,
    proposed_at_ms INTEGER NOT NULL,
    updated_at_ms  INTEGER NOT NULL,
    expires_at_ms  INTEGER,
    due_at_ms      INTEGER,
    decider        TEXT,
    decided_at_ms  INTEGER,
    search_text    TEXT NOT NULL
  ) STRICT;
  CREATE INDEX proposals_by_time ON proposals (proposed_at_ms, id);
  CREATE INDEX proposals_by_status ON proposals (status, proposed_at_ms, id);
  CREATE INDEX proposals_by_due ON proposals (due_at_ms) WHERE due_at_ms IS NOT NULL;
  CREATE INDEX proposals_by_expiry ON proposals (status, expires_at_ms, id);
  CREATE TABLE targets (
    proposal_id TEXT NOT NULL,
    target      TEXT NOT NULL,
    PRIMARY KEY (proposal_id, target)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX targets_by_name ON targets (target);
  CREATE TABLE asks (
    proposal_id TEXT NOT NULL,
    role        TEXT,
    only_name   TEXT,
    not_names   TEXT NOT NULL
  ) STRICT;
  CREATE INDEX asks_by_proposal ON asks (proposal_id);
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
