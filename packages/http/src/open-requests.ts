import type { Principal } from '@countersign/identity';

/** How many requests may be open before each kind of caller is refused. Long polls count. */
export interface OpenRequestLimits {
  readonly agentsThatWait: number;
  readonly agents: number;
  readonly people: number;
}

/**
 * Agents' long polls are what fills a server, so they are refused first. That leaves room for reads, cancellations
 * and votes.
 */
export const OPEN_REQUEST_LIMITS: OpenRequestLimits = {
  agentsThatWait: 20_000,
  agents: 22_000,
  people: 24_000,
};

export function limitFor(limits: OpenRequestLimits, { kind }: Principal, query: unknown): number {
  if (kind === 'person') return limits.people;
  return Number((query as { wait?: string }).wait) > 0 ? limits.agentsThatWait : limits.agents;
}

/** Above each limit, this part of it again is kept for callers that have few requests open. */
const RESERVE = 0.1;

/** Counts open requests by caller, so that one caller that fills a limit cannot have another refused. */
export class OpenRequests {
  private readonly countsByCaller = new Map<string, number>();
  private count = 0;

  /** A caller may take half of what is left of the reserve. */
  hasRoomFor(caller: string, limit: number): boolean {
    const left = limit + Math.floor(limit * RESERVE) - this.count;
    return this.count < limit || (this.countsByCaller.get(caller) ?? 0) < left;
  }

  add(caller: string): void {
    this.change(caller, 1);
  }

  remove(caller: string): void {
    this.change(caller, -1);
  }

  private change(caller: string, by: number): void {
    const own = (this.countsByCaller.get(caller) ?? 0) + by;
    this.count += by;
    if (own === 0) this.countsByCaller.delete(caller);
    else this.countsByCaller.set(caller, own);
  }
}
