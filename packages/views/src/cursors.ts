import { DeadlineError, withDeadline, type Logger } from '@countersign/process';
import type { EventStore, Position } from '@countersign/store';
import type Database from 'better-sqlite3';
import { ignoreViewOutage } from './outage.ts';
import { ViewFile } from './view-file.ts';

const SAVE_DELAY_MS = 250;
const LOCK_WAIT_MS = 2000;

export const CURSORS_TABLE =
  'CREATE TABLE IF NOT EXISTS cursors (name TEXT PRIMARY KEY, position TEXT NOT NULL) STRICT';

/** How far each named reader has got in the log. */
export interface Cursors {
  get(name: string): Position | undefined;
  /** A cursor only moves forward, whichever process saves it. */
  save(name: string, position: Position): void;
}

export function prepareCursors(db: Database.Database) {
  const select = db.prepare<[], [name: string, Position]>('SELECT name, position FROM cursors').raw();
  const upsert = db.prepare(
    'INSERT INTO cursors VALUES (?, ?) ON CONFLICT DO UPDATE SET position = max(position, excluded.position)',
  );
  return {
    all: () => new Map(select.all()),
    save: (name: string, position: Position) => void upsert.run(name, position),
  };
}

/**
 * Whether a cursor lies beyond the log's end. The log was then replaced, and nothing that was read from it can be
 * relied on.
 */
export async function isAheadOf(store: EventStore, cursors: ReadonlyMap<string, Position>): Promise<boolean> {
  const head = cursors.size > 0 ? await store.head() : undefined;
  return [...cursors.values()].some((position) => position > (head ?? ''));
}

export interface CursorFile extends Cursors {
  close(): Promise<void>;
}

const SCHEMA = {
  version: 1,
  reset: `DROP TABLE IF EXISTS cursors; ${CURSORS_TABLE}`,
  prepare: prepareCursors,
};

/**
 * The cursors of the relay, checkpoints and retention. They have a file of their own, so no other view resets them.
 * They are kept in memory and saved a little later. A cursor that is lost only causes some work to be done again, so no
 * reader waits for the file or fails with it.
 */
export async function openCursorFile(path: string, store: EventStore, logger: Logger): Promise<CursorFile> {
  const file = new ViewFile(path, SCHEMA, logger);
  const briefly = <Value>(work: Promise<Value>) =>
    withDeadline(LOCK_WAIT_MS, () => work).catch((error: unknown) => {
      if (!(error instanceof DeadlineError)) ignoreViewOutage(error);
      logger.warn({ file: path, err: error }, 'The cursors are kept only in memory for now.');
      return undefined;
    });
  const positions = (await briefly(file.read((sql) => sql.all()))) ?? new Map<string, Position>();
  if (await isAheadOf(store, positions)) {
    file.discard();
    positions.clear();
  }

  let timer: NodeJS.Timeout | undefined;
  const write = () => briefly(file.write((sql) => positions.forEach((at, name) => sql.save(name, at))));
  const writeLater = () =>
    void write()
      .catch((error: unknown) => logger.error({ err: error }, 'The cursors could not be saved.'))
      .finally(() => (timer = undefined));
  return {
    get: (name) => positions.get(name),
    save(name, position) {
      if (position <= (positions.get(name) ?? '')) return;
      positions.set(name, position);
      timer ??= setTimeout(writeLater, SAVE_DELAY_MS).unref();
    },
    async close() {
      clearTimeout(timer);
      if (positions.size > 0) await write();
      file.close();
    },
  };
}
