import { FairQueue, Shares } from '@countersign/process';

/** How much of one flow's requests may wait or run, when it is alone. */
const HELD_REQUESTS = 2000;
const HELD_BYTES = 4 * 1024 * 1024;
const REPORT_PAUSE_MS = 10_000;

/** What is left to do for a request once it is known whose it is. It waits only behind its own `flow`. */
export interface IntakeWork {
  readonly flow: string;
  readonly run: () => Promise<void>;
}

/**
 * A partition is read in order, so the only way to reach one agent's request is to take all those before it. They wait
 * here, or are dropped if their flow has no more room. Their clients resend them.
 */
export class IntakeTurns {
  private readonly queue = new FairQueue();
  private readonly running: Shares;
  private readonly heldRequests = new Shares(HELD_REQUESTS);
  private readonly heldBytes = new Shares(HELD_BYTES);
  private readonly reportedAtMs = new Map<string, number>();

  /** `onOverflow` is told when a flow's requests are being dropped, but not of each one. */
  constructor(
    concurrency: number,
    private readonly onOverflow: (flow: string) => void,
  ) {
    this.running = new Shares(concurrency);
  }

  /** Resolves once the work has run in its turn, or at once if it is dropped. */
  async run({ flow, run }: IntakeWork, bytes: number): Promise<void> {
    if (!this.heldRequests.hasRoomFor(flow) || !this.heldBytes.hasRoomFor(flow)) {
      this.report(flow);
      return;
    }
    this.heldRequests.take(flow, 1);
    this.heldBytes.take(flow, bytes);
    try {
      await this.queue.run({ flow, needs: [[this.running, 1]] }, run);
    } finally {
      this.heldRequests.giveBack(flow, 1);
      this.heldBytes.giveBack(flow, bytes);
    }
  }

  private report(flow: string): void {
    const nowMs = performance.now();
    if (nowMs - (this.reportedAtMs.get(flow) ?? -Infinity) < REPORT_PAUSE_MS) return;
    this.reportedAtMs.set(flow, nowMs);
    this.onOverflow(flow);
  }
}
