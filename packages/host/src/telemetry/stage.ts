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

/** `proposal` is as it stands after the whole append, which may hold later events than this one. */
function stageOf({ type, data, timeMs }: SignedEvent, proposal: Proposal): [Stage, number] {
  const { facts, proposedAtMs, requirements, approval, execution } = proposal;
  if (type === 'ProposalMade') return ['propose', timeMs];
  if (type === 'VoteCast') return ['vote', timeMs];
  if (type === 'ProposalAllowed' || type === 'ApprovalRequested') return ['policy', proposedAtMs];
  if (type === 'ProposalApproved') return ['approval', proposedAtMs];
  if (type === 'EffectConfirmed' || type === 'EffectRuledOut') return ['settle', timeMs];
  if (type === 'ExecutionStarted' && data.attempt !== 1) return ['execute', timeMs];
  if (execution && type !== 'ExecutionStarted') return ['execute', execution.firstStartedAtMs];
  // A read records no start, so its time in the queue cannot be told from its time at the target.
  if (approval) return [facts.effect === 'read' ? 'execute' : 'queue', approval.timeMs];
  return [requirements.length > 0 ? 'approval' : 'policy', proposedAtMs];
}

/** Undefined if the event is not about a proposal. */
export function stageEndedBy(event: SignedEvent, state: unknown): EndedStage | undefined {
  const { type, data, timeMs } = event;
  if (!isOperationEventType(type)) return undefined;
  const proposal = findProposal(state as Operation, data.proposalId as string);
  if (!proposal) return undefined;
  const [stage, fromMs] = stageOf(event, proposal);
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
