import type { Position } from '@countersign/store';
import type Database from 'better-sqlite3';
import { LOG_START, type Coverage, type Gap } from './coverage.ts';
import { CURSORS_TABLE, isAheadOf, prepareCursors } from './cursors.ts';
import { Follower, type Batch, type Breathe, type ViewContext } from './follower.ts';
import { ignoreViewOutage } from './outage.ts';
import { ViewFile, type ViewSchema } from './view-file.ts';

/** A view's own cursor is in its file, so that it moves in one transaction with the rows. */
export const VIEW_CURSOR = 'views';

const RESET_COVERAGE = `
  ${CURSORS_TABLE};
  DELETE FROM cursors WHERE name = '${VIEW_CURSOR}';
  DROP TABLE IF EXISTS gaps;
  CREATE TABLE gaps (after TEXT PRIMARY KEY, before TEXT NOT NULL) STRICT`;

function prepareCoverage(db: Database.Database) {
  const cursors = prepareCursors(db);
  const selectGaps = db.prepare<[], Gap>('SELECT after, before FROM gaps ORDER BY after DESC');
  const saveGap = db.prepare<[Gap]>('INSERT INTO gaps VALUES (:after, :before)');
  const deleteGaps = db.prepare('DELETE FROM gaps');
  return {
    cursors: cursors.all,
    get: db.transaction((): Coverage => ({
      position: cursors.all().get(VIEW_CURSOR),
      gaps: selectGaps.all(),
    })),
    replace(before: Coverage, { position = LOG_START, gaps }: Coverage): void {
      cursors.save(VIEW_CURSOR, position);
      if (gaps === before.gaps) return;
      deleteGaps.run();
      for (const gap of gaps) saveGap.run(gap);
    },
  };
}

interface Sql<Rows> {
  readonly coverage: ReturnType<typeof prepareCoverage>;
  readonly rows: Rows;
}

/** What a view holds around a batch that it writes. */
export interface Held {
  /** It holds every event from here on, the batch's included. `LOG_START` if it has no gap. */
  readonly from: Position;
  /** The batch's events up to here may have been applied before. */
  readonly repeatsUntil: Position;
}

export type RowWriter<Rows> = (rows: Rows, held: Held) => void;

/** A view in an SQLite file. It applies each batch once, whichever of the processes that share the file reads it. */
export abstract class FileFollower<Rows, Summary> extends Follower<Summary> {
  protected readonly view: ViewFile<Sql<Rows>>;
  private isComparedWithLog = false;

  constructor(
    readonly file: string,
    { version, reset, prepare }: ViewSchema<Rows>,
    context: ViewContext,
  ) {
    super(context);
    this.view = new ViewFile(
      file,
      {
        version,
        reset: `${RESET_COVERAGE}; ${reset}`,
        prepare: (db) => ({ coverage: prepareCoverage(db), rows: prepare(db) }),
      },
      context.logger,
    );
  }

  /** Reads what a batch calls for, awaiting `breathe` between steps, and returns the function that writes the rows. */
  protected abstract prepareRows(summary: Summary, breathe: Breathe): Promise<RowWriter<Rows>>;

  /** Runs in the transaction that closes the last gap. */
  protected afterFill?(rows: Rows): void;

  protected get generation(): number {
    return this.view.generation;
  }

  protected knownCoverage(): Coverage {
    return this.view.readNow(({ coverage }) => coverage.get());
  }

  protected readCoverage(): Promise<Coverage> {
    return this.view.read(({ coverage }) => coverage.get());
  }

  /** A question for `askWhole` or `askPartial`. */
  protected asking<Value>(query: (rows: Rows) => Value): () => Promise<Value> {
    return () => this.view.read(({ rows }) => query(rows));
  }

  /** Call this before anything is appended. If the file cannot be read now, `catchUp` does it later. */
  async resetIfAhead(): Promise<void> {
    try {
      await this.compareWithLog(this.view.readNow(({ coverage }) => coverage.cursors()));
    } catch (error) {
      ignoreViewOutage(error);
    }
  }

  protected override async beforeFollowing(): Promise<void> {
    if (!this.isComparedWithLog)
      await this.compareWithLog(await this.view.read(({ coverage }) => coverage.cursors()));
  }

  private async compareWithLog(cursors: ReadonlyMap<string, Position>): Promise<void> {
    if (await isAheadOf(this.context.reader.store, cursors)) {
      this.context.logger.warn('The views are ahead of the log, so they are being rebuilt.');
      this.view.discard();
    }
    this.isComparedWithLog = true;
  }

  protected async write(
    { summary, generation, repeatsUntil, cover }: Batch<Summary>,
    breathe: Breathe,
  ): Promise<void> {
    const writeRows = await this.prepareRows(summary, breathe);
    await this.view.write(({ coverage, rows }) => {
      const before = coverage.get();
      const after = this.generation === generation ? cover(before) : undefined;
      if (!after) return;
      coverage.replace(before, after);
      const [gap] = after.gaps;
      writeRows(rows, { from: gap?.before ?? LOG_START, repeatsUntil });
      if (before.gaps.length > 0 && !gap) this.afterFill?.(rows);
    });
  }

  override async close(): Promise<void> {
    await super.close();
    this.view.close();
  }
}
