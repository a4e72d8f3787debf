import { UNKNOWN_CAUSES } from './unknown-causes.ts';
import type { Execution, Proposal } from '../operation/proposal.ts';

/** A lease is the connection's time-out and this much more. */
export const LEASE_MARGIN_MS = 3000;

/**
 * The latest time at which an attempt's request can leave. The executor may hand it to the connector at the end of
 * the lease, and it may then wait one time-out for a connection. The time-out may have been lowered since, so the one
 * that the lease's length implies counts too.
 */
export function latestDepartureMs(
  { lastStartedAtMs, leaseUntilMs }: Pick<Execution, 'lastStartedAtMs' | 'leaseUntilMs'>,
  timeoutMs: number,
): number {
  return leaseUntilMs + Math.max(leaseUntilMs - lastStartedAtMs - LEASE_MARGIN_MS, timeoutMs);
}

/** Whether a resend that starts now is sure to arrive while the target still remembers the idempotency key. */
export function isRepeatable({ execution, code }: Proposal, timeoutMs: number, nowMs: number): boolean {
  // This code is given only to requests that any proxy may repeat, and the target itself has asked for a retry.
  if (code === UNKNOWN_CAUSES.doubtfulRateLimit.code) return true;
  // The resend is handed to the connector within its lease, and may then wait one more time-out for a connection.
  return nowMs + 2 * timeoutMs + LEASE_MARGIN_MS <= (execution?.repeatableUntilMs ?? 0);
}
