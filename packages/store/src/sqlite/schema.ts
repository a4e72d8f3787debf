import { InputError } from '@countersign/core';
import { LARGE_WEIGHT } from '@countersign/process';
import type Database from 'better-sqlite3';
import { openWalDatabase } from './wal-database.ts';

const SCHEMA_VERSION = 1;
/** SQLite fails the whole statement on a row that is not JSON. */
const EVENT_ID = "iif(json_valid(event), event ->> 'id', NULL)";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS events (
    position INTEGER PRIMARY KEY,
    stream   TEXT    NOT NULL,
    revision INTEGER NOT NULL,
    event    TEXT    NOT NULL,
    payload  TEXT,
    UNIQUE (stream, revision)
  ) STRICT;
  PRAGMA user_version = ${SCHEMA_VERSION};`;

export interface SizedRow extends EventRow {
  bytes?: number | null;
}

export interface EventRow {
  revision: number;
  event: string;
  payload: string | null;
}

export type PlacedRow = [position: number, event: string, stream: string, revision: number];

export function openLogDatabase(file: string): Database.Database {
  const db = openWalDatabase(file);
  const version = db.pragma('user_version', { simple: true }) as number;
  if (version > SCHEMA_VERSION) throw new InputError('a newer Countersign wrote it. Upgrade to open it');
  db.pragma('synchronous = FULL');
  if (version === 0) db.transaction(() => db.exec(SCHEMA)).immediate();
  return db;
}

export function prepareStatements(db: Database.Database) {
  return {
    insert: db.prepare('INSERT INTO events (stream, revision, event, payload) VALUES (?, ?, ?, ?)'),
    lastRevision: db
      .prepare<[string], number | null>('SELECT max(revision) FROM events WHERE stream = ?')
      .pluck(),
    idAt: db
      .prepare<[string, number], string>(`SELECT ${EVENT_ID} FROM events WHERE stream = ? AND revision = ?`)
      .pluck(),
    /** The id of the event at a revision, and the last revision of its stream. */
    idAndEnd: db
      .prepare<[string, number], [id: string, lastRevision: number]>(
        `SELECT ${EVENT_ID}, (SELECT max(revision) FROM events WHERE stream = known.stream)
         FROM events AS known WHERE stream = ? AND revision = ?`,
      )
      .raw(),
    entryAt: db
      .prepare<[string, number], PlacedRow>(
        'SELECT position, event, stream, revision FROM events WHERE stream = ? AND revision = ?',
      )
      .raw(),
    // With a bare parameter for its limit, SQLite compiles a statement again at each call.
    read: db.prepare<[string, number, number], EventRow>(
      'SELECT revision, event, payload FROM events WHERE stream = ? AND revision >= ? ORDER BY revision LIMIT +?',
    ),
    /** A large payload is left on the disk, and only its size is given. */
    readIfSmall: db.prepare<[string, number, number], SizedRow>(
      `SELECT revision, event, iif(octet_length(payload) <= ${LARGE_WEIGHT}, payload, NULL) AS payload, octet_length(payload) AS bytes
       FROM events WHERE stream = ? AND revision >= ? ORDER BY revision LIMIT +?`,
    ),
    readWithoutPayloads: db.prepare<[string, number, number], EventRow>(
      'SELECT revision, event, NULL AS payload FROM events WHERE stream = ? AND revision >= ? ORDER BY revision LIMIT +?',
    ),
    readLast: db.prepare<[string], EventRow>(
      'SELECT revision, event, payload FROM events WHERE stream = ? ORDER BY revision DESC LIMIT 1',
    ),
    readAll: db
      .prepare<[number, number], PlacedRow>(
        'SELECT position, event, stream, revision FROM events WHERE position > ? ORDER BY position LIMIT +?',
      )
      .raw(),
    readAllBefore: db
      .prepare<[number, number], PlacedRow>(
        'SELECT position, event, stream, revision FROM events WHERE position < ? ORDER BY position DESC LIMIT +?',
      )
      .raw(),
    payloadAt: db
      .prepare<[string, number], string | null>(
        'SELECT payload FROM events WHERE stream = ? AND revision = ?',
      )
      .pluck(),
    countUpTo: db
      .prepare<[string, number], number>(
        'SELECT count(*) FROM events WHERE stream = ? AND revision BETWEEN 0 AND ?',
      )
      .pluck(),
    head: db.prepare<[], number | null>('SELECT max(position) FROM events').pluck(),
    erase: db.prepare('UPDATE events SET payload = NULL WHERE stream = ? AND revision = ?'),
  };
}
