import { unmetBy } from '../authority/authorisation.ts';
import {
  hasVoted,
  refuseUnlessApprover,
  refuseUnlessAsked,
  refuseUnlessSigned,
} from '../authority/quorum.ts';
import { isViaSlack } from '../authority/slack-votes.ts';
import type { StandingGift } from '../authority/standing.ts';
import { proposingAgentOf, viewerOfVoter, STAFF } from '../authority/visibility.ts';
import { TARGET_UNRESOLVED } from '../execution/holds.ts';
import type { Decision } from '../log/stream.ts';
import { fail, ok, type Refusal } from '../result.ts';
import { sameJson } from '../values/json.ts';
import type { OperationEvent } from './events.ts';
import { markIfAwaitingAgent, openReportOf } from './handover.ts';
import { outcomeOf } from './phase.ts';
import { isOverdue, isWaiting, laneOf, type Proposal, type Voter, type VoteProof } from './proposal.ts';
import { tooLate, type LateAct } from './too-late.ts';

export interface ApproveProposal {
  readonly type: 'ApproveProposal';
  readonly voter: Voter;
  readonly digest: string;
  readonly comment: string | undefined;
  /** Present if the voter's `tokenId` is a passkey's. It has been verified. */
  readonly proof?: VoteProof;
  /** Its terms have been checked against what the rules offer. */
  readonly standing?: StandingGift;
  /** The earlier voters whose tokens have not been revoked, with the roles that they hold now. */
  readonly validVoters: readonly Voter[];
  /** A write with an unknown outcome holds one of the targets, so the executor would deny this one. */
  readonly isTargetUnresolved?: boolean;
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

function refuseUnlessPending(
  act: LateAct,
  proposal: Proposal,
  voter: Voter,
  nowMs: number,
): Refusal | undefined {
  const viewer = viewerOfVoter(voter);
  if (proposal.status !== 'pending') return tooLate(act, proposal, viewer);
  return isOverdue(proposal, nowMs) ? tooLate(act, { ...proposal, status: 'expired' }, viewer) : undefined;
}

const OTHER_DIGEST: Refusal = {
  code: 'digest_mismatch',
  message:
    'This vote was not recorded, because it is for something other than this proposal. Review the proposal again.',
};

const OTHER_COMMENT: Refusal = {
  code: 'already_voted',
  message:
    'This comment was not recorded, because you have already voted for this proposal. That vote stands as you cast it.',
};

const OTHER_TERMS: Refusal = {
  code: 'already_voted',
  message:
    'This standing approval was not given, because you have already voted for this proposal. That vote stands as you cast it.',
};

const HELD_TARGET: Refusal = {
  code: TARGET_UNRESOLVED.code,
  message:
    'This vote was not recorded. Another write to this target has an unknown outcome, and this one cannot run until that is settled.',
};

const addsComment = ({ votes }: Proposal, { voter, comment }: ApproveProposal) =>
  Boolean(comment?.trim()) &&
  comment?.trim() !== votes.findLast((vote) => vote.voter.name === voter.name)?.comment?.trim();

function refuseChangedVote(proposal: Proposal, command: ApproveProposal): Refusal | undefined {
  const { voter, standing } = command;
  const cast = proposal.votes.findLast((vote) => vote.voter.name === voter.name);
  if (standing && !sameJson({ ...standing.bounds }, { ...cast?.standing })) return OTHER_TERMS;
  return addsComment(proposal, command) ? OTHER_COMMENT : undefined;
}

function voteOf({ id: proposalId }: Proposal, command: ApproveProposal): OperationEvent {
  const { digest, voter, configurationHash, proof, comment, standing } = command;
  const data = { proposalId, digest, voter, configurationHash, ...(proof && { proof }) };
  if (!standing) return { type: 'VoteCast', data, ...(comment && { payload: { comment } }) };
  const payload = { ...(comment && { comment }), standing: standing.terms };
  return { type: 'VoteCast', data: { ...data, standing: standing.bounds }, payload };
}

export function approveProposal(proposal: Proposal, command: ApproveProposal): Decision<OperationEvent> {
  const { voter, digest, validVoters, stopsRevision } = command;
  if (digest !== proposal.facts.digest) return fail(OTHER_DIGEST);
  const isRepeat = hasVoted(voter, validVoters);
  const repeatRefusal = isRepeat ? refuseChangedVote(proposal, command) : undefined;
  if (isRepeat && proposal.approval) return repeatRefusal ? fail(repeatRefusal) : ok([]);
  const refusal =
    refuseUnlessPending('vote', proposal, voter, command.nowMs) ??
    refuseUnlessApprover(voter, proposal) ??
    refuseUnlessSigned(voter, proposal) ??
    repeatRefusal;
  if (refusal) return fail(refusal);

  const proposalId = proposal.id;
  const events = isRepeat ? [] : [voteOf(proposal, command)];
  const voters = isRepeat ? validVoters : [...validVoters, voter];
  if (unmetBy({ by: 'votes', voters }, proposal.requirements, proposal).length === 0) {
    const by = voters.map(({ name }) => name);
    events.push({
      type: 'ProposalApproved',
      data: {
        proposalId,
        digest,
        lane: laneOf(proposal),
        stopsRevision,
        by,
        ...markIfAwaitingAgent(proposal),
      },
    });
  }
  return events.length > 0 && command.isTargetUnresolved ? fail(HELD_TARGET) : ok(events);
}

export function rejectProposal(proposal: Proposal, command: RejectProposal): Decision<OperationEvent> {
  const { voter, reason, nowMs } = command;
  const { status, endedByName, explanation } = proposal;
  if (status === 'rejected' && endedByName === voter.name && explanation?.message === reason) return ok([]);
  const via = isViaSlack(voter) && { via: 'slack' as const };
  const data = { proposalId: proposal.id, code: 'rejected', by: [voter.name], ...via };
  const refusal =
    refuseUnlessPending('rejection', proposal, voter, nowMs) ?? refuseUnlessAsked(voter, proposal);
  return refusal ? fail(refusal) : ok([{ type: 'ProposalRejected', data, payload: { message: reason } }]);
}

export function cancelProposal(proposal: Proposal, { by }: CancelProposal): Decision<OperationEvent> {
  if (proposal.status === 'cancelled') return ok([]);
  // Only the proposal's own agent or an operator can cancel.
  const viewer = by === proposal.facts.agent ? proposingAgentOf(proposal) : STAFF;
  if (!isWaiting(proposal.status)) return fail(tooLate('withdrawal', proposal, viewer));
  return ok([{ type: 'ProposalCancelled', data: { proposalId: proposal.id, code: 'cancelled', by: [by] } }]);
}

const RESOLVED = {
  done: 'An operator found that this took effect.',
  none: 'An operator found that this had no effect.',
};

const isRetry = ({ status, code, endedByName, explanation }: Proposal, command: ResolveOutcome) =>
  code === 'resolved' &&
  endedByName === command.by &&
  outcomeOf(status) === command.outcome &&
  explanation?.detail === command.reason &&
  explanation.reference === command.reference;

const JUST_REPORTED: Refusal = {
  code: 'just_reported',
  message:
    'This outcome was not recorded, because the agent has just reported another. Look at the proposal again.',
};

const RESOLVE_THE_STEP: Refusal = {
  code: 'not_unknown',
  message:
    "This outcome was not recorded, because this is a plan. Resolve the step that is unknown, by that step's own id.",
};

export function resolveOutcome(proposal: Proposal, command: ResolveOutcome): Decision<OperationEvent> {
  const { by, outcome, reason, reference } = command;
  if (isRetry(proposal, command)) return ok([]);
  if (proposal.status === 'running') return fail(RESOLVE_THE_STEP);
  if (proposal.status !== 'unknown') return fail(tooLate('outcome', proposal, STAFF));
  if ((openReportOf(proposal) ?? outcome) !== outcome) return fail(JUST_REPORTED);
  return ok([
    {
      type: outcome === 'done' ? 'EffectConfirmed' : 'EffectRuledOut',
      data: { proposalId: proposal.id, code: 'resolved', by: [by] },
      // The reason is an operator's note, which may say anything, so only people read it.
      payload: { message: RESOLVED[outcome], detail: reason, ...(reference !== undefined && { reference }) },
    },
  ]);
}
