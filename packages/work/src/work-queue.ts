import type { Logger } from '@countersign/process';

const MAX_RUNNING_LANES = 512;
/** Wakes beyond this are dropped. The sweep brings their work back. */
const MAX_QUEUED = 100_000;

/**
 * Does whatever one operation needs next, and may ask to be run again: after a pause, or once another has moved.
 * `revision` is the highest among the events that woke it, and is undefined if a reminder is among its wakes.
 */
export type WorkHandler = (
  operationId: string,
  revision?: number,
) => Promise<{ readonly againInMs: number; readonly orAfter?: string } | undefined>;

/** Handles one operation at a time in each lane, and many lanes at once. */
export class WorkQueue {
  private readonly lanes = new Map<string, Map<string, number>>();
  private readonly waitingLanes = new Set<string>();
  private readonly running = new Set<Promise<void>>();
  /**
   * At most one reminder for each operation. Otherwise each extra wake-up of a waiting operation would start its own
   * polling.
   */
  private readonly reminders = new Map<string, () => void>();
  /** Reminders, keyed by the id of the operation that they wait for. */
  private readonly followers = new Map<string, Set<() => void>>();
  private queuedCount = 0;
  private isStopped = false;

  constructor(
    private readonly handle: WorkHandler,
    private readonly logger: Logger,
  ) {}

  add(operationId: string, laneName: string, revision = Infinity): void {
    if (this.isStopped || this.queuedCount >= MAX_QUEUED) return;
    let lane = this.lanes.get(laneName);
    if (!lane) {
      this.lanes.set(laneName, (lane = new Map<string, number>()));
      this.waitingLanes.add(laneName);
    }
    if (!lane.has(operationId)) this.queuedCount++;
    lane.set(operationId, Math.max(revision, lane.get(operationId) ?? 0));
    this.startLanes();
  }

  private startLanes(): void {
    for (const laneName of this.waitingLanes) {
      if (this.running.size >= MAX_RUNNING_LANES) return;
      this.waitingLanes.delete(laneName);
      const run = this.runLane(laneName).then(() => {
        this.running.delete(run);
        this.startLanes();
      });
      this.running.add(run);
    }
  }

  private async runLane(laneName: string): Promise<void> {
    const lane = this.lanes.get(laneName) ?? new Map<string, number>();
    for (const [operationId, revision] of lane) {
      if (this.isStopped) break;
      lane.delete(operationId);
      this.queuedCount--;
      this.reminders.get(operationId)?.();
      try {
        const again = await this.handle(operationId, revision === Infinity ? undefined : revision);
        if (again) this.remindOf(operationId, laneName, again.againInMs, again.orAfter);
      } catch (error) {
        this.logger.error(
          { operationId, err: error },
          'Left this operation as it is. The sweep will bring it back.',
        );
      }
    }
    this.lanes.delete(laneName);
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
    await Promise.all(this.running);
  }
}
