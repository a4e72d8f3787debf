import type { Configuration } from '@countersign/config';
import type { AgentPrincipal } from '@countersign/identity';
import type { Proposer } from '../proposer.ts';
import type { Habits, Waits } from './clients.ts';
import type { SentArguments } from './sent-arguments.ts';

/** One authenticated MCP request. Nothing is kept between two, so any instance can take the next. */
export interface Exchange extends Omit<Habits, 'maxWaitMs'>, Waits {
  readonly proposer: Proposer;
  readonly principal: AgentPrincipal;
  readonly configuration: Configuration;
  readonly sentArguments: SentArguments;
  readonly arrivedAtMs: number;
  /** The client takes only short waits, and each costs its model one of few turns. */
  readonly isHurried: boolean;
  /** Aborts when the caller hangs up or the server stops. It ends a wait. */
  readonly signal: AbortSignal;
  /** Aborts when the caller cancels the call or hangs up, and so will never read its answer. */
  readonly abandoned: AbortSignal;
}
