import type { Configuration } from '@countersign/config';
import type { AgentPrincipal } from '@countersign/identity';
import type { Proposer } from '../proposer.ts';
import type { SentArguments } from './sent-arguments.ts';

/** One authenticated MCP request. Nothing is kept between two, so any instance can take the next. */
export interface Exchange {
  readonly proposer: Proposer;
  readonly principal: AgentPrincipal;
  readonly configuration: Configuration;
  readonly sentArguments: SentArguments;
  /** When a call must answer, so that its client is still listening. */
  readonly answerByMs: number;
  /** Aborts when the caller hangs up or the server stops. It ends a wait. */
  readonly signal: AbortSignal;
  /** Aborts when the caller cancels the call or hangs up, and so will never read its answer. */
  readonly abandoned: AbortSignal;
}
