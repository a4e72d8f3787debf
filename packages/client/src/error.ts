import type { Proposal } from './types.ts';

export interface Failure {
  /** The server's code, or one of `unreachable`, `unreadable_reply` and `aborted`. */
  readonly code: string;
  readonly message: string;
  /** `none` only when it is certain that nothing will come of what was asked. */
  readonly outcome: 'none' | 'unknown';
  readonly httpStatus?: number;
  readonly retryAfterMs?: number;
  /** The proposal's key. Sending the same proposal with it again is always safe. */
  readonly key?: string;
  readonly cause?: unknown;
}

/** A request that got no proposal back. A denial or a rejection is never one: those are proposals. */
export class CountersignError extends Error implements Failure {
  override readonly name = 'CountersignError';
  readonly code: string;
  readonly outcome: 'none' | 'unknown';
  readonly httpStatus?: number;
  readonly retryAfterMs?: number;
  readonly key?: string;

  constructor({ code, message, outcome, httpStatus, retryAfterMs, key, cause }: Failure) {
    super(message, { cause });
    this.code = code;
    this.outcome = outcome;
    this.httpStatus = httpStatus;
    this.retryAfterMs = retryAfterMs;
    this.key = key;
  }
}

/** For a model's call that is refused before anything is sent. */
export const refusal = (code: string, message: string): CountersignError =>
  new CountersignError({ code, message, outcome: 'none' });

export const abortedBy = (signal: AbortSignal, key?: string): CountersignError =>
  new CountersignError({
    code: 'aborted',
    message: 'The call was aborted. That withdraws no proposal.',
    outcome: 'unknown',
    key,
    cause: signal.reason,
  });

/** This call of a gated function did not run it, and has no result to give. */
export class NotRunError extends Error {
  override readonly name = 'NotRunError';
  /** `refused` ended with no effect, and `waiting` may still run. Another call started one that is `unknown` or `done`. */
  readonly reason: 'refused' | 'waiting' | 'unknown' | 'done';
  readonly proposal: Proposal;

  constructor(reason: NotRunError['reason'], message: string, proposal: Proposal, options?: ErrorOptions) {
    super(message, options);
    this.reason = reason;
    this.proposal = proposal;
  }
}
