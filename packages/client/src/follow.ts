import type { ApiCall, Proposal } from './types.ts';
import { pause } from './waiting.ts';

/** Under the idle time-out of common proxies. */
export const MAX_HOLD_MS = 25_000;
/** Keeps a server that is shutting down, and so holds nothing, from being asked in a tight loop. */
export const POLL_PAUSE_MS = 100;

export const pathOf = (proposal: string | Pick<Proposal, 'id'>): string =>
  `/v1/proposals/${encodeURIComponent(typeof proposal === 'string' ? proposal : proposal.id)}`;

/** The status that counts: a superseded proposal goes by its successor's. */
export const currentStatus = ({ status, successor }: Pick<Proposal, 'status' | 'successor'>): string =>
  successor?.status ?? status;

/** Reads a proposal until it is final or `unknown`, or the deadline has passed. */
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
    if (latest.final || currentStatus(latest) === 'unknown' || leftMs() <= 0) return latest;
    await pause(POLL_PAUSE_MS, signal);
  }
}
