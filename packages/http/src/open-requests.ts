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
