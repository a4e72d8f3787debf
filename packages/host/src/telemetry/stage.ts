import { findProposal, isOperationEventType, TRANSITIONS } from '@countersign/core';
import type { Operation, OperationEventType, Proposal, SignedEvent, Status } from '@countersign/core';

/** The part of a proposal's life that an event brings to an end. */
export type Stage = 'propose' | 'policy' | 'vote' | 'approval' | 'queue' | 'execute' | 'settle';

/**
 * One event of a proposal, with the stage that it ended and when that stage began. Every process computes the
 * same.
 */
export interface EndedStage {
  readonly type: OperationEventType;
  readonly status: Status;
  readonly proposal: Proposal;
  readonly stage: Stage;
  readonly fromMs: number;
  readonly toMs: number;
}

/** The stage that a proposal was in when it ended, was put off or became unknown. */
function interruptedStageOf({
  facts,
  proposedAtMs,
  requirements,
  approval,
  execution,
}: Proposal): [Stage, number] {
  if (execution) return ['execute', execution.firstStartedAtMs];
  // A read records no start, so its time in the queue cannot be told from its time at the target.
  if (approval) return [facts.effect === 'read' ? 'execute' : 'queue', approval.timeMs];
  return [requirements.length > 0 ? 'approval' : 'policy', proposedAtMs];
}

/** `proposal` is as it stands after the whole append, which may hold later events than this one. */
function stageOf(
  type: OperationEventType,
  { data, timeMs }: SignedEvent,
  proposal: Proposal,
): [Stage, number] {
  switch (type) {
    case 'ProposalMade':
      return ['propose', timeMs];
    case 'ProposalAllowed':
    case 'ApprovalRequested':
      return ['policy', proposal.proposedAtMs];
    case 'ApprovalRequestedAgain':
      return ['queue', proposal.proposedAtMs];
    case 'VoteCast':
      return ['vote', timeMs];
    case 'ProposalApproved':
      return ['approval', proposal.proposedAtMs];
    case 'ExecutionStarted':
      return data.attempt === 1 ? ['queue', proposal.approval?.timeMs ?? timeMs] : ['execute', timeMs];
    case 'PlanStarted':
      return ['queue', proposal.approval?.timeMs ?? timeMs];
    // Its steps are timed as proposals of their own.
    case 'PlanCompleted':
    case 'PlanEndedPartway':
    case 'PlanFailed':
    case 'EffectConfirmed':
    case 'EffectRuledOut':
      return ['settle', timeMs];
    case 'ProposalSuperseded':
    case 'ProposalDenied':
    case 'ProposalRejected':
    case 'ProposalCancelled':
    case 'ProposalExpired':
    case 'ProposalWentStale':
    case 'ProposalStopped':
    case 'ProposalPreviewed':
    case 'ExecutionDeferred':
    case 'ExecutionSucceeded':
    case 'ExecutionFailed':
    case 'OutcomeBecameUnknown':
      return interruptedStageOf(proposal);
  }
}

/** Undefined if the event is not about a proposal. */
export function stageEndedBy(event: SignedEvent, state: unknown): EndedStage | undefined {
  const { type, data, timeMs } = event;
  if (!isOperationEventType(type)) return undefined;
  const proposal = findProposal(state as Operation, data.proposalId as string);
  if (!proposal) return undefined;
  const [stage, fromMs] = stageOf(type, event, proposal);
  // The two times may come from different clocks.
  return {
    type,
    status: TRANSITIONS[type].to,
    proposal,
    stage,
    fromMs: Math.min(fromMs, timeMs),
    toMs: timeMs,
  };
}
