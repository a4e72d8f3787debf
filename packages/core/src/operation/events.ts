import type { Json, JsonObject } from '../values/json.ts';
import type { Escalation } from '../authority/escalation.ts';
import type { SignerName } from '../log/event.ts';
import type { RecordedMoment } from './moment.ts';
import { NO_EFFECT_STATUSES, STARTED_STATUSES, WAITING_STATUSES } from './proposal.ts';
import type {
  AskedAgain,
  Erased,
  Explanation,
  Proposal,
  ProposalDetails,
  ProposalFacts,
  Report,
  RequestEnd,
  Requirement,
  StandingBounds,
  StandingTerms,
  StartRequest,
  Status,
  Voter,
  VoteProof,
} from './proposal.ts';

interface Event<Type extends string, Data = unknown, Payload = never> {
  readonly type: Type;
  readonly data: Readonly<{ proposalId: string } & Data>;
  readonly payload?: Payload;
}

/** Which configuration decided, and by which of its rules. */
export interface Judgement {
  readonly configurationHash: string;
  readonly rules: readonly string[];
  /** What the decision would have been with shadow rules counted, when any of them matched. */
  readonly shadow?: { readonly rules: readonly string[]; readonly decision: string };
  /** Present if the action's checks or rules read `now` or `earlier`. */
  readonly moment?: RecordedMoment;
}

interface Idle {
  /** The proposal is `approved`, and nothing happens until its agent asks to start. */
  readonly awaitsAgent?: true;
}

interface Grant extends Idle {
  readonly digest: string;
  readonly stopsRevision: number;
  /** Writes that share a lane go to one executor, so that they seldom contend for their target. */
  readonly lane: string;
}

/** The standing approval that lets a write through, who gave it, and what the rules would have asked. */
export interface StandingCited {
  readonly id: string;
  readonly by: readonly string[];
  readonly requirements: readonly Requirement[];
}

/** The plan that lets a step through, who voted for it, and what the rules would have asked of the step alone. */
export type PlanCited = StandingCited;

interface Start {
  readonly digest: string;
  readonly attempt: number;
  readonly leaseUntilMs: number;
  readonly repeatableUntilMs: number;
  /** The credential's alias, such as `shop.write`. */
  readonly credential: string;
  readonly configurationHash: string;
  /**
   * A random id. If the store fails during the append, the executor uses it to tell whether its own start was
   * recorded.
   */
  readonly claim?: string;
  readonly moment?: RecordedMoment;
}

/** `code` says why, in a word that configuration or Countersign chose. */
type Explained<Type extends string, Data = unknown> = Event<Type, { code?: string } & Data, Explanation>;

export type OperationEvent =
  | Event<'ProposalMade', ProposalFacts, ProposalDetails>
  | Event<'ProposalSuperseded', { supersededBy: string }>
  | Event<
      'ProposalAllowed',
      Judgement &
        Grant &
        Pick<Proposal, 'withinBudgets'> & { expiresAtMs: number; standing?: StandingCited; plan?: PlanCited }
    >
  | Event<
      'ApprovalRequested',
      Judgement & {
        requirements: readonly Requirement[];
        expiresAtMs: number;
        stepRequirements?: readonly (readonly Requirement[])[];
      }
    >
  | Event<
      'ApprovalRequestedAgain',
      Judgement & { cause: AskedAgain['cause']; requirements: readonly Requirement[]; expiresAtMs: number }
    >
  | Event<
      'VoteCast',
      {
        digest: string;
        voter: Voter;
        configurationHash: string;
        proof?: VoteProof;
        standing?: StandingBounds;
      },
      { comment?: string; standing?: StandingTerms }
    >
  | Event<'ProposalApproved', Grant & { by: readonly string[] }>
  | Explained<'ProposalDenied', Partial<Judgement>>
  | Explained<'ProposalRejected', { by: readonly string[]; via?: 'slack' }>
  | Explained<'ProposalCancelled', { by: readonly string[] }>
  | Explained<'ProposalExpired'>
  | Explained<'ProposalWentStale'>
  | Explained<'ProposalStopped', { stopId: string }>
  | Explained<'ProposalPreviewed'>
  | Event<'ExecutionStarted', Start, { precondition?: Json; observed?: JsonObject }>
  | Explained<'ExecutionDeferred', { retryAtMs: number; lane: string } & Idle>
  | Explained<'ExecutionSucceeded'>
  | Explained<'ExecutionFailed'>
  | Event<
      'OutcomeBecameUnknown',
      { code?: string; listeningUntilMs: number },
      Explanation & { readonly definition?: JsonObject }
    >
  | Explained<'EffectConfirmed', { by: readonly string[] }>
  | Explained<'EffectRuledOut', { by: readonly string[] }>
  | Event<'PlanStarted'>
  | Event<'PlanCompleted'>
  | Explained<'PlanEndedPartway', { by: readonly string[] }>
  | Explained<'PlanFailed', { by: readonly string[] }>;

/** What a plan records while it runs. */
export type PlanNote =
  | Event<'PlanStepBegan', { index: number; operationId: string }>
  | Event<'PlanHalted', { index: number; code: string }, { message: string }>
  | Event<'PlanWithdrawn', { by: readonly string[] }>
  | Event<'PlanUndoSkipped', { index: number }>;

/** Records that payloads of the operation's proposals so far were removed on purpose. */
export interface ErasureEvent {
  readonly type: 'PayloadsErased';
  readonly data: { readonly erased: Erased; readonly cause: 'age' | 'subject' };
}

/** The steps by which an agent comes to perform an action, and reports on it. */
export type HandoverEvent =
  | Event<
      'StartRequested',
      Omit<StartRequest, 'drift'> & { digest: string; lane: string },
      Pick<StartRequest, 'drift'>
    >
  | Event<'StartRequestEnded', { cause: RequestEnd } & Idle>
  | Event<'StartGranted', { leaseUntilMs: number }>
  | Event<
      'OutcomeReported',
      Pick<Report, 'outcome'> & { lane: string },
      Pick<Report, 'result' | 'isResultTooLarge'>
    >;

/** What happens to a proposal without changing its status. */
export type NoteEvent =
  | HandoverEvent
  | PlanNote
  | Event<'DeadlineShortened', { expiresAtMs: number }>
  | Event<'ApprovalEscalated', { escalations: readonly Escalation[] }>
  /** `callId` is null for a caller who knows of the proposal, and so never leaves. */
  | Event<'CallJoined', { callId: string | null }>
  | Event<'CallLeft', { callId: string }>;

export type ProposalEvent = OperationEvent | NoteEvent;

export type OperationStreamEvent = ProposalEvent | ErasureEvent;

export type OperationEventType = OperationEvent['type'];

interface Transition {
  readonly from: readonly Status[];
  readonly to: Status;
  readonly signers: readonly SignerName[];
  /** Its payload says what was asked for or agreed, so the payload is kept when only results are erased. */
  readonly outlivesResult?: true;
}

/** The lifecycle. Deciding and reading back both check against it. */
export const TRANSITIONS: Readonly<Record<OperationEventType, Transition>> = {
  ProposalMade: { from: [], to: 'proposed', signers: ['proposer'], outlivesResult: true },
  ProposalSuperseded: { from: WAITING_STATUSES, to: 'superseded', signers: ['proposer'] },
  ProposalAllowed: { from: ['proposed'], to: 'approved', signers: ['policy'] },
  ApprovalRequested: { from: ['proposed'], to: 'pending', signers: ['policy'] },
  ApprovalRequestedAgain: { from: ['approved'], to: 'pending', signers: ['executor'] },
  VoteCast: { from: ['pending'], to: 'pending', signers: ['approval'], outlivesResult: true },
  ProposalApproved: { from: ['pending'], to: 'approved', signers: ['approval'] },
  ProposalDenied: {
    from: ['proposed', 'approved'],
    to: 'denied',
    signers: ['proposer', 'policy', 'executor'],
  },
  ProposalRejected: { from: ['pending'], to: 'rejected', signers: ['approval'] },
  ProposalCancelled: { from: [...WAITING_STATUSES, 'running'], to: 'cancelled', signers: ['proposer'] },
  ProposalExpired: {
    from: [...WAITING_STATUSES, 'executing'],
    to: 'expired',
    signers: ['policy', 'approval', 'executor'],
  },
  ProposalWentStale: {
    from: [...WAITING_STATUSES, ...STARTED_STATUSES],
    to: 'stale',
    signers: ['policy', 'approval', 'executor'],
  },
  ProposalStopped: { from: ['approved', 'executing'], to: 'stopped', signers: ['executor'] },
  ProposalPreviewed: { from: ['approved'], to: 'previewed', signers: ['executor'] },
  ExecutionStarted: {
    from: ['approved', ...STARTED_STATUSES],
    to: 'executing',
    signers: ['executor'],
    outlivesResult: true,
  },
  // No attempt so far had an effect, so the proposal is `approved` again.
  ExecutionDeferred: { from: ['approved', ...STARTED_STATUSES], to: 'approved', signers: ['executor'] },
  // A read goes straight from `approved` to `executed`. A success that arrives after "no effect" was recorded
  // overrules it.
  ExecutionSucceeded: {
    from: ['pending', 'approved', ...STARTED_STATUSES, ...NO_EFFECT_STATUSES],
    to: 'executed',
    signers: ['executor'],
  },
  ExecutionFailed: { from: ['approved', ...STARTED_STATUSES], to: 'failed', signers: ['executor'] },
  // Restoring a backup marks every open write `unknown`, since it may have run after the backup was taken.
  OutcomeBecameUnknown: {
    from: [...WAITING_STATUSES, ...STARTED_STATUSES, 'running'],
    to: 'unknown',
    signers: ['executor', 'admin'],
  },
  EffectConfirmed: { from: ['unknown'], to: 'executed', signers: ['approval'] },
  EffectRuledOut: { from: ['unknown'], to: 'failed', signers: ['approval'] },
  PlanStarted: { from: ['approved'], to: 'running', signers: ['executor'] },
  PlanCompleted: { from: ['running'], to: 'executed', signers: ['proposer'] },
  PlanEndedPartway: { from: ['running'], to: 'partial', signers: ['proposer'] },
  PlanFailed: { from: ['running'], to: 'failed', signers: ['proposer'] },
};

export const NOTE_SIGNERS: Readonly<Record<NoteEvent['type'], readonly SignerName[]>> = {
  DeadlineShortened: ['approval', 'executor'],
  ApprovalEscalated: ['approval'],
  CallJoined: ['proposer'],
  CallLeft: ['proposer'],
  StartRequested: ['proposer'],
  StartRequestEnded: ['proposer', 'executor'],
  StartGranted: ['executor'],
  OutcomeReported: ['proposer'],
  PlanStepBegan: ['proposer'],
  PlanHalted: ['proposer'],
  PlanWithdrawn: ['proposer'],
  PlanUndoSkipped: ['proposer'],
};

export const isOperationEventType = (type: string): type is OperationEventType =>
  Object.hasOwn(TRANSITIONS, type);
