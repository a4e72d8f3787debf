import { shareRuns, type LogReader } from '@countersign/log';
import { DeadlineError, TimeSlicer, startLoop, withDeadline } from '@countersign/process';
import type { Logger, RunningService } from '@countersign/process';
import type { LogEntry, Position } from '@countersign/store';
import { LOG_START, moving, narrowing, prepareCoverage, RESET_COVERAGE } from './coverage.ts';
import type { Cover, Coverage, Gap } from './coverage.ts';
import { isAheadOf } from './cursors.ts';
import { ignoreViewOutage, ViewFile, ViewUnavailableError, type ViewSchema } from './view-file.ts';

const BATCH_SIZE = 500;
/** A view that is further behind than this goes on at the log's end, and leaves a gap to fill in later. */
const MAX_BATCHES_BEHIND = 40;
/** How long a question that accepts a partial answer waits for the newest events, and how long once one has in vain. */
const CATCH_UP_WAIT_MS = { first: 3000, again: 200 };
const MAX_REBUILDS = 3;
const KEEPS_FAILING = 'A view of the log is damaged again each time that it is rebuilt.';

export interface ViewContext {
  readonly reader: LogReader;
  readonly logger: Logger;
  /** How many events are read and applied at once. */
  readonly batchSize?: number;
  readonly onProgress?: (eventCount: number) => void;
}

/** What a view holds around a batch that it writes. */
export interface Held {
  /** It holds every event from here on, the batch's included. `LOG_START` if it has no gap. */
  readonly from: Position;
  /** The batch's events up to here may have been applied before. */
  readonly repeatsUntil: Position;
}

export type RowWriter<Rows> = (rows: Rows, held: Held) => void;

/** The summary of the events after one position, up to and including another. */
interface Heard<Summary> {
  readonly after: Position;
  readonly summary: Summary;
  end: Position;
  eventCount: number;
}

type Breathe = () => Promise<void>;

const inTheirPlace = (entries: readonly LogEntry[]) => entries.filter(({ isMisplaced }) => !isMisplaced);

interface Sql<Rows> {
  readonly coverage: Coverage;
  readonly rows: Rows;
}

/**
 * A view in an SQLite file, which is kept up to date by following the log. No decision rests on one. It begins at the
 * log's end and fills in history newest first, so its rows must not depend on the order in which batches come.
 */
export abstract class Follower<Rows, Summary> {
  protected readonly view: ViewFile<Sql<Rows>>;
  private readonly batchSize: number;
  private heard: Heard<Summary>[] = [];
  private isComparedWithLog = false;
  /** Whether the latest try to catch up failed, or took too long for someone. */
  private isBehind = false;
  private isInBackground = false;
  private isStopping = false;
  private following: Promise<void> | undefined;
  private filling: Promise<void> | undefined;

  constructor(
    readonly file: string,
    { version, reset, prepare }: ViewSchema<Rows>,
    protected readonly context: ViewContext,
  ) {
    this.batchSize = context.batchSize ?? BATCH_SIZE;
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

  /**
   * Keeps what the view needs of some events, in a new summary or the one given. The events are not verified, but none
   * is void, and each is in the stream and at the revision that it names.
   */
  protected abstract summarise(entries: readonly LogEntry[], summary?: Summary): Summary;

  /** Reads what a batch calls for, awaiting `breathe` between steps, and returns the function that writes the rows. */
  protected abstract prepareRows(summary: Summary, breathe: Breathe): Promise<RowWriter<Rows>>;

  /** Runs after each batch, and when there was none. */
  protected afterBatch?(summary?: Summary): void;

  /** Runs in the transaction that closes the last gap. */
  protected afterFill?(rows: Rows): void;

  /** The last event that the view holds. */
  get position(): Position | undefined {
    return this.view.readNow(({ coverage }) => coverage.position()) || undefined;
  }

  /** Whether the view has no gap and keeps up with the log. It does not wait. */
  isComplete(): boolean {
    try {
      return !this.isBehind && this.view.readNow(({ coverage }) => coverage.isWhole());
    } catch (error) {
      ignoreViewOutage(error);
      return false;
    }
  }

  /** Call this before anything is appended. If the file cannot be read now, `catchUp` does it later. */
  async resetIfAhead(): Promise<void> {
    try {
      await this.compareWithLog(this.view.readNow(({ coverage }) => coverage.cursors()));
    } catch (error) {
      ignoreViewOutage(error);
    }
  }

  private async compareWithLog(cursors: ReadonlyMap<string, Position>): Promise<void> {
    if (await isAheadOf(this.context.reader.store, cursors)) {
      this.context.logger.warn('The views are ahead of the log, so they are being rebuilt.');
      this.view.discard();
    }
    this.isComparedWithLog = true;
  }

  /**
   * Takes the events from `after` to `end` from someone who has read them anyway, and has left out the void ones. Parsing
   * them again would be most of what following costs. Whatever the view does not hear of, it reads.
   */
  hear(after: Position, end: Position, entries: readonly LogEntry[]): void {
    const last = this.heard.at(-1);
    if (last?.end === after && last.eventCount < this.batchSize) {
      this.summarise(inTheirPlace(entries), last.summary);
      last.end = end;
      last.eventCount += entries.length;
    } else if (this.heard.length < MAX_BATCHES_BEHIND)
      this.heard.push({
        after,
        end,
        summary: this.summarise(inTheirPlace(entries)),
        eventCount: entries.length,
      });
  }

  /** Resolves once the view has reached the end of the log. That takes a bounded time, and so may leave a gap. */
  readonly catchUp = shareRuns(async () => {
    try {
      await (this.following = this.followToEnd());
      this.isBehind = false;
    } catch (error) {
      this.isBehind ||= error instanceof ViewUnavailableError;
      throw error;
    }
  });

  private async followToEnd(): Promise<void> {
    if (!this.isComparedWithLog)
      await this.compareWithLog(await this.view.read(({ coverage }) => coverage.cursors()));
    const { giveWay } = new TimeSlicer();
    for (const heard of this.heard.splice(0)) {
      await this.applyHeard(heard, giveWay);
      await giveWay();
    }
    const { generation } = this.view;
    for (let batches = 0; this.view.generation <= generation + MAX_REBUILDS; batches++) {
      const from = await this.view.read(({ coverage }) => coverage.position());
      const isAtEnd =
        from === undefined || batches >= MAX_BATCHES_BEHIND
          ? await this.skipToEnd(from, giveWay)
          : await this.followBatch(from, giveWay);
      if (isAtEnd) return;
      await giveWay();
    }
    throw new ViewUnavailableError(KEEPS_FAILING);
  }

  /** The batch may begin before the view's position, but must leave nothing out. */
  private async applyHeard({ after, end, summary }: Heard<Summary>, breathe: Breathe): Promise<void> {
    const from = await this.view.read(({ coverage }) => coverage.position());
    if (from === undefined || from < after || from >= end) return;
    await this.write(summary, breathe, this.view.generation, from, moving(from, end));
  }

  private async followBatch(from: Position, breathe: Breathe): Promise<boolean> {
    const { generation } = this.view;
    const entries = await this.context.reader.store.readAll(from || undefined, this.batchSize);
    const end = entries.at(-1)?.position ?? from;
    if (entries.length === 0) this.afterBatch?.();
    else await this.apply(entries, breathe, generation, moving(from, end));
    return entries.length < this.batchSize && this.hasReached(end);
  }

  private async skipToEnd(from: Position | undefined, breathe: Breathe): Promise<boolean> {
    const { generation } = this.view;
    const after = from ?? LOG_START;
    const { entries, left } = await this.readBack(after, undefined);
    const end = entries[0]?.position ?? after;
    await this.apply(entries, breathe, generation, moving(from, end, left));
    return this.hasReached(end);
  }

  private hasReached(end: Position): Promise<boolean> {
    return this.view.read(({ coverage }) => {
      const position = coverage.position();
      return position !== undefined && position >= end;
    });
  }

  /** The newest batch between two positions, and the gap that is left below it. */
  private async readBack(after: Position, before: Position | undefined) {
    const read = await this.context.reader.store.readAllBefore(before, this.batchSize);
    const entries = read.filter(({ position }) => position > after);
    const oldest = entries[this.batchSize - 1];
    return { entries, left: oldest && { after, before: oldest.position } };
  }

  private async apply(
    entries: readonly LogEntry[],
    breathe: Breathe,
    generation: number,
    cover: Cover,
  ): Promise<void> {
    const { reader, onProgress } = this.context;
    await reader.requireUnderstood(entries);
    const summary = this.summarise(await reader.voids.dropFrom(inTheirPlace(entries)));
    await this.write(summary, breathe, generation, LOG_START, cover);
    onProgress?.(entries.length);
  }

  private async write(
    summary: Summary,
    breathe: Breathe,
    generation: number,
    repeatsUntil: Position,
    cover: Cover,
  ): Promise<void> {
    const writeRows = await this.prepareRows(summary, breathe);
    await this.view.write(({ coverage, rows }) => {
      const hadGap = coverage.newestGap() !== undefined;
      if (this.view.generation !== generation || !cover(coverage)) return;
      const gap = coverage.newestGap();
      writeRows(rows, { from: gap?.before ?? LOG_START, repeatsUntil });
      if (hadGap && !gap) this.afterFill?.(rows);
    });
    this.afterBatch?.(summary);
  }

  private fill(): Promise<void> {
    return (this.filling ??= this.fillGaps().finally(() => (this.filling = undefined)));
  }

  private async fillGaps(): Promise<void> {
    const slicer = new TimeSlicer();
    const breathe = () => (this.isInBackground ? slicer.rest() : slicer.giveWay());
    while (!this.isStopping) {
      const gap = await this.view.read(({ coverage }) => coverage.newestGap());
      if (!gap) return;
      await this.fillBatch(gap, breathe);
      await breathe();
    }
  }

  private async fillBatch(gap: Gap, breathe: Breathe): Promise<void> {
    const { generation } = this.view;
    const { entries, left } = await this.readBack(gap.after, gap.before);
    await this.apply(entries, breathe, generation, narrowing(gap, left));
  }

  /** Answers once the view holds every event that was acknowledged before the call, however long that takes. */
  protected async askWhole<Value>(query: (rows: Rows) => Value): Promise<Value> {
    for (const { generation } = this.view; this.view.generation <= generation + MAX_REBUILDS;) {
      const asked = this.view.generation;
      await this.catchUp();
      await this.fill();
      const answer = await this.view.read(({ coverage, rows }) =>
        this.view.generation === asked && coverage.isWhole() ? { value: query(rows) } : undefined,
      );
      if (answer) return answer.value;
      if (this.isStopping)
        throw new ViewUnavailableError('This process stopped before it had read the whole log.');
    }
    throw new ViewUnavailableError(KEEPS_FAILING);
  }

  complete(): Promise<void> {
    return this.askWhole(() => undefined);
  }

  /** Answers soon from what the view holds, and says whether that is every event from before the call. */
  protected async askPartial<Value>(
    query: (rows: Rows) => Value,
    isRetry = false,
  ): Promise<{ value: Value; isComplete: boolean }> {
    const { generation } = this.view;
    const waitMs = this.isBehind ? CATCH_UP_WAIT_MS.again : CATCH_UP_WAIT_MS.first;
    const isCurrent = await withDeadline(waitMs, this.catchUp).then(
      () => true,
      (error: unknown) => {
        if (!(error instanceof DeadlineError)) ignoreViewOutage(error);
        this.isBehind = true;
        return false;
      },
    );
    const answer = await this.view.read(({ coverage, rows }) => ({
      isComplete: isCurrent && this.view.generation === generation && coverage.isWhole(),
      value: query(rows),
    }));
    if (this.view.generation === generation) return answer;
    return isRetry ? { ...answer, isComplete: false } : this.askPartial(query, true);
  }

  /** Follows the log, and fills in history behind live work. Stopping this also fails whoever waits for history. */
  keepUpToDate(pauseMs: number): RunningService {
    const { logger } = this.context;
    this.isInBackground = true;
    const loop = startLoop({ name: 'Updating a view', pauseMs, logger }, async () => {
      await this.catchUp();
      if (this.filling) return;
      this.fill().catch((error: unknown) =>
        logger.error({ err: error }, 'Filling in a view failed, and will try again.'),
      );
    });
    return {
      stop: () => {
        this.isStopping = true;
        return loop.stop();
      },
    };
  }

  async close(): Promise<void> {
    this.isStopping = true;
    await Promise.allSettled([this.following, this.filling]);
    this.view.close();
  }
}
