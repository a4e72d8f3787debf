import type { Position } from '@countersign/store';
import type Database from 'better-sqlite3';
import { CURSORS_TABLE, prepareCursors } from './cursors.ts';

/** Sorts before every position. */
export const LOG_START: Position = '';

/** A view's own cursor is in its file, so that it moves in one transaction with the rows. */
export const VIEW_CURSOR = 'views';

export const RESET_COVERAGE = `
  ${CURSORS_TABLE};
  DELETE FROM cursors WHERE name = '${VIEW_CURSOR}';
  DROP TABLE IF EXISTS gaps;
  CREATE TABLE gaps (after TEXT PRIMARY KEY, before TEXT NOT NULL) STRICT`;

/** The view lacks the events between these two positions. */
export interface Gap {
  readonly after: Position;
  readonly before: Position;
}

/** Which part of the log a view holds: everything up to its position, except its gaps. */
export function prepareCoverage(db: Database.Database) {
  const cursors = prepareCursors(db);
  const newestGap = db.prepare<[], Gap>('SELECT after, before FROM gaps ORDER BY after DESC LIMIT 1');
  const saveGap = db.prepare<[Gap]>('INSERT OR REPLACE INTO gaps VALUES (:after, :before)');
  const closeGap = db.prepare<[Position]>('DELETE FROM gaps WHERE after = ?');
  /** Undefined until the view has first looked at the log. */
  const position = () => cursors.all().get(VIEW_CURSOR);
  return {
    cursors: cursors.all,
    position,
    moveTo: (end: Position) => cursors.save(VIEW_CURSOR, end),
    newestGap: () => newestGap.get(),
    saveGap: (gap: Gap) => void saveGap.run(gap),
    closeGap: ({ after }: Gap) => void closeGap.run(after),
    isWhole: () => position() !== undefined && newestGap.get() === undefined,
  };
}

export type Coverage = ReturnType<typeof prepareCoverage>;

/** Records that a view holds a batch. It refuses if another process has got there first. */
export type Cover = (coverage: Coverage) => boolean;

export const moving =
  (from: Position | undefined, end: Position, skipped?: Gap): Cover =>
  (coverage) => {
    if (coverage.position() !== from) return false;
    coverage.moveTo(end);
    if (skipped) coverage.saveGap(skipped);
    return true;
  };

export const narrowing =
  (gap: Gap, left: Gap | undefined): Cover =>
  (coverage) => {
    if (coverage.newestGap()?.before !== gap.before) return false;
    if (left) coverage.saveGap(left);
    else coverage.closeGap(gap);
    return true;
  };
