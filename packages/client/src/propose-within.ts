import type { Countersign, ProposeOptions } from './client.ts';
import { currentStatus, isSettled, MAX_HOLD_MS, type Followed } from './follow.ts';
import type { JsonObject, Proposal } from './types.ts';

/** A held read does not end when a person is first needed, so each is kept short. */
const SHORT_HOLD_MS = 250;

type Proposed = Followed & Pick<Proposal, 'replayed' | 'note'>;

/** Policy has yet to decide, or the executor is busy with what this very call asked for. */
function isOnItsWay(proposed: Proposed): boolean {
  const status = currentStatus(proposed);
  if (isSettled(proposed) || status === 'pending') return false;
  return status === 'proposed' || !(proposed.replayed || proposed.performedBy === 'agent');
}

/**
 * Proposes for a caller that goes on to wait, and says how much of `waitMs` is left for that. However short `waitMs`
 * is, a call that needs no person gets time to be decided and run. A call that another is running gets none.
 */
export async function within<Made extends Proposed>(
  waitMs: number,
  propose: () => Promise<Made>,
  wait: (made: Made, holdMs: number) => Promise<Made>,
): Promise<{ first: Made; leftMs: number }> {
  const startedMs = performance.now();
  const spentMs = () => Math.floor(performance.now() - startedMs);
  let first = await propose();
  const { replayed, note } = first;
  while (isOnItsWay(first) && spentMs() < MAX_HOLD_MS) {
    const latest = await wait(first, SHORT_HOLD_MS);
    first = replayed ? { ...latest, replayed, note } : latest;
  }
  return { first, leftMs: Math.max(0, waitMs - spentMs()) };
}

export const proposeWithin = (
  client: Countersign,
  action: string,
  args: JsonObject,
  options: ProposeOptions & { readonly waitMs: number },
): Promise<{ first: Proposal; leftMs: number }> =>
  within(
    options.waitMs,
    () => client.propose(action, args, options),
    (proposal, waitMs) => client.wait(proposal, { waitMs, signal: options.signal }),
  );
