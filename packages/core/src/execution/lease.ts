import { UNKNOWN_CAUSES } from './unknown-causes.ts';
import type { Execution, Proposal } from '../operation/proposal.ts';

/** A lease is the connection's time-out and this much more. */
export const LEASE_MARGIN_MS = 3000;

/**
 * When an attempt's request has left, if it ever will. It may be handed over at the end of its lease, and then
 * wait one time-out for a connection. The lease shows that time-out, which may have been lowered since.
 */
export function latestDepartureMs(
  { lastStartedAtMs, leaseUntilMs }: Pick<Execution, 'lastStartedAtMs' | 'leaseUntilMs'>,
  timeoutMs: number,
): number {
  return leaseUntilMs + Math.max(leaseUntilMs - lastStartedAtMs - LEASE_MARGIN_MS, timeoutMs);
}

/** Whether a resend that starts now is sure to arrive while the target still takes it for the same write. */
export function isRepeatable({ execution, code }: Proposal, timeoutMs: number, nowMs: number): boolean {
  // Only a request that any proxy may repeat is doubted for a rate limit, and the target has asked for it again.
  if (code === UNKNOWN_CAUSES.doubtfulRateLimit.code) return true;
  // It is handed over within its lease, and may then wait one time-out for a connection.
  return nowMs + 2 * timeoutMs + LEASE_MARGIN_MS <= (execution?.repeatableUntilMs ?? 0);
}
