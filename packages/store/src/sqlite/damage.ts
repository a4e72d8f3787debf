import { statSync, type Stats } from 'node:fs';
import { LostEventsError } from '@countersign/core';
import type Database from 'better-sqlite3';

/**
 * Counting the rows takes longer as the log grows, so the pause between counts is this many times a count's
 * duration.
 */
const COUNTING_SHARE = 1000;

/** Tells whether rows were deleted from the log, or its file replaced while it was open. */
export class LossDetector {
  private readonly dataVersion: Database.Statement<[], number>;
  private readonly missingRows: Database.Statement<[], number>;
  private file: Stats | undefined;
  private counted = { missing: 0, version: undefined as number | undefined, againAtMs: 0 };

  constructor(private readonly db: Database.Database) {
    this.dataVersion = db.prepare<[], number>('PRAGMA data_version').pluck();
    // We never delete a row, so the positions run from 1 without a gap.
    this.missingRows = db
      .prepare<[], number>(
        'SELECT (SELECT coalesce(max(position), 0) FROM events) - (SELECT count(*) FROM events)',
      )
      .pluck();
    this.file = this.statOfFile();
  }

  private statOfFile(): Stats | undefined {
    return this.db.memory ? undefined : statSync(this.db.name, { throwIfNoEntry: false });
  }

  findLoss(): LostEventsError | undefined {
    const { db, file } = this;
    // SQLite notices neither that its file was deleted or renamed, nor that an older copy was written over it.
    const now = this.statOfFile();
    if (file && (now?.ino !== file.ino || now.size < file.size))
      return new LostEventsError(`${db.name} was replaced while it was open`);
    this.file = now;
    return this.count(false) < 0
      ? new LostEventsError(`rows were put before the start of ${db.name}`)
      : undefined;
  }

  countMissingRows(afresh: boolean): number {
    return Math.max(0, this.count(afresh));
  }

  private count(afresh: boolean): number {
    const [version, startMs] = [this.dataVersion.get(), performance.now()];
    if (version !== this.counted.version && (afresh || startMs >= this.counted.againAtMs)) {
      const missing = this.missingRows.get() ?? 0;
      this.counted = {
        missing,
        version,
        againAtMs: startMs + (performance.now() - startMs) * COUNTING_SHARE,
      };
    }
    return this.counted.missing;
  }
}
