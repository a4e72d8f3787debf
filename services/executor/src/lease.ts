import type { Execution } from '@countersign/core';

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
