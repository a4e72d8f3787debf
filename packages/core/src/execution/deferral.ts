import { attemptsOf, type DeferExecution, type EndWithoutEffect } from '../operation/execution-commands.ts';
import type { Explanation, Proposal } from '../operation/proposal.ts';

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 30_000;
/** The pauses grow with the approval's lifetime, so that one outage causes about this many tries at most. */
const TRIES_PER_APPROVAL = 50;

/** Why an approved proposal could not run just now. It certainly had no effect. */
export interface Obstacle extends Explanation {
  readonly code: string;
  readonly message: string;
  /** How it ends if its approval runs out first. */
  readonly status: 'failed' | 'denied';
  readonly retryAfterMs?: number;
}

/**
 * Puts a proposal off if its approval will last until the next try, and otherwise ends it. People then need not vote
 * again because of a short outage.
 */
export function deferOrEnd(
  proposal: Proposal,
  obstacle: Obstacle,
  nowMs: number,
): DeferExecution | EndWithoutEffect {
  const { status, retryAfterMs = 0, ...cause } = obstacle;
  const { facts, votes, deferral, proposedAtMs, expiresAtMs = nowMs } = proposal;
  const attempt = attemptsOf(proposal);
  const longestMs = Math.max(LONGEST_PAUSE_MS, (expiresAtMs - proposedAtMs) / TRIES_PER_APPROVAL);
  const backOffMs = Math.min(FIRST_PAUSE_MS * 2 ** (deferral?.count ?? 0), longestMs);
  const retryAtMs = Math.round(nowMs + Math.max(retryAfterMs, backOffMs));
  // A read that nobody voted on fails at once: its caller is waiting, and can simply ask again.
  const isWorthWaiting = facts.effect !== 'read' || votes.length > 0;
  if (isWorthWaiting && retryAtMs < expiresAtMs) {
    const message = `${cause.message} It has not run yet, and will be tried again.`;
    return { type: 'DeferExecution', attempt, retryAtMs, cause: { ...cause, message } };
  }
  const when = retryAfterMs > 0 ? ` Try again in ${Math.ceil(retryAfterMs / 1000)} s.` : '';
  const message = `${cause.message} Nothing was done.${when}`;
  return { type: 'EndWithoutEffect', attempt, ending: { ...cause, status, message } };
}
