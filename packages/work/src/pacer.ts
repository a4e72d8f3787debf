/** A flow with more than this under way is busy. */
const QUIET_IN_FLIGHT = 4;
/** An agent counts as quiet once none of its flows has been busy for this long. */
const CALM_MS = 1000;

/**
 * How much work of busy flows starts in one turn of the event loop, by how recently a quiet agent started any. An
 * action takes a dozen turns or more, and a turn lasts as long as all the work that is ready in it.
 */
const PORTIONS = [
  // The quiet agent's action is probably still under way.
  { withinMs: 50, perTurn: 1 / 4 },
  // Its next action will share turns with whatever has started by then. And Node accepts one connection in each turn,
  // so at a higher rate a flood's new connections would stay in the listen queue, ahead of the quiet agent's.
  { withinMs: 10_000, perTurn: 1 / 2 },
];
/** With nobody to make way for, large portions share their commits. */
const FULL_PORTION = 64;

/**
 * Shares the one thread. A quiet flow's work starts at once. Busy flows take turns, and start little at a time while
 * a quiet agent is around. Turns pass quickly when there is nothing else to do, so no time is left unused.
 */
export class Pacer {
  private readonly inFlight = new Map<string, number>();
  /** In the order of their turns. */
  private readonly waiting = new Map<string, Set<() => void>>();
  private readonly busyAtMs = new Map<string, number>();
  private readonly quietAtMs = new Map<string, number>();
  /** How many turns' portions have been started. Each turn pays off one. */
  private usedTurns = 0;
  private isTurnDue = false;

  /** `flow` names a part of the agent's work, such as its reads, that does not wait behind the rest. */
  async run<Value>(agent: string, flow: string, work: () => Promise<Value>): Promise<Value> {
    const count = (this.inFlight.get(flow) ?? 0) + 1;
    this.inFlight.set(flow, count);
    try {
      const isBusy = count > QUIET_IN_FLIGHT;
      this.note(agent, isBusy);
      if (isBusy && (this.waiting.size > 0 || !this.takeFromPortion())) await this.turnOf(flow);
      return await work();
    } finally {
      const left = (this.inFlight.get(flow) ?? 0) - 1;
      if (left > 0) this.inFlight.set(flow, left);
      else this.inFlight.delete(flow);
    }
  }

  private note(agent: string, isBusy: boolean): void {
    const nowMs = performance.now();
    if (isBusy) {
      this.busyAtMs.set(agent, nowMs);
      this.quietAtMs.delete(agent);
    } else if (nowMs - (this.busyAtMs.get(agent) ?? -Infinity) > CALM_MS) this.quietAtMs.set(agent, nowMs);
  }

  private portion(): number {
    if (this.quietAtMs.size === 0) return FULL_PORTION;
    const sinceMs = performance.now() - Math.max(...this.quietAtMs.values());
    const portion = PORTIONS.find(({ withinMs }) => sinceMs < withinMs);
    if (!portion) this.quietAtMs.clear();
    return portion?.perTurn ?? FULL_PORTION;
  }

  private takeFromPortion(): boolean {
    if (this.usedTurns >= 1) return false;
    this.usedTurns += 1 / this.portion();
    this.awaitNextTurn();
    return true;
  }

  private turnOf(flow: string): Promise<void> {
    return new Promise((start) => this.waiting.set(flow, (this.waiting.get(flow) ?? new Set()).add(start)));
  }

  private awaitNextTurn(): void {
    if (this.isTurnDue) return;
    this.isTurnDue = true;
    setImmediate(() => this.beginTurn());
  }

  private beginTurn(): void {
    this.isTurnDue = false;
    this.usedTurns = Math.max(0, this.usedTurns - 1);
    // A flow that is put back comes round again in this loop.
    for (const [flow, line] of this.waiting) {
      const [start] = line;
      if (!start || !this.takeFromPortion()) break;
      line.delete(start);
      this.waiting.delete(flow);
      if (line.size > 0) this.waiting.set(flow, line);
      start();
    }
    if (this.usedTurns > 0) this.awaitNextTurn();
  }
}
