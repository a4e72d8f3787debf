export interface RoomLimits {
  /** How much one caller may hold. A caller that holds nothing may take more, in one piece. */
  readonly each: number;
  readonly all: number;
  readonly maxWaitMs: number;
}

/** Gives back what was taken. Calling it again does nothing. */
export type Release = () => void;

interface Waiter {
  readonly amount: number;
  readonly settle: (release: Release | undefined) => void;
}

interface Holder {
  held: number;
  readonly waiting: Set<Waiter>;
}

const MAX_WAITING_FOR_EACH = 1000;

/** An amount of memory that callers share. Each waits in its own line, and the one that holds least goes first. */
export class Room {
  private readonly holders = new Map<string, Holder>();
  private held = 0;

  constructor(private readonly limits: RoomLimits) {}

  /** Undefined if the caller would have to wait. */
  takeNow(caller: string, amount: number): Release | undefined {
    const holder = this.holders.get(caller) ?? { held: 0, waiting: new Set() };
    return holder.waiting.size === 0 && this.fits(holder, amount)
      ? this.give(caller, holder, amount)
      : undefined;
  }

  /** Undefined if no room came in time, too many wait already, or `signal` aborted. */
  take(caller: string, amount: number, signal: AbortSignal): Promise<Release | undefined> {
    const release = this.takeNow(caller, amount);
    const holder = this.holders.get(caller) ?? { held: 0, waiting: new Set() };
    if (release || signal.aborted || holder.waiting.size >= MAX_WAITING_FOR_EACH)
      return Promise.resolve(release);
    return new Promise((resolve) => {
      const giveUp = () => {
        waiter.settle(undefined);
        this.admitWaiting();
      };
      const timer = setTimeout(giveUp, this.limits.maxWaitMs);
      const waiter: Waiter = {
        amount,
        settle(given) {
          holder.waiting.delete(waiter);
          clearTimeout(timer);
          signal.removeEventListener('abort', giveUp);
          resolve(given);
        },
      };
      signal.addEventListener('abort', giveUp);
      holder.waiting.add(waiter);
      this.holders.set(caller, holder);
    });
  }

  private fits({ held }: Holder, amount: number): boolean {
    const { each, all } = this.limits;
    return (held === 0 || held + amount <= each) && (this.held === 0 || this.held + amount <= all);
  }

  private give(caller: string, holder: Holder, amount: number): Release {
    this.holders.set(caller, holder);
    holder.held += amount;
    this.held += amount;
    let isHeld = true;
    return () => {
      if (!isHeld) return;
      isHeld = false;
      holder.held -= amount;
      this.held -= amount;
      this.admitWaiting();
    };
  }

  private admitWaiting(): void {
    for (;;) {
      let next: { caller: string; holder: Holder; waiter: Waiter } | undefined;
      for (const [caller, holder] of this.holders) {
        const [waiter] = holder.waiting;
        if (!waiter && holder.held === 0) this.holders.delete(caller);
        if (waiter && this.fits(holder, waiter.amount) && holder.held < (next?.holder.held ?? Infinity))
          next = { caller, holder, waiter };
      }
      if (!next) return;
      next.waiter.settle(this.give(next.caller, next.holder, next.waiter.amount));
    }
  }
}
