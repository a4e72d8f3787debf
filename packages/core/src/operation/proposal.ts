import type { Performer } from '../execution/performer.ts';
import type { StreamHead } from '../log/event.ts';
import type { Json, JsonObject } from '../values/json.ts';
import type { Refusal } from '../result.ts';
import type { Requirement, StandingBounds, StandingTerms } from './requirement.ts';
import type { RecordedMoment } from './moment.ts';
import type { Change, Effect, PartialReview, StepOfPlan } from './review.ts';
import type { TargetScope } from '../targets/target.ts';

export const WAITING_STATUSES = ['proposed', 'pending', 'approved'] as const;
export const STARTED_STATUSES = ['executing', 'unknown'] as const;
export const NO_EFFECT_STATUSES = [
  'denied',
  'rejected',
  'expired',
  'cancelled',
  'superseded',
  'stale',
  'stopped',
  'previewed',
  'failed',
] as const;
export const STATUSES = [
  ...WAITING_STATUSES,
  ...STARTED_STATUSES,
  'executed',
  ...NO_EFFECT_STATUSES,
  // Only a plan has these two.
  'running',
  'partial',
] as const;
export type Status = (typeof STATUSES)[number];

export type Outcome = 'none' | 'done' | 'unknown';

const among = (statuses: readonly Status[]) => (status: Status) => statuses.includes(status);

/** Nothing has been sent yet, so the proposal can still be withdrawn. */
export const isWaiting = among(WAITING_STATUSES);
/** It has started, and has not ended. */
export const isStarted = among(STARTED_STATUSES);
export const hadNoEffect = among(NO_EFFECT_STATUSES);
export const isFinal = among([...NO_EFFECT_STATUSES, 'executed', 'partial']);

/** What is public about a proposal: configured names, ids and hashes, and none of the caller's text. */
export interface ProposalFacts {
  readonly proposalId: string;
  readonly agent: string;
  /** These three are null for a plan, and when the agent named an action that it does not have. */
  readonly action: string | null;
  readonly effect: Effect | null;
  readonly connection: string | null;
  /** Missing if the executor performs it. */
  readonly performedBy?: Exclude<Performer, 'executor'>;
  readonly digest: string;
  readonly contentHash: string;
  /** The same hash over the arguments as they were sent, where normalising changed them. */
  readonly sentHash?: string;
  /** Covers the agent, its context and whom it acts for. */
  readonly originHash: string;
  readonly targetKeys: readonly string[];
  /** The proposing token, then those that it was handed down from. */
  readonly tokenIds: readonly string[];
  readonly configurationHash: string;
  readonly revises: string | null;
  readonly undoes: string | null;
  /** Present on a plan: the action of each step, or null where the agent has no such action. */
  readonly plan?: { readonly actions: readonly (string | null)[] };
  /** Present on a step of a plan. */
  readonly step?: StepOfPlan;
  /** Present on an undo that this plan proposed when it failed. */
  readonly undoneFor?: string;
  /** Only the first release put a trace context here, in public. */
  readonly traceparent?: string | null;
}

export interface ProposalDetails {
  readonly nonce: string;
  readonly review: PartialReview;
  /** The action as the agent named it. */
  readonly action: string;
  readonly key: string | null;
  readonly expectedVersion: string | null;
  /** Present if the proposal came without a key. Only calls from the same `run` count as its repeats. */
  readonly keyless?: { readonly run: string | null };
  /**
   * Present if the call that made the proposal waits for its outcome, as over MCP. If that call gives up, the
   * proposal is withdrawn.
   */
  readonly madeByHeldCall?: true;
  /** The agent's W3C trace context. It is private, since a trace's id may be a hash of a session or a user. */
  readonly traceparent?: string;
  /** What the proposing token could reach, which also bounds an edit. */
  readonly scope: TargetScope;
  /** Present if the review lacks its large parts, which this event holds. */
  readonly abridgedFrom?: StreamHead;
}

export type { Requirement, StandingBounds, StandingTerms };

export interface Voter {
  readonly name: string;
  readonly roles: readonly string[];
  readonly groups: readonly string[];
  readonly tokenId: string;
  /** Set for the person whom a handoff acts for, when they use the token that was minted with it. */
  readonly handoffId: string | null;
}

/** A passkey's signature over the digests of one or more proposals. */
export interface VoteProof {
  readonly digests: readonly string[];
  /** As WebAuthn gives it, in base64url. */
  readonly assertion: Readonly<Record<'authenticatorData' | 'clientDataJSON' | 'signature', string>>;
}

export interface Vote {
  readonly voter: Voter;
  readonly proof?: VoteProof;
  readonly timeMs: number;
  readonly comment?: string;
  /** Present if the vote also gives a standing approval. */
  readonly standing?: StandingBounds;
  readonly standingTerms?: StandingTerms;
}

/** The private details of why a proposal ended, was put off or became `unknown`. */
export interface Explanation {
  /** The agent reads this. */
  readonly message?: string;
  /** Only people read this, since it may quote the target. */
  readonly detail?: string;
  readonly drift?: readonly Change[];
  /** What a check or a rule that denied it saw as `now` and `earlier`. */
  readonly moment?: RecordedMoment;
  /** The state that it was denied on, if fields in `recheck` had moved since it was shown. */
  readonly observed?: JsonObject;
  readonly result?: Json;
  readonly reference?: string;
  /** The bound state as read back after the write. */
  readonly left?: Json;
  /** Of a step: by the index of each later step on its targets, a hash of the state that the write left for it. */
  readonly leftForSteps?: Readonly<Record<number, string>>;
  /** Of a plan: the index of the step that was denied, or of the first that did not run. */
  readonly failedStep?: number;
  /** The arguments of the action that would reverse this write. */
  readonly undoArgs?: JsonObject;
  readonly warnings?: readonly string[];
  /** Worth a person's attention, though nothing is wrong. */
  readonly notices?: readonly string[];
  /** Present if the rest was left out, and is in this event. */
  readonly abridgedFrom?: StreamHead;
}

/** Why a proposal may not run. Unlike a refusal, it is recorded. */
export interface Denial extends Explanation {
  readonly code: string;
  readonly message: string;
}

export interface Execution {
  readonly attempt: number;
  /** How many of the attempts certainly had no effect, after which the proposal was `approved` again. */
  readonly noEffectAttempts: number;
  readonly claim?: string;
  readonly firstStartedAtMs: number;
  readonly lastStartedAtMs: number;
  /** Past this, the latest attempt may no longer be sent, and any executor may recover it. */
  readonly leaseUntilMs: number;
  /** Until this time the target ignores a repeat of the idempotency key. 0 if the target is not idempotent. */
  readonly repeatableUntilMs: number;
  /** Until then nothing is resent: an executor still listens for an answer, or the target asked for a pause. */
  readonly listeningUntilMs: number;
  readonly precondition?: Json;
  /** The state at the write, if fields in `recheck` had moved since it was shown. */
  readonly observed?: JsonObject;
  /**
   * The action's definition when the write became `unknown`. With it, the executor can still find out what happened
   * after the action is edited.
   */
  readonly definition?: JsonObject;
}

/** An agent's request to start an action that it performs. */
export interface StartRequest {
  /** A keyed hash of the string that names one attempt to start. */
  readonly claimHash: string;
  /** Past this, its caller no longer waits, and it cannot be granted. */
  readonly untilMs: number;
  /** The token that asked, then those that it was handed down from. */
  readonly tokenIds: readonly string[];
  /** The agent would now ask for other arguments than were approved. `drift` says how they differ. */
  readonly argsDiffer?: true;
  readonly drift?: readonly Change[];
}

/** Why a request to start ended without a grant. */
export type RequestEnd = 'target_busy' | 'delayed' | 'caller_left';

/** What an agent says came of an action that it performed. */
export interface Report {
  readonly outcome: Outcome;
  /** The executor has yet to record what follows from it. Only until then is its result kept here. */
  readonly isOpen: boolean;
  readonly result?: Json;
  readonly isResultTooLarge?: true;
}

export interface Handover {
  readonly requestCount: number;
  /** The latest request, unless that has ended without a grant. */
  readonly request?: StartRequest;
  readonly requestEndedBy?: RequestEnd;
  readonly isGranted?: true;
  readonly report?: Report;
}

/** Which private payloads are gone: only the result of a read, or all of them. */
export type Erased = 'result' | 'all';

export const ERASED: Refusal = { code: 'erased', message: "This proposal's details were erased." };

/** The waiting calls that made or joined a proposal. The call that made it uses the proposal's id as its own. */
export interface Calls {
  /** Those that have not given up: they still wait, or were answered. */
  readonly remaining: readonly string[];
  readonly joinCount: number;
}

export type Approver =
  | { readonly kind: 'people'; readonly names: readonly string[] }
  /** `names` are those who gave it. */
  | { readonly kind: 'standing'; readonly id: string; readonly names: readonly string[] }
  /** `names` are those who voted for the plan. */
  | { readonly kind: 'plan'; readonly id: string; readonly names: readonly string[] }
  | { readonly kind: 'policy'; readonly rules: readonly string[] };

/** An executor has sent the proposal back to people: how often, and when and why the last time. */
export interface AskedAgain {
  readonly count: number;
  readonly timeMs: number;
  readonly cause: 'limit' | 'standing';
}

/** Why a plan goes no further than the step before this one. */
export interface Halt {
  readonly index: number;
  readonly code: string;
  readonly message: string;
}

/** What a running plan has recorded. What came of each step is in that step's own operation. */
export interface PlanProgress {
  /** For each step whose turn has come: the operation that holds it, and when that was. */
  readonly turns: readonly { readonly operationId: string; readonly timeMs: number }[];
  readonly halt?: Halt;
  readonly withdrawnBy?: string;
  /** The indexes of the steps that ran, and for which no undo could be proposed. */
  readonly skippedUndos: readonly number[];
}

export interface Proposal {
  readonly id: string;
  readonly status: Status;
  readonly facts: ProposalFacts;
  /** Missing once erased. */
  readonly details?: ProposalDetails;
  readonly proposedAtMs: number;
  /** What policy saw as `now`, if its checks or rules read that. */
  readonly judgedAtMs?: number;
  readonly updatedAtMs: number;
  readonly expiresAtMs?: number;
  readonly requirements: readonly Requirement[];
  /** Of a plan that asks people: what each of its steps needs. */
  readonly stepRequirements?: readonly (readonly Requirement[])[];
  readonly progress?: PlanProgress;
  readonly votes: readonly Vote[];
  /** Present once approved. `stopsRevision` is where the stream of stops ended at that moment. */
  readonly approval?: { readonly by: Approver; readonly stopsRevision: number; readonly timeMs: number };
  readonly askedAgain?: AskedAgain;
  /** If it was let through unasked: what each limit that asks would have asked, had its budget been used up. */
  readonly withinBudgets?: readonly Requirement[];
  readonly execution?: Execution;
  /** Present once the agent that performs it has asked to start. */
  readonly handover?: Handover;
  /** Present once it has been put off: how often, and until when the last time. */
  readonly deferral?: { readonly count: number; readonly retryAtMs: number };
  /**
   * The calls that rely on the proposal. It is withdrawn if all of them give up. Missing if it can no longer be
   * withdrawn in that way.
   */
  readonly calls?: Calls;
  readonly code?: string;
  readonly explanation?: Explanation;
  /** Whoever rejected, withdrew or resolved it. `enderOf` says what ended any proposal. */
  readonly endedByName?: string;
  readonly supersededBy?: string;
  readonly erased?: Erased;
}

/** One intended effect. Only its last proposal can be live. */
export type Operation = readonly Proposal[];

export const findProposal = (operation: Operation, id: string): Proposal | undefined =>
  operation.find((proposal) => proposal.id === id);

/** Follows `supersededBy` to the last revision, whose outcome is reported for this proposal too. */
export function currentRevisionOf(operation: Operation, proposal: Proposal): Proposal {
  const successor = proposal.supersededBy && findProposal(operation, proposal.supersededBy);
  return successor ? currentRevisionOf(operation, successor) : proposal;
}

/** A hold, a reservation or a check counts only in the round in which it was made. The first is 0. */
export const roundOf = ({ askedAgain }: Pick<Proposal, 'askedAgain'>): number => askedAgain?.count ?? 0;

/** For a record of a hold or a reservation, which says nothing of the first round. */
export const markOfRound = (round = 0): { round?: number } => (round > 0 ? { round } : {});

export const laneOf = ({ id, facts }: Proposal): string =>
  (facts.effect === 'read' ? undefined : facts.targetKeys[0]) ?? id;

/**
 * Each join is an event, so joins are bounded. A further call is answered at once with the proposal as it is, and
 * does not wait.
 */
const MAX_JOINS = 100;

export const isCrowded = ({ calls }: Proposal): boolean => (calls?.joinCount ?? 0) >= MAX_JOINS;

export const isOverdue = (proposal: Proposal, nowMs: number): boolean =>
  proposal.expiresAtMs !== undefined && nowMs >= proposal.expiresAtMs;
