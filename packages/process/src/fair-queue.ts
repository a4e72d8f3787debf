import type { Shares } from './shares.ts';

export type Need = readonly [shares: Shares, amount: number];

/** What one piece of work holds while it runs. */
export interface Claim {
  readonly flow: string;
  readonly needs: readonly Need[];
}

interface Entry extends Claim {
  readonly start: (leave: () => void) => void;
  readonly leave: () => void;
  isRunning: boolean;
}

const fits = ({ flow, needs }: Claim) => needs.every(([shares]) => shares.hasRoomFor(flow));

/** Starts work once its flow has room in all that it needs. Each flow keeps its order, and flows take turns. */
export class FairQueue {
  /** In the order of their turns. */
  private readonly waiting = new Map<string, Set<Entry>>();
  private isStarting = false;

  /**
   * Calls `start`, at once if there is room. The function that it is given is also returned: it gives back what the
   * work holds, or withdraws work that has not started.
   */
  enter({ flow, needs }: Claim, start: Entry['start']): () => void {
    const entry: Entry = { flow, needs, start, leave: () => this.leave(entry), isRunning: false };
    const line = this.waiting.get(flow);
    if (line) line.add(entry);
    else if (fits(entry)) this.start(entry);
    else this.waiting.set(flow, new Set([entry]));
    return entry.leave;
  }

  /** Runs `work` in its turn. If `signal` aborts while it waits, this rejects and the work never runs. */
  run<Value>(claim: Claim, work: () => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    return new Promise((resolve, reject) => {
      const state = { hasStarted: false, isListening: false };
      const giveUp = () => {
        withdraw();
        reject(signal?.reason as Error);
      };
      const withdraw = this.enter(claim, (leave) => {
        state.hasStarted = true;
        if (state.isListening) signal?.removeEventListener('abort', giveUp);
        resolve(new Promise<Value>((done) => done(work())).finally(leave));
      });
      if (state.hasStarted) return;
      if (signal?.aborted) {
        giveUp();
        return;
      }
      state.isListening = true;
      signal?.addEventListener('abort', giveUp);
    });
  }

  private start(entry: Entry): void {
    entry.isRunning = true;
    for (const [shares, amount] of entry.needs) shares.take(entry.flow, amount);
    entry.start(entry.leave);
  }

  private leave(entry: Entry): void {
    const { flow, needs } = entry;
    const line = this.waiting.get(flow);
    if (entry.isRunning) for (const [shares, amount] of needs) shares.giveBack(flow, amount);
    else if (line?.delete(entry) && line.size === 0) this.waiting.delete(flow);
    entry.isRunning = false;
    this.startWaiting();
  }

  /** Call this after giving something back to the shares directly. */
  startWaiting(): void {
    // Work may leave as soon as it starts, and a long line of such work would overflow the stack.
    if (this.isStarting) return;
    this.isStarting = true;
    try {
      for (let next = this.takeNext(); next; next = this.takeNext()) this.start(next);
    } finally {
      this.isStarting = false;
    }
  }

  private takeNext(): Entry | undefined {
    for (const [flow, line] of this.waiting) {
      const [first] = line;
      if (!first || !fits(first)) continue;
      line.delete(first);
      this.waiting.delete(flow);
      if (line.size > 0) this.waiting.set(flow, line);
      return first;
    }
    return undefined;
  }
}
