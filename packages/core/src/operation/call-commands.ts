import type { Decision } from '../log/stream.ts';
import { ok } from '../result.ts';
import type { ProposalEvent } from './events.ts';
import { cancelProposal } from './people-commands.ts';
import { currentRevisionOf, isFinal, isWaiting, type Operation, type Proposal } from './proposal.ts';

export interface JoinCall {
  readonly type: 'JoinCall';
  /** Null for a caller who is told of the proposal, or has named it. That keeps it for good. */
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
 * A model believes that a call which gave up has failed, so the last to leave withdraws the proposal. If that has
 * started, the call may ask again once the start has been given back.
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
