import type { Proposal } from '@countersign/core';

/** How long a message gets to do its job before the sweep sends another. */
const GRACE_MS = 2000;
const MAX_PAUSE_MS = 5 * 60_000;

/** When the sweep should first look at a proposal in this state. Null once it has ended. */
export function firstDueMs({ status, updatedAtMs, expiresAtMs, execution }: Proposal): number | null {
  switch (status) {
    case 'proposed':
    case 'approved':
    case 'unknown':
      return updatedAtMs + GRACE_MS;
    case 'pending':
      return expiresAtMs ?? updatedAtMs;
    case 'executing':
      return execution?.leaseUntilMs ?? updatedAtMs;
    default:
      return null;
  }
}

/** Only `unknown` may last for days, so only that backs off. */
export function nextDueMs(
  { status, updatedAtMs }: Pick<Proposal, 'status' | 'updatedAtMs'>,
  nowMs: number,
): number {
  const backOffMs = status === 'unknown' ? Math.min((nowMs - updatedAtMs) / 4, MAX_PAUSE_MS) : 0;
  return Math.round(nowMs + Math.max(GRACE_MS, backOffMs));
}
