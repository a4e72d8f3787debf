import { currentRevisionOf, isFinal } from '@countersign/core';
import { commandProposal, type LoadedProposal } from '@countersign/log';
import type { Proposer } from '../proposer.ts';

/**
 * Records that one more caller relies on a proposal, so that the call which made it cannot withdraw it alone. That
 * call may just have withdrawn it, so this returns the proposal's latest state.
 */
export async function join<Joined extends LoadedProposal>(
  proposer: Proposer,
  joined: Joined,
  callId: string | null,
): Promise<Joined> {
  const { calls, status } = currentRevisionOf(joined.operation, joined.proposal);
  if (!calls || isFinal(status)) return joined;
  const now = await commandProposal(proposer, joined.proposal.id, { type: 'JoinCall', callId });
  return now.ok ? { ...joined, ...now.value } : joined;
}
