import type { Effect, Refusal } from '@countersign/core';
import type { HttpService } from '@countersign/http';
import type { ConnectionPool } from '@countersign/targets';

export interface Proposer extends HttpService {
  readonly connections: ConnectionPool;
  /** Knows how much of each agent's work is waiting. Without it, nothing is refused for load. */
  readonly backlog?: { refuseAt(maxCount: number, agent: string, effect: Effect): Refusal | undefined };
}
