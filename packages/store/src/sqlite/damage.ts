import { statSync } from 'node:fs';
import { LostEventsError } from '@countersign/core';
import type Database from 'better-sqlite3';

/**
 * Counting the rows takes longer as the log grows, so the pause between counts is this many times a count's
 * duration.
 */
const COUNTING_SHARE = 1000;

/** Returns a function that says whether rows were deleted from the log, or its file replaced while it was open. */
export function createLossDetector(db: Database.Database): () => LostEventsError | undefined {
  const dataVersion = db.prepare<[], number>('PRAGMA data_version').pluck();
  // We never delete a row, so the positions run from 1 without a gap.
  const missingRows = db
    .prepare<[], number>(
      'SELECT (SELECT coalesce(max(position), 0) FROM events) - (SELECT count(*) FROM events)',
    )
    .pluck();
  const statOfFile = () => (db.memory ? undefined : statSync(db.name, { throwIfNoEntry: false }));
  let file = statOfFile();
  let counted = { missing: 0, version: undefined as number | undefined, againAtMs: 0 };

  return () => {
    // SQLite notices neither that its file was deleted or renamed, nor that an older copy was written over it.
    const now = statOfFile();
    if (file && (now?.ino !== file.ino || now.size < file.size))
      return new LostEventsError(`${db.name} was replaced while it was open`);
    file = now;

    const [version, startMs] = [dataVersion.get(), performance.now()];
    if (version !== counted.version && startMs >= counted.againAtMs) {
      const missing = missingRows.get() ?? 0;
      counted = { missing, version, againAtMs: startMs + (performance.now() - startMs) * COUNTING_SHARE };
    }
    if (counted.missing === 0) return undefined;
    const what = counted.missing > 0 ? 'deleted from' : 'put before the start of';
    return new LostEventsError(`rows were ${what} ${db.name}, ${Math.abs(counted.missing)} in all`);
  };
}
