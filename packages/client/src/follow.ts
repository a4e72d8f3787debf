import type { ApiCall, Proposal } from './types.ts';
import { pause } from './waiting.ts';

export const DEFAULT_WAIT_MS: number = 15 * 60_000;
/** Under the idle time-out of common proxies. */
export const MAX_HOLD_MS = 25_000;
/** Keeps a server that is shutting down, and so holds nothing, from being asked in a tight loop. */
export const POLL_PAUSE_MS = 100;

export const pathOf = (proposal: string | Pick<Proposal, 'id'>): string =>
  `/v1/proposals/${encodeURIComponent(typeof proposal === 'string' ? proposal : proposal.id)}`;

/** The status that counts: a superseded proposal goes by its successor's. */
export const currentStatus = ({ status, successor }: Pick<Proposal, 'status' | 'successor'>): string =>
  successor?.status ?? status;

/** It is approved, and nothing more happens until its agent starts it. */
export function canStart(proposal: Proposal): boolean {
  const { status, performedBy } = proposal.successor ?? proposal;
  return status === 'approved' && performedBy === 'agent';
}

/** Waiting longer would not move it. */
export const isSettled = (proposal: Proposal): boolean =>
  proposal.final || currentStatus(proposal) === 'unknown' || canStart(proposal);

/** Reads a proposal until it is settled, or the deadline has passed. */
export async function follow<Action extends string>(
  ask: (call: ApiCall) => Promise<Proposal<Action>>,
  proposal: string | Pick<Proposal, 'id'>,
  deadlineMs: number,
  signal?: AbortSignal,
): Promise<Proposal<Action>> {
  const leftMs = () => Math.ceil(deadlineMs - performance.now());
  for (;;) {
    const holdMs = Math.max(0, Math.min(leftMs(), MAX_HOLD_MS));
    const latest = await ask({ method: 'GET', path: pathOf(proposal), holdMs, signal });
    if (isSettled(latest) || leftMs() <= 0) return latest;
    await pause(POLL_PAUSE_MS, signal);
  }
}
