import type { Decision } from '../log/stream.ts';
import { ok } from '../result.ts';
import type { ProposalEvent } from './events.ts';
import { cancelProposal } from './people-commands.ts';
import { currentRevisionOf, isFinal, isWaiting, type Operation, type Proposal } from './proposal.ts';

export interface JoinCall {
  readonly type: 'JoinCall';
  /**
   * Null for a caller who knows the proposal's id. Such a caller never leaves, so the proposal is then never
   * withdrawn.
   */
  readonly callId: string | null;
}

export interface LeaveCall {
  readonly type: 'LeaveCall';
  readonly callId: string;
}

export function joinCall(operation: Operation, joined: Proposal, { callId }: JoinCall): ProposalEvent[] {
  const { id, status, calls } = currentRevisionOf(operation, joined);
  const changesNothing = !calls || isFinal(status) || (callId !== null && calls.remaining.includes(callId));
  return changesNothing ? [] : [{ type: 'CallJoined', data: { proposalId: id, callId } }];
}

/**
 * A model assumes that a call which timed out or was cancelled has failed, so the last call to leave withdraws the
 * proposal. If the write is executing, it cannot be withdrawn, and the call sends this command again in case the
 * write is put off.
 */
export function leaveCall(
  operation: Operation,
  left: Proposal,
  { callId }: LeaveCall,
): Decision<ProposalEvent> {
  const proposal = currentRevisionOf(operation, left);
  const { id, status, calls, facts } = proposal;
  if (!calls || isFinal(status)) return ok([]);
  if (isWaiting(status) && calls.remaining.every((other) => other === callId))
    return cancelProposal(proposal, { type: 'CancelProposal', by: facts.agent });
  return ok(calls.remaining.includes(callId) ? [{ type: 'CallLeft', data: { proposalId: id, callId } }] : []);
}
