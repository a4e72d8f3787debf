import { UNKNOWN_CAUSES, isTakenByTarget } from '../execution/unknown-causes.ts';
import type { Json, JsonObject } from '../values/json.ts';
import type { Decision } from '../log/stream.ts';
import { fail, ok } from '../result.ts';
import { TRANSITIONS, type OperationEvent } from './events.ts';
import { isPerformedByAgent, markIfAwaitingAgent, openReportOf } from './handover.ts';
import type { RecordedMoment } from './moment.ts';
import { hadNoEffect, isFinal, isOverdue, isStarted, laneOf, roundOf } from './proposal.ts';
import type { Explanation, Operation, Proposal } from './proposal.ts';

/**
 * Each command names the latest attempt that its sender knows of, or 0 before the first. It is refused if another
 * executor has made a further attempt since, because what was learnt about the earlier attempt says nothing about the
 * later.
 */
interface AfterAttempt {
  readonly attempt: number;
}

export interface StartExecution extends AfterAttempt {
  readonly type: 'StartExecution';
  readonly claim: string;
  /** A resend skips some checks of a first attempt, so it is refused if the proposal has gone back to `approved`. */
  readonly isResend: boolean;
  readonly leaseUntilMs: number;
  readonly repeatableUntilMs: number;
  readonly credential: string;
  readonly configurationHash: string;
  readonly precondition: Json | undefined;
  /** What checks and rules were last judged on, where that is more than was shown. */
  readonly moment?: RecordedMoment;
  readonly observed?: JsonObject;
  /** If the agent performs it: which of its requests to start was checked. */
  readonly requestNumber?: number;
  /** The round whose holds and reservations the start relies on. */
  readonly round?: number;
  readonly nowMs: number;
}

/** A way to end that promises no effect. */
export type Ending = Explanation & { readonly code: string } & (
    | { readonly status: 'denied' | 'expired' | 'stale' | 'previewed' | 'failed' }
    | { readonly status: 'stopped'; readonly stopId: string }
  );

export interface EndWithoutEffect extends AfterAttempt {
  readonly type: 'EndWithoutEffect';
  readonly ending: Ending;
}

export interface DeferExecution extends AfterAttempt {
  readonly type: 'DeferExecution';
  readonly cause: Explanation & { readonly code: string };
  readonly retryAtMs: number;
  /** The claim of a start whose append failed, so that it may or may not be in the log. Nothing was sent under it. */
  readonly claim?: string;
}

export interface MarkUnknown extends AfterAttempt {
  readonly type: 'MarkUnknown';
  readonly cause: Explanation & { readonly code: string };
  readonly listeningUntilMs: number;
  readonly definition?: JsonObject;
  /** The claim of a resend whose append failed. The command then holds only if that start is in the log. */
  readonly claim?: string;
}

export interface RecordEffect {
  readonly type: 'RecordEffect';
  readonly explanation: Explanation;
  /**
   * A success may overrule a recorded "no effect" only after a stop is set, since later work may have relied on there
   * being no effect.
   */
  readonly stopIsSet: boolean;
  /** The target said yes, but the action's `verify` does not hold. */
  readonly failsVerify?: boolean;
  readonly definition?: JsonObject;
}

export interface MarkUnknownAfterRestore {
  readonly type: 'MarkUnknownAfterRestore';
}

const ENDING_EVENTS = {
  denied: 'ProposalDenied',
  expired: 'ProposalExpired',
  stale: 'ProposalWentStale',
  previewed: 'ProposalPreviewed',
  failed: 'ExecutionFailed',
} as const;

export const OVERTAKEN = fail({ code: 'overtaken', message: 'The proposal moved on meanwhile.' });

export const attemptsOf = (proposal: Proposal): number => proposal.execution?.attempt ?? 0;

/** The attempts that may have had an effect. */
export const openAttemptsOf = ({ execution }: Proposal): number =>
  execution ? execution.attempt - execution.noEffectAttempts : 0;

function ifCurrent(
  proposal: Proposal,
  { attempt }: AfterAttempt,
  event: OperationEvent,
): Decision<OperationEvent> {
  const isCurrent =
    attempt === attemptsOf(proposal) && TRANSITIONS[event.type].from.includes(proposal.status);
  // A proposal that is `unknown` with no open attempt was marked so by a restore. No executor can know what happened
  // to it.
  const isKnown = openAttemptsOf(proposal) > 0 || proposal.status === 'approved';
  // After `verify_failed` the target has reported success, and no other executor's conclusion may replace that.
  return isCurrent && isKnown && proposal.code !== UNKNOWN_CAUSES.unverified.code ? ok([event]) : OVERTAKEN;
}

export function startExecution(
  proposal: Proposal,
  command: StartExecution,
  operation: Operation,
): Decision<OperationEvent> {
  const { attempt, leaseUntilMs, repeatableUntilMs, credential, configurationHash, precondition, nowMs } =
    command;
  if (isOverdue(proposal, nowMs)) return fail({ code: 'expired', message: 'The approval has expired.' });
  if (operation.some((other) => other !== proposal && !hadNoEffect(other.status))) {
    return fail({
      code: 'already_done',
      message: 'An earlier proposal of this operation took effect after all.',
    });
  }
  const { id: proposalId, facts, status, handover } = proposal;
  const isRequested = handover?.request !== undefined && handover.requestCount === command.requestNumber;
  if (isPerformedByAgent(proposal) && (!isRequested || command.isResend)) return OVERTAKEN;
  if ((command.round ?? 0) !== roundOf(proposal)) return OVERTAKEN;
  if (operation.some((other) => openReportOf(other) === 'done')) return OVERTAKEN;
  if (isTakenByTarget(proposal.code) || command.isResend === (status === 'approved')) return OVERTAKEN;
  const { moment, observed } = command;
  const payload = {
    ...(status === 'approved' && precondition !== undefined && { precondition }),
    ...(observed && { observed }),
  };
  return ifCurrent(proposal, command, {
    type: 'ExecutionStarted',
    data: {
      proposalId,
      digest: facts.digest,
      attempt: attempt + 1,
      leaseUntilMs,
      repeatableUntilMs,
      credential,
      configurationHash,
      claim: command.claim,
      ...(moment && { moment }),
    },
    ...(Object.keys(payload).length > 0 && { payload }),
  });
}

/** Once an agent has been told to start, only its own report shows that a write had no effect. */
function mayHaveBeenPerformed(proposal: Proposal): boolean {
  if (!proposal.handover?.isGranted) return false;
  const reported = openReportOf(proposal);
  return proposal.facts.effect === 'read' ? reported === 'done' : reported !== 'none';
}

export function endWithoutEffect(proposal: Proposal, command: EndWithoutEffect): Decision<OperationEvent> {
  const proposalId = proposal.id;
  if (mayHaveBeenPerformed(proposal)) return OVERTAKEN;
  if (command.ending.status === 'stopped') {
    const { status, code, stopId, ...payload } = command.ending;
    return ifCurrent(proposal, command, {
      type: 'ProposalStopped',
      data: { proposalId, code, stopId },
      payload,
    });
  }
  const { status, code, ...payload } = command.ending;
  return ifCurrent(proposal, command, { type: ENDING_EVENTS[status], data: { proposalId, code }, payload });
}

export function deferExecution(proposal: Proposal, command: DeferExecution): Decision<OperationEvent> {
  const { cause, retryAtMs, claim } = command;
  const { code, ...payload } = cause;
  const wasRecorded = claim !== undefined && proposal.execution?.claim === claim;
  const attempt = command.attempt + Number(wasRecorded);
  if (openAttemptsOf(proposal) > 1 || proposal.handover?.isGranted) return OVERTAKEN;
  const data = {
    proposalId: proposal.id,
    code,
    retryAtMs,
    lane: laneOf(proposal),
    ...markIfAwaitingAgent(proposal),
  };
  return ifCurrent(proposal, { attempt }, { type: 'ExecutionDeferred', data, payload });
}

function unknownOutcomeEvent(
  proposal: Proposal,
  command: Omit<MarkUnknown, 'type' | 'attempt'>,
): OperationEvent {
  const { cause, listeningUntilMs, definition } = command;
  const { code, ...explanation } = cause;
  const isNew = definition && !proposal.execution?.definition;
  return {
    type: 'OutcomeBecameUnknown',
    data: { proposalId: proposal.id, code, listeningUntilMs },
    payload: isNew ? { definition, ...explanation } : explanation,
  };
}

/** A write is marked `unknown` once. The cause is replaced only on learning that the target has taken the write. */
export function markUnknown(proposal: Proposal, command: MarkUnknown): Decision<OperationEvent> {
  if (command.claim !== undefined && command.claim !== proposal.execution?.claim) return OVERTAKEN;
  if ((openReportOf(proposal) ?? 'unknown') !== 'unknown') return OVERTAKEN;
  const isNewlyTaken = isTakenByTarget(command.cause.code) && !isTakenByTarget(proposal.code);
  if (proposal.status !== 'executing' && !(proposal.status === 'unknown' && isNewlyTaken)) return OVERTAKEN;
  return ifCurrent(proposal, command, unknownOutcomeEvent(proposal, command));
}

export function markUnknownAfterRestore({ id: proposalId, status, facts }: Proposal): OperationEvent[] {
  if (facts.effect === 'read' || isFinal(status) || status === 'unknown') return [];
  const message =
    'The log was restored from a backup, and this may have run since. An operator must resolve it.';
  return [
    {
      type: 'OutcomeBecameUnknown',
      data: { proposalId, code: 'restored', listeningUntilMs: 0 },
      payload: { message },
    },
  ];
}

function mayHaveRun(proposal: Proposal): boolean {
  const { status, facts, execution, handover } = proposal;
  if (isPerformedByAgent(proposal))
    return handover?.isGranted === true || (status === 'unknown' && execution !== undefined);
  return facts.effect === 'read' ? status === 'approved' : execution !== undefined;
}

export function recordEffect(proposal: Proposal, command: RecordEffect): Decision<OperationEvent> {
  const { id: proposalId, status } = proposal;
  const payload = command.explanation;
  if (status === 'executed') return ok([]);
  if (!mayHaveRun(proposal)) return OVERTAKEN;
  if (command.failsVerify && isStarted(status)) {
    const cause = { ...payload, ...UNKNOWN_CAUSES.unverified };
    const { definition } = command;
    return ok(
      proposal.code === cause.code
        ? []
        : [unknownOutcomeEvent(proposal, { cause, listeningUntilMs: 0, definition })],
    );
  }
  // One that went back to people has given up its targets, like one that has ended.
  if (!hadNoEffect(status) && status !== 'pending')
    return ok([{ type: 'ExecutionSucceeded', data: { proposalId }, payload }]);
  if (!command.stopIsSet) {
    const message = `Success was reported after the proposal was recorded as ${status}.`;
    return fail({ code: 'late_effect', message });
  }
  // A late success that fails `verify` does not overrule "no effect". The stop makes an operator look into it.
  if (command.failsVerify) return ok([]);
  return ok([{ type: 'ExecutionSucceeded', data: { proposalId, code: 'late_effect' }, payload }]);
}
