import type { Countersign, ProposeOptions } from './client.ts';
import { currentStatus, isSettled, MAX_HOLD_MS } from './follow.ts';
import type { JsonObject, Proposal } from './types.ts';

/** A held read does not end when a person is first needed, so each is kept short. */
const SHORT_HOLD_MS = 250;

/** Policy has yet to decide, or the executor is busy with what this very call asked for. */
function isOnItsWay(proposal: Proposal, isRepeat: boolean): boolean {
  const status = currentStatus(proposal);
  if (isSettled(proposal) || status === 'pending') return false;
  return status === 'proposed' || !(isRepeat || proposal.performedBy === 'agent');
}

/**
 * Proposes for a caller that goes on to wait, and says how much of `waitMs` is left for that. However short `waitMs`
 * is, a call that needs no person gets time to be decided and run. A call that another is running gets none.
 */
export async function proposeWithin(
  client: Countersign,
  action: string,
  args: JsonObject,
  options: ProposeOptions & { readonly waitMs: number },
): Promise<{ first: Proposal; leftMs: number }> {
  const startedMs = performance.now();
  const spentMs = () => Math.floor(performance.now() - startedMs);
  let first = await client.propose(action, args, options);
  const { replayed, note } = first;
  while (isOnItsWay(first, replayed === true) && spentMs() < MAX_HOLD_MS) {
    const latest = await client.wait(first, { waitMs: SHORT_HOLD_MS, signal: options.signal });
    first = replayed ? { ...latest, replayed, note } : latest;
  }
  return { first, leftMs: Math.max(0, options.waitMs - spentMs()) };
}
