import { shareRuns, type LogReader } from '@countersign/log';
import { DeadlineError, TimeSlicer, startLoop, withDeadline } from '@countersign/process';
import type { Logger, RunningService } from '@countersign/process';
import type { LogEntry, Position } from '@countersign/store';
import { isWhole, LOG_START, moving, narrowing, type Cover, type Coverage, type Gap } from './coverage.ts';
import { ignoreViewOutage, ViewUnavailableError } from './outage.ts';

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

export interface Batch<Summary> {
  readonly summary: Summary;
  /** The view's generation when the batch was chosen. */
  readonly generation: number;
  /** The batch's events up to here may have been applied before. */
  readonly repeatsUntil: Position;
  readonly cover: Cover;
}

/** The summary of the events after one position, up to and including another. */
interface Heard<Summary> {
  readonly after: Position;
  readonly summary: Summary;
  end: Position;
  eventCount: number;
}

export type Breathe = () => Promise<void>;

const inTheirPlace = (entries: readonly LogEntry[]) => entries.filter(({ isMisplaced }) => !isMisplaced);

/**
 * A view that is kept up to date by following the log. No decision rests on one. It begins at the log's end and fills
 * in history newest first, so its rows must not depend on the order in which batches come.
 */
export abstract class Follower<Summary> {
  private readonly batchSize: number;
  private heard: Heard<Summary>[] = [];
  /** Whether the latest try to catch up failed, or took too long for someone. */
  private isBehind = false;
  private isInBackground = false;
  private isStopping = false;
  private following: Promise<void> | undefined;
  private filling: Promise<void> | undefined;

  constructor(protected readonly context: ViewContext) {
    this.batchSize = context.batchSize ?? BATCH_SIZE;
  }

  /** Changes whenever the view is found to have been emptied, which outdates whatever was read from it. */
  protected abstract readonly generation: number;

  protected abstract readCoverage(): Promise<Coverage>;

  /** As `readCoverage`, but it does not wait, and so may be a little out of date. */
  protected abstract knownCoverage(): Coverage;

  /**
   * Keeps what the view needs of some events, in a new summary or the one given. The events are not verified, but none
   * is void, and each is in the stream and at the revision that it names.
   */
  protected abstract summarise(entries: readonly LogEntry[], summary?: Summary): Summary;

  /** Writes a batch's rows and coverage, awaiting `breathe` between steps. The coverage must never be ahead of the rows. */
  protected abstract write(batch: Batch<Summary>, breathe: Breathe): Promise<void>;

  protected beforeFollowing?(): Promise<void>;

  /** Runs after each batch, and when there was none. */
  protected afterBatch?(summary?: Summary): void;

  /** The last event that the view holds. */
  get position(): Position | undefined {
    return this.knownCoverage().position || undefined;
  }

  get isFailing(): boolean {
    return this.isBehind;
  }

  /** Whether the view has no gap and keeps up with the log. It does not wait. */
  isComplete(): boolean {
    try {
      return !this.isBehind && isWhole(this.knownCoverage());
    } catch (error) {
      ignoreViewOutage(error);
      return false;
    }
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
    await this.beforeFollowing?.();
    const { giveWay } = new TimeSlicer();
    for (const heard of this.heard.splice(0)) {
      await this.applyHeard(heard, giveWay);
      await giveWay();
    }
    const { generation } = this;
    for (let batches = 0; this.generation <= generation + MAX_REBUILDS; batches++) {
      const { position: from } = await this.readCoverage();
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
    const { position: from } = await this.readCoverage();
    if (from === undefined || from < after || from >= end) return;
    await this.write(
      { summary, generation: this.generation, repeatsUntil: from, cover: moving(from, end) },
      breathe,
    );
    this.afterBatch?.(summary);
  }

  private async followBatch(from: Position, breathe: Breathe): Promise<boolean> {
    const { generation } = this;
    const entries = await this.context.reader.store.readAll(from || undefined, this.batchSize);
    const end = entries.at(-1)?.position ?? from;
    if (entries.length === 0) this.afterBatch?.();
    else await this.apply(entries, breathe, generation, moving(from, end));
    return entries.length < this.batchSize && this.hasReached(end);
  }

  private async skipToEnd(from: Position | undefined, breathe: Breathe): Promise<boolean> {
    const { generation } = this;
    const after = from ?? LOG_START;
    const { entries, left } = await this.readBack(after, undefined);
    const end = entries[0]?.position ?? after;
    await this.apply(entries, breathe, generation, moving(from, end, left));
    return this.hasReached(end);
  }

  private async hasReached(end: Position): Promise<boolean> {
    const { position } = await this.readCoverage();
    return position !== undefined && position >= end;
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
    await this.write({ summary, generation, repeatsUntil: LOG_START, cover }, breathe);
    this.afterBatch?.(summary);
    onProgress?.(entries.length);
  }

  private fill(): Promise<void> {
    return (this.filling ??= this.fillGaps().finally(() => (this.filling = undefined)));
  }

  private async fillGaps(): Promise<void> {
    const slicer = new TimeSlicer();
    const breathe = () => (this.isInBackground ? slicer.rest() : slicer.giveWay());
    while (!this.isStopping) {
      const [gap] = (await this.readCoverage()).gaps;
      if (!gap) return;
      await this.fillBatch(gap, breathe);
      await breathe();
    }
  }

  private async fillBatch(gap: Gap, breathe: Breathe): Promise<void> {
    const { generation } = this;
    const { entries, left } = await this.readBack(gap.after, gap.before);
    await this.apply(entries, breathe, generation, narrowing(gap, left));
  }

  /** Answers once the view holds every event that was acknowledged before the call, however long that takes. */
  protected async askWhole<Value>(ask: () => Promise<Value>): Promise<Value> {
    for (const { generation } = this; this.generation <= generation + MAX_REBUILDS;) {
      const asked = this.generation;
      await this.catchUp();
      await this.fill();
      const answer = isWhole(await this.readCoverage()) && { value: await ask() };
      if (answer && this.generation === asked) return answer.value;
      if (this.isStopping)
        throw new ViewUnavailableError('This process stopped before it had read the whole log.');
    }
    throw new ViewUnavailableError(KEEPS_FAILING);
  }

  complete(): Promise<void> {
    return this.askWhole(() => Promise.resolve());
  }

  /** Answers soon from what the view holds, and says whether that is every event from before the call. */
  protected async askPartial<Value>(
    ask: () => Promise<Value>,
    isRetry = false,
  ): Promise<{ value: Value; isComplete: boolean }> {
    const { generation } = this;
    const waitMs = this.isBehind ? CATCH_UP_WAIT_MS.again : CATCH_UP_WAIT_MS.first;
    const isCurrent = await withDeadline(waitMs, this.catchUp).then(
      () => true,
      (error: unknown) => {
        if (!(error instanceof DeadlineError)) ignoreViewOutage(error);
        this.isBehind = true;
        return false;
      },
    );
    // A gap may close at any time, so the coverage is read before the rows.
    const answer = { isComplete: isWhole(await this.readCoverage()) && isCurrent, value: await ask() };
    if (this.generation === generation) return answer;
    return isRetry ? { ...answer, isComplete: false } : this.askPartial(ask, true);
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
      ...loop,
      stop: () => {
        this.isStopping = true;
        return loop.stop();
      },
    };
  }

  async close(): Promise<void> {
    this.isStopping = true;
    await Promise.allSettled([this.following, this.filling]);
  }
}
