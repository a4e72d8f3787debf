import { unmetBy } from '../authority/authorisation.ts';
import { hasVoted, refuseUnlessApprover, refuseUnlessAsked } from '../authority/quorum.ts';
import {
  proposingAgentOf,
  viewerOfVoter,
  showProposalTo,
  STAFF,
  type Viewer,
} from '../authority/visibility.ts';
import type { Decision } from '../log/stream.ts';
import { fail, ok, type Refusal } from '../result.ts';
import type { OperationEvent } from './events.ts';
import { isOverdue, isWaiting, laneOf, type Proposal, type Voter } from './proposal.ts';

export interface ApproveProposal {
  readonly type: 'ApproveProposal';
  readonly voter: Voter;
  readonly digest: string;
  readonly comment: string | undefined;
  /** The earlier voters whose tokens have not been revoked, with the roles that they hold now. */
  readonly validVoters: readonly Voter[];
  readonly stopsRevision: number;
  readonly configurationHash: string;
  readonly nowMs: number;
}

export interface RejectProposal {
  readonly type: 'RejectProposal';
  readonly voter: Voter;
  readonly reason: string;
  readonly nowMs: number;
}

export interface CancelProposal {
  readonly type: 'CancelProposal';
  readonly by: string;
}

export interface ResolveOutcome {
  readonly type: 'ResolveOutcome';
  readonly by: string;
  readonly outcome: 'done' | 'none';
  readonly reason: string;
  readonly reference: string | undefined;
}

/**
 * Refuses a command that came too late. The refusal reveals only what the viewer could read in the proposal itself.
 */
function tooLate(code: string, proposal: Proposal, viewer: Viewer, status = proposal.status): Refusal {
  const { decidedBy, supersededBy } = showProposalTo(viewer, proposal) ?? {};
  const who = decidedBy?.length ? `, as decided by ${decidedBy.join(' and ')}` : '';
  return {
    code,
    message: `This proposal is ${status}${supersededBy ? ` by ${supersededBy}` : who}.`,
    facts: {
      proposalStatus: status,
      ...(viewer.kind === 'staff' && { decidedBy: decidedBy ?? [] }),
      ...(supersededBy && { supersededBy }),
    },
  };
}

function refuseUnlessPending(proposal: Proposal, voter: Voter, nowMs: number): Refusal | undefined {
  const viewer = viewerOfVoter(voter);
  if (proposal.status !== 'pending') return tooLate('not_pending', proposal, viewer);
  return isOverdue(proposal, nowMs) ? tooLate('not_pending', proposal, viewer, 'expired') : undefined;
}

export function approveProposal(proposal: Proposal, command: ApproveProposal): Decision<OperationEvent> {
  const { voter, digest, comment, validVoters, stopsRevision, configurationHash } = command;
  if (digest !== proposal.facts.digest) {
    return fail({
      code: 'digest_mismatch',
      message: 'That is not the digest of this proposal. Review it again.',
    });
  }
  const isRepeat = hasVoted(voter, validVoters);
  if (isRepeat && proposal.approval) return ok([]);
  const refusal =
    refuseUnlessPending(proposal, voter, command.nowMs) ?? refuseUnlessApprover(voter, proposal);
  if (refusal) return fail(refusal);

  const proposalId = proposal.id;
  const events: OperationEvent[] = [];
  if (!isRepeat) {
    const data = { proposalId, digest, voter, configurationHash };
    events.push({ type: 'VoteCast', data, ...(comment && { payload: { comment } }) });
  }
  const voters = isRepeat ? validVoters : [...validVoters, voter];
  if (unmetBy({ by: 'votes', voters }, proposal.requirements, proposal).length === 0) {
    const by = voters.map(({ name }) => name);
    events.push({
      type: 'ProposalApproved',
      data: { proposalId, digest, lane: laneOf(proposal), stopsRevision, by },
    });
  }
  return ok(events);
}

export function rejectProposal(proposal: Proposal, command: RejectProposal): Decision<OperationEvent> {
  const { voter, reason, nowMs } = command;
  if (proposal.status === 'rejected' && proposal.decidedBy?.includes(voter.name)) return ok([]);
  const data = { proposalId: proposal.id, code: 'rejected', by: [voter.name] };
  const refusal = refuseUnlessPending(proposal, voter, nowMs) ?? refuseUnlessAsked(voter, proposal);
  return refusal ? fail(refusal) : ok([{ type: 'ProposalRejected', data, payload: { message: reason } }]);
}

export function cancelProposal(proposal: Proposal, { by }: CancelProposal): Decision<OperationEvent> {
  if (proposal.status === 'cancelled') return ok([]);
  // Only the proposal's own agent or an operator can cancel.
  const viewer = by === proposal.facts.agent ? proposingAgentOf(proposal) : STAFF;
  if (!isWaiting(proposal.status)) return fail(tooLate('not_pending', proposal, viewer));
  return ok([{ type: 'ProposalCancelled', data: { proposalId: proposal.id, code: 'cancelled', by: [by] } }]);
}

const RESOLVED = {
  done: 'An operator found that this took effect.',
  none: 'An operator found that this had no effect.',
};

export function resolveOutcome(proposal: Proposal, command: ResolveOutcome): Decision<OperationEvent> {
  const { by, outcome, reason, reference } = command;
  if (proposal.status !== 'unknown') return fail(tooLate('not_unknown', proposal, STAFF));
  return ok([
    {
      type: outcome === 'done' ? 'EffectConfirmed' : 'EffectRuledOut',
      data: { proposalId: proposal.id, code: 'resolved', by: [by] },
      // The reason is an operator's note, which may say anything, so only people read it.
      payload: { message: RESOLVED[outcome], detail: reason, ...(reference !== undefined && { reference }) },
    },
  ]);
}
