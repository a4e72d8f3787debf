import { InputError, messageOf, StoreUnavailableError, type EventMark } from '@countersign/core';
import type { Position } from '../port.ts';
import { neverBlockOnLocks, openWalDatabase } from './wal-database.ts';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS ends (stream TEXT PRIMARY KEY, revision INTEGER NOT NULL, id TEXT NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS landmarks (name TEXT PRIMARY KEY, stream TEXT NOT NULL, revision INTEGER NOT NULL, id TEXT NOT NULL) STRICT;
  CREATE TABLE IF NOT EXISTS cursors (store TEXT PRIMARY KEY, position TEXT NOT NULL) STRICT;
  CREATE TABLE IF NOT EXISTS deleted (stream TEXT PRIMARY KEY) STRICT;
  CREATE TABLE IF NOT EXISTS restores (id TEXT PRIMARY KEY) STRICT;`;

/**
 * Single events whose presence shows that the log has not been rolled back. `latest` is the last event that this
 * host saw. `anchor` was the latest when the log was last found whole; it is kept apart because appends after a
 * rollback replace `latest`. `lost` is an event that was found missing.
 */
export type Landmark = 'latest' | 'anchor' | 'lost';

interface WitnessUpdate {
  readonly ends?: Iterable<EventMark>;
  readonly landmarks?: Partial<Record<Landmark, EventMark>>;
  readonly cursor?: Position;
  readonly deleted?: Iterable<string>;
}

/** Where a host keeps what it has seen of the log. Several processes may share it, so write through `whenUnlocked`. */
export interface WitnessFile {
  endOf(stream: string): EventMark | undefined;
  /** In the order of the streams' names. */
  endsAfter(stream: string, limit: number): EventMark[];
  /** The streams that the store has at some time shown as deleted. Its record of that may lie before the cursor. */
  deletedStreams(): string[];
  landmark(name: Landmark): EventMark | undefined;
  /** The saved ends of streams cover every event up to this position. */
  cursor(): Position | undefined;
  save(update: WitnessUpdate): void;
  /** Clears the file if one of these restores is new to it, because a restore accepts the loss of events. Returns whether it did. */
  noteRestores(restoreIds: readonly string[]): boolean;
  close(): void;
}

const asStoreFailure =
  <Args extends unknown[], Result>(work: (...args: Args) => Result) =>
  (...args: Args): Result => {
    try {
      return work(...args);
    } catch (cause) {
      throw new StoreUnavailableError(`The log's witness file failed: ${messageOf(cause)}.`, { cause });
    }
  };

function prepare(file: string, storeName: string): WitnessFile {
  const db = openWalDatabase(file);
  // A commit outlives the process without a flush. Only a power cut can cost the last few, and never the file.
  db.pragma('synchronous = NORMAL');
  db.exec(SCHEMA);
  const endOf = db.prepare<[string], EventMark>('SELECT stream, revision, id FROM ends WHERE stream = ?');
  const endsAfter = db.prepare<[string, number], EventMark>(
    'SELECT stream, revision, id FROM ends WHERE stream > ? ORDER BY stream LIMIT ?',
  );
  const deletedStreams = db.prepare<[], string>('SELECT stream FROM deleted').pluck();
  const saveDeleted = db.prepare('INSERT OR IGNORE INTO deleted VALUES (?)');
  const landmark = db.prepare<[string], EventMark>(
    'SELECT stream, revision, id FROM landmarks WHERE name = ?',
  );
  const cursor = db.prepare<[string], Position>('SELECT position FROM cursors WHERE store = ?').pluck();
  const saveEnd = db.prepare(
    'INSERT INTO ends VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET revision = excluded.revision, id = excluded.id WHERE excluded.revision > revision',
  );
  const saveLandmark = db.prepare('REPLACE INTO landmarks VALUES (?, ?, ?, ?)');
  const saveCursor = db.prepare(
    'INSERT INTO cursors VALUES (?, ?) ON CONFLICT DO UPDATE SET position = max(position, excluded.position)',
  );
  const saveRestore = db.prepare('INSERT OR IGNORE INTO restores VALUES (?)');

  const save = db.transaction(({ ends = [], landmarks = {}, cursor, deleted = [] }: WitnessUpdate) => {
    for (const stream of deleted) saveDeleted.run(stream);
    for (const { stream, revision, id } of ends) saveEnd.run(stream, revision, id);
    for (const [name, { stream, revision, id }] of Object.entries(landmarks))
      saveLandmark.run(name, stream, revision, id);
    if (cursor !== undefined) saveCursor.run(storeName, cursor);
  });
  const noteRestores = db.transaction((restoreIds: readonly string[]) => {
    const isNew = restoreIds.filter((id) => saveRestore.run(id).changes > 0).length > 0;
    if (isNew) db.exec('DELETE FROM ends; DELETE FROM landmarks; DELETE FROM cursors');
    return isNew;
  });
  neverBlockOnLocks(db);
  return {
    endOf: asStoreFailure((stream) => endOf.get(stream)),
    endsAfter: asStoreFailure((stream, limit) => endsAfter.all(stream, limit)),
    deletedStreams: asStoreFailure(() => deletedStreams.all()),
    landmark: asStoreFailure((name) => landmark.get(name)),
    cursor: asStoreFailure(() => cursor.get(storeName)),
    save: asStoreFailure((update) => save.immediate(update)),
    // A deferred transaction takes no lock unless there has been a restore.
    noteRestores: asStoreFailure((restoreIds) => noteRestores(restoreIds)),
    close: () => void db.close(),
  };
}

/** Only the cursor depends on `storeName`. The rest holds for any store that the log is copied to. */
export function openWitnessFile(file: string, storeName: string): WitnessFile {
  try {
    return prepare(file, storeName);
  } catch (cause) {
    throw new InputError(
      `Cannot open ${file}, which shows whether the log is whole: ${messageOf(cause)}. If it is damaged, \`countersign restore\` begins a new one.`,
      { cause },
    );
  }
}
