import { CountersignError } from './error.ts';
import { currentStatus, isSettled, POLL_PAUSE_MS } from './follow.ts';
import type { Intake, Proposal, ProposalRequest } from './types.ts';
import { pause } from './waiting.ts';

/** For an intake that only proposes. The proposal is then read over HTTP. */
export async function proposeThrough<Action extends string>(
  intake: Intake,
  get: (id: string) => Promise<Proposal<Action>>,
  request: ProposalRequest,
  holdMs: number,
  signal?: AbortSignal,
): Promise<Proposal<Action>> {
  const { id, replayed } = await intake.submit(request, { signal });
  const deadlineMs = performance.now() + holdMs;
  try {
    for (;;) {
      // A held read would not end at `pending`.
      const latest = await get(id);
      const isAnswered = isSettled(latest) || currentStatus(latest) === 'pending';
      if (isAnswered || performance.now() >= deadlineMs) return replayed ? { ...latest, replayed } : latest;
      await pause(POLL_PAUSE_MS, signal);
    }
  } catch (cause) {
    if (!(cause instanceof CountersignError)) throw cause;
    const message = `Proposal ${id} was made, but could not be read: ${cause.message}`;
    throw new CountersignError({ code: cause.code, message, outcome: 'unknown', key: request.key, cause });
  }
}
