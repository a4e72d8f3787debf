import type { EventStore, Position } from '@countersign/store';
import type Database from 'better-sqlite3';
import { openViewFile } from './view-file.ts';

export const CURSORS_TABLE =
  'CREATE TABLE IF NOT EXISTS cursors (name TEXT PRIMARY KEY, position TEXT NOT NULL) STRICT';

/** How far each named reader has got in the log. */
export interface Cursors {
  get(name: string): Position | undefined;
  /** A cursor only moves forward, whichever process saves it. */
  save(name: string, position: Position): void;
}

export function cursorsIn(db: Database.Database): Cursors {
  const select = db.prepare<[string], string>('SELECT position FROM cursors WHERE name = ?').pluck();
  const upsert = db.prepare(
    'INSERT INTO cursors VALUES (?, ?) ON CONFLICT DO UPDATE SET position = max(position, excluded.position)',
  );
  return { get: (name) => select.get(name), save: (name, position) => void upsert.run(name, position) };
}

/**
 * Whether a cursor lies beyond the log's end. The log was then replaced, and nothing that was read from it can be
 * relied on.
 */
export async function isAheadOf(store: EventStore, db: Database.Database): Promise<boolean> {
  const furthest = db.prepare<[], string | null>('SELECT max(position) FROM cursors').pluck().get();
  return typeof furthest === 'string' && furthest > ((await store.head()) ?? '');
}

export interface CursorFile extends Cursors {
  close(): void;
}

/** The cursors of the relay, checkpoints and retention. They have a file of their own, so no other view resets them. */
export async function openCursorFile(file: string, store: EventStore): Promise<CursorFile> {
  const db = openViewFile(file, { version: 1, reset: `DROP TABLE IF EXISTS cursors; ${CURSORS_TABLE}` });
  if (await isAheadOf(store, db)) db.exec('DELETE FROM cursors');
  return { ...cursorsIn(db), close: () => void db.close() };
}
