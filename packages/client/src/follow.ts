import { CountersignError } from './error.ts';
import { mayPass } from './http.ts';
import type { ApiCall, Proposal } from './types.ts';
import { pause } from './waiting.ts';

export const DEFAULT_WAIT_MS: number = 15 * 60_000;
/** Under the idle time-out of common proxies. */
export const MAX_HOLD_MS = 25_000;
/** Keeps a server that is shutting down, and so holds nothing, from being asked in a tight loop. */
export const POLL_PAUSE_MS = 100;
const OUTAGE_PAUSE_MS = 1000;

export const pathOf = (proposal: string | Pick<Proposal, 'id'>): string =>
  `/v1/proposals/${encodeURIComponent(typeof proposal === 'string' ? proposal : proposal.id)}`;

/** What waiting needs to know of a proposal or a plan. */
export type Followed = Pick<Proposal, 'status' | 'final' | 'successor' | 'performedBy'>;

/** The status that counts: a superseded proposal goes by its successor's. */
export const currentStatus = ({ status, successor }: Pick<Proposal, 'status' | 'successor'>): string =>
  successor?.status ?? status;

/** It is approved, and nothing more happens until its agent starts it. */
export function canStart(proposal: Followed): boolean {
  const { status, performedBy } = proposal.successor ?? proposal;
  return status === 'approved' && performedBy === 'agent';
}

/** Waiting longer would not move it. */
export const isSettled = (proposal: Followed): boolean =>
  proposal.final || currentStatus(proposal) === 'unknown' || canStart(proposal);

/** Pauses and gives true, if the error is an outage and there is time to try again. */
export async function sitOut(error: unknown, deadlineMs: number, signal?: AbortSignal): Promise<boolean> {
  if (!(error instanceof CountersignError) || error.code === 'aborted' || !mayPass(error.httpStatus))
    return false;
  const pauseMs = Math.max(error.retryAfterMs ?? 0, OUTAGE_PAUSE_MS);
  if (performance.now() + pauseMs >= deadlineMs) return false;
  await pause(pauseMs, signal);
  return true;
}

/** Reads a proposal or a plan until it is settled, or the deadline has passed. */
export async function follow<Latest extends Followed>(
  ask: (call: ApiCall) => Promise<Latest>,
  proposal: string | Pick<Proposal, 'id'>,
  deadlineMs: number,
  signal?: AbortSignal,
  path: string = pathOf(proposal),
): Promise<Latest> {
  const leftMs = () => Math.ceil(deadlineMs - performance.now());
  // Until the server has answered once, silence may as well mean a wrong URL.
  let hasAnswered = typeof proposal !== 'string';
  for (;;) {
    const holdMs = Math.max(0, Math.min(leftMs(), MAX_HOLD_MS));
    try {
      const latest = await ask({ method: 'GET', path, holdMs, signal });
      if (isSettled(latest) || leftMs() <= 0) return latest;
      hasAnswered = true;
      await pause(POLL_PAUSE_MS, signal);
    } catch (error) {
      if (!hasAnswered || !(await sitOut(error, deadlineMs, signal))) throw error;
    }
  }
}
