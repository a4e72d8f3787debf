import { Shares, type Logger } from '@countersign/process';
import type { Scheduler } from './scheduler.ts';

/**
 * Beyond this many wakes, one is kept only if its agent is within its share of as many again. The sweep brings back
 * the work of those that are dropped.
 */
const QUEUED_WAKES = 50_000;

/**
 * Does whatever one operation needs next, and may ask to be run again: after a pause, or once another has moved.
 * `revision` is the highest among the events that woke it, and is undefined if a reminder is among its wakes.
 */
export type WorkHandler = (
  operationId: string,
  revision?: number,
) => Promise<{ readonly againInMs: number; readonly orAfter?: string } | undefined>;

interface Wake {
  /** Undefined for a reminder. */
  revision: number | undefined;
  readonly backlog: string;
}

/** The wakes of operations that take turns, in order. */
type Lane = Map<string, Wake>;

const highest = (left: number | undefined, right: number | undefined) =>
  left === undefined || right === undefined ? undefined : Math.max(left, right);

/** Handles one operation at a time in each lane, and as many lanes at once as its scheduler allows. */
export class WorkQueue {
  private readonly lanes = new Map<string, Lane>();
  private readonly running = new Set<Promise<void>>();
  /**
   * At most one reminder for each operation. Otherwise each extra wake-up of a waiting operation would start its own
   * polling.
   */
  private readonly reminders = new Map<string, () => void>();
  /** Reminders, keyed by the id of the operation that they wait for. */
  private readonly followers = new Map<string, Set<() => void>>();
  private readonly queued = new Shares(QUEUED_WAKES);
  private queuedCount = 0;
  private isStopped = false;

  constructor(
    private readonly handle: WorkHandler,
    private readonly scheduler: Scheduler,
    private readonly logger: Logger,
  ) {}

  add(operationId: string, laneName: string, revision?: number): void {
    if (this.isStopped) return;
    const lane = this.lanes.get(laneName) ?? new Map<string, Wake>();
    const earlier = lane.get(operationId);
    if (earlier) return void (earlier.revision = highest(revision, earlier.revision));
    const backlog = this.scheduler.backlogOf(operationId);
    if (this.queuedCount >= QUEUED_WAKES && !this.queued.hasRoomFor(backlog)) return;
    this.queued.take(backlog, 1);
    this.queuedCount++;
    lane.set(operationId, { revision, backlog });
    if (this.lanes.has(laneName)) return;
    this.lanes.set(laneName, lane);
    this.advance(laneName, lane);
  }

  /** Schedules the lane's first operation. That stays in the lane until it starts, so later wakes merge with it. */
  private advance(laneName: string, lane: Lane): void {
    const [first] = lane;
    if (!first || this.isStopped) return void this.lanes.delete(laneName);
    const [operationId, scheduled] = first;
    const step = async () => {
      const wake = this.takeWake(lane, operationId);
      if (this.isStopped) return;
      const running = this.run(operationId, laneName, wake?.revision);
      this.running.add(running);
      await running;
      this.running.delete(running);
    };
    this.scheduler.run(operationId, scheduled.revision, step).then(
      () => this.advance(laneName, lane),
      (error: unknown) => {
        this.takeWake(lane, operationId);
        if (!this.isStopped) this.report(operationId, error);
        this.advance(laneName, lane);
      },
    );
  }

  private takeWake(lane: Lane, operationId: string): Wake | undefined {
    const wake = lane.get(operationId);
    if (!wake) return undefined;
    lane.delete(operationId);
    this.queued.giveBack(wake.backlog, 1);
    this.queuedCount--;
    return wake;
  }

  private async run(operationId: string, laneName: string, revision: number | undefined): Promise<void> {
    this.reminders.get(operationId)?.();
    try {
      const again = await this.handle(operationId, revision);
      if (again) this.remindOf(operationId, laneName, again.againInMs, again.orAfter);
    } catch (error) {
      this.report(operationId, error);
    }
  }

  private report(operationId: string, error: unknown): void {
    this.logger.error(
      { operationId, err: error },
      'Left this operation as it is. The sweep will bring it back.',
    );
  }

  /** A reminder is kept as the function that cancels it. */
  private remindOf(operationId: string, laneName: string, afterMs: number, leaderId = operationId): void {
    const remind = () => this.add(operationId, laneName);
    const timer = setTimeout(remind, afterMs).unref();
    const followers = this.followers.get(leaderId) ?? new Set();
    this.followers.set(leaderId, followers.add(remind));
    this.reminders.set(operationId, () => {
      clearTimeout(timer);
      this.reminders.delete(operationId);
      if (followers.delete(remind) && followers.size === 0) this.followers.delete(leaderId);
    });
  }

  /** Wakes the operations that wait for this one to change. */
  noteChange(operationId: string): void {
    for (const remind of [...(this.followers.get(operationId) ?? [])]) remind();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.scheduler.stop();
    await Promise.all(this.running);
  }
}
