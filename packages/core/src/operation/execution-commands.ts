import type { Json } from '../json.ts';
import type { Decision, Refusal } from '../stream.ts';
import { TRANSITIONS, type OperationEvent } from './events.ts';
import {
  hadNoEffect,
  isFinal,
  isOverdue,
  type Explanation,
  type Operation,
  type Proposal,
} from './proposal.ts';

/**
 * Each command names the attempt that its sender knows of, 0 before the start. What an executor has learnt
 * about one attempt proves nothing once another executor has made the next.
 */
interface AfterAttempt {
  readonly attempt: number;
}

export interface StartExecution extends AfterAttempt {
  readonly type: 'StartExecution';
  readonly leaseUntilMs: number;
  readonly repeatableUntilMs: number;
  readonly credential: string;
  readonly configurationHash: string;
  readonly precondition: Json | undefined;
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

export interface RecordDoubt extends AfterAttempt {
  readonly type: 'RecordDoubt';
  readonly doubt: Explanation & { readonly code: string };
  readonly listeningUntilMs: number;
}

export interface RecordEffect {
  readonly type: 'RecordEffect';
  readonly explanation: Explanation;
  /** A success may overturn a recorded "no effect" only once a stop holds back whatever relied on that. */
  readonly stopIsSet: boolean;
}

export interface DoubtAfterRestore {
  readonly type: 'DoubtAfterRestore';
}

const ENDING_EVENTS = {
  denied: 'ProposalDenied',
  expired: 'ProposalExpired',
  stale: 'ProposalWentStale',
  previewed: 'ProposalPreviewed',
  failed: 'ExecutionFailed',
} as const;

const OVERTAKEN: Refusal = { code: 'overtaken', message: 'The proposal moved on meanwhile.' };

export const attemptsOf = (proposal: Proposal): number => proposal.execution?.attempt ?? 0;

function ifCurrent(
  proposal: Proposal,
  { attempt }: AfterAttempt,
  event: OperationEvent,
): Decision<OperationEvent> {
  const isCurrent =
    attempt === attemptsOf(proposal) && TRANSITIONS[event.type].from.includes(proposal.status);
  // Only a restore makes a proposal unknown before its start, and then no executor knows what happened.
  return isCurrent && (attempt > 0 || proposal.status === 'approved') ? [event] : OVERTAKEN;
}

export function startExecution(
  proposal: Proposal,
  command: StartExecution,
  operation: Operation,
): Decision<OperationEvent> {
  const { attempt, leaseUntilMs, repeatableUntilMs, credential, configurationHash, precondition, nowMs } =
    command;
  if (isOverdue(proposal, nowMs)) return { code: 'expired', message: 'The approval has expired.' };
  if (operation.some((other) => other !== proposal && !hadNoEffect(other.status))) {
    return { code: 'already_done', message: 'An earlier proposal of this operation took effect after all.' };
  }
  const { id: proposalId, facts } = proposal;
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
    },
    ...(attempt === 0 && precondition !== undefined && { payload: { precondition } }),
  });
}

export function endWithoutEffect(proposal: Proposal, command: EndWithoutEffect): Decision<OperationEvent> {
  const proposalId = proposal.id;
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

export function recordDoubt(proposal: Proposal, command: RecordDoubt): Decision<OperationEvent> {
  if (proposal.status !== 'executing') return OVERTAKEN;
  const { code, ...payload } = command.doubt;
  const data = { proposalId: proposal.id, code, listeningUntilMs: command.listeningUntilMs };
  return ifCurrent(proposal, command, { type: 'OutcomeBecameUnknown', data, payload });
}

export function doubtAfterRestore({ id: proposalId, status, facts }: Proposal): Decision<OperationEvent> {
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

export function recordEffect(proposal: Proposal, command: RecordEffect): Decision<OperationEvent> {
  const { id: proposalId, status } = proposal;
  const payload = command.explanation;
  if (status === 'executed') return [];
  const isRunning =
    proposal.facts.effect === 'read' ? status === 'approved' : proposal.execution !== undefined;
  if (!isRunning) return OVERTAKEN;
  if (!hadNoEffect(status)) return [{ type: 'ExecutionSucceeded', data: { proposalId }, payload }];
  return command.stopIsSet
    ? [{ type: 'ExecutionSucceeded', data: { proposalId, code: 'late_effect' }, payload }]
    : {
        code: 'late_effect',
        message: `The target reported success after the proposal was recorded as ${status}.`,
      };
}
