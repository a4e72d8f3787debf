import { requirementsAfter, withEscalations } from '../authority/escalation.ts';
import type { SignerName } from '../log/event.ts';
import { streamOf, type Recorded, type Stream, type StreamKind } from '../log/stream.ts';
import { progressAfter } from '../plans/commands.ts';
import { abridge, noteLargePayload, sizeOfOperation } from './abridging.ts';
import { NOTE_SIGNERS, TRANSITIONS } from './events.ts';
import type {
  NoteEvent,
  OperationEvent,
  OperationEventType,
  OperationStreamEvent,
  PlanNote,
} from './events.ts';
import { changesFromHandover, handoverAfter, withoutResult } from './handover.ts';
import { findProposal, hadNoEffect, isFinal, roundOf } from './proposal.ts';
import type { Approver, Calls, Erased, Execution, Operation, Proposal, ProposalDetails } from './proposal.ts';

type Later = Exclude<Recorded<OperationEvent>, { type: 'ProposalMade' }>;

/** A resend keeps the precondition and the key's retention of the attempt that it repeats. */
function executionAfter(
  { status, execution }: Proposal,
  { data, payload, timeMs }: Extract<Later, { type: 'ExecutionStarted' }>,
): Execution {
  const repeated = status === 'approved' ? undefined : execution;
  return {
    attempt: data.attempt,
    noEffectAttempts: execution?.noEffectAttempts ?? 0,
    claim: data.claim,
    firstStartedAtMs: execution?.firstStartedAtMs ?? timeMs,
    lastStartedAtMs: timeMs,
    leaseUntilMs: data.leaseUntilMs,
    repeatableUntilMs: (repeated ?? data).repeatableUntilMs,
    listeningUntilMs: 0,
    precondition: (repeated ?? payload)?.precondition,
    observed: (repeated ?? payload)?.observed,
    definition: repeated?.definition,
  };
}

function changesFrom(proposal: Proposal, event: Later): Partial<Proposal> {
  const { timeMs } = event;
  switch (event.type) {
    case 'ProposalSuperseded':
      return { supersededBy: event.data.supersededBy };
    case 'ProposalAllowed': {
      const { rules, standing, plan, stopsRevision, expiresAtMs } = event.data;
      const cited = plan ?? standing;
      const by: Approver = cited
        ? { kind: plan ? 'plan' : 'standing', id: cited.id, names: cited.by }
        : { kind: 'policy', rules };
      return {
        approval: { by, stopsRevision, timeMs },
        expiresAtMs,
        requirements: cited?.requirements ?? [],
        withinBudgets: event.data.withinBudgets,
      };
    }
    case 'ApprovalRequested': {
      const { requirements, expiresAtMs, stepRequirements } = event.data;
      return { requirements, expiresAtMs, ...(stepRequirements && { stepRequirements }) };
    }
    case 'PlanStarted':
      if (!proposal.facts.plan) throw new Error('only a plan can be started as one');
      return {};
    case 'PlanCompleted':
      return {};
    case 'ApprovalRequestedAgain':
      return {
        requirements: withEscalations(event.data.requirements, proposal.requirements),
        expiresAtMs: event.data.expiresAtMs,
        askedAgain: { count: roundOf(proposal) + 1, timeMs, cause: event.data.cause },
        approval: undefined,
        withinBudgets: undefined,
        code: undefined,
        explanation: undefined,
        // An agent that was waiting to start asks anew once people have approved.
        handover: proposal.handover && { requestCount: proposal.handover.requestCount },
      };
    case 'VoteCast': {
      const { voter, proof, standing } = event.data;
      const { comment, standing: standingTerms } = event.payload ?? {};
      const vote = { voter, timeMs, ...(proof && { proof }), ...(comment !== undefined && { comment }) };
      return { votes: [...proposal.votes, standing ? { ...vote, standing, standingTerms } : vote] };
    }
    case 'ProposalApproved':
      return {
        approval: {
          by: { kind: 'people', names: event.data.by },
          stopsRevision: event.data.stopsRevision,
          timeMs,
        },
      };
    case 'ExecutionStarted':
      return { execution: executionAfter(proposal, event), code: undefined, explanation: undefined };
    case 'ExecutionDeferred': {
      const { execution, deferral } = proposal;
      return {
        code: event.data.code,
        explanation: event.payload,
        execution: execution && { ...execution, noEffectAttempts: execution.attempt },
        deferral: { count: (deferral?.count ?? 0) + 1, retryAtMs: event.data.retryAtMs },
      };
    }
    case 'OutcomeBecameUnknown': {
      const { definition = proposal.execution?.definition, ...explanation } = event.payload ?? {};
      const { code, listeningUntilMs } = event.data;
      return {
        code,
        explanation: event.payload && explanation,
        execution: proposal.execution && { ...proposal.execution, listeningUntilMs, definition },
      };
    }
    case 'ProposalRejected':
    case 'ProposalCancelled':
    case 'EffectConfirmed':
    case 'EffectRuledOut':
    case 'PlanEndedPartway':
    case 'PlanFailed':
      return { code: event.data.code, explanation: event.payload, endedByName: event.data.by[0] };
    case 'ProposalDenied':
    case 'ProposalExpired':
    case 'ProposalWentStale':
    case 'ProposalStopped':
    case 'ProposalPreviewed':
    case 'ExecutionFailed':
      return { code: event.data.code, explanation: event.payload };
    case 'ExecutionSucceeded':
      // A late success overrules whoever had ended the proposal.
      return { code: event.data.code, explanation: event.payload, endedByName: undefined };
  }
}

const isNote = (event: Recorded<OperationStreamEvent>): event is Recorded<NoteEvent> =>
  Object.hasOwn(NOTE_SIGNERS, event.type);

const isPlanNote = (note: NoteEvent): note is PlanNote => note.type.startsWith('Plan');

function changesFromNote(proposal: Proposal, note: Recorded<NoteEvent>): Partial<Proposal> {
  if (isPlanNote(note)) return { progress: progressAfter(proposal, note) };
  const { expiresAtMs = -Infinity, calls } = proposal;
  if (note.type === 'DeadlineShortened') {
    if (!(note.data.expiresAtMs < expiresAtMs)) throw new Error('a deadline can only be brought forward');
    return { expiresAtMs: note.data.expiresAtMs };
  }
  if (note.type === 'ApprovalEscalated')
    return { requirements: requirementsAfter(proposal, note.data.escalations, note.timeMs) };
  if (note.type !== 'CallJoined' && note.type !== 'CallLeft') return changesFromHandover(proposal, note);
  const { callId } = note.data;
  if (!calls || callId === null) return { calls: undefined };
  const { remaining, joinCount } = calls;
  return note.type === 'CallJoined'
    ? { calls: { remaining: [...remaining, callId], joinCount: joinCount + 1 } }
    : { calls: { remaining: remaining.filter((other) => other !== callId), joinCount } };
}

/** Calls that wait for a proposal go on waiting for a reviewer's edit of it. */
function callsOfNew(
  operation: Operation,
  id: string,
  details: ProposalDetails | undefined,
): Calls | undefined {
  if (details?.madeByHeldCall) return { remaining: [id], joinCount: 0 };
  const replaced = operation.find(({ supersededBy }) => supersededBy === id);
  return replaced?.calls && details?.review.editors.length ? replaced.calls : undefined;
}

function erase(proposal: Proposal, erased: Erased): Proposal {
  if (!isFinal(proposal.status)) throw new Error('only an operation that has ended can be erased');
  if (erased === 'result') return { ...proposal, explanation: undefined, erased: proposal.erased ?? erased };
  return {
    ...proposal,
    erased,
    details: undefined,
    explanation: undefined,
    progress: proposal.progress && {
      ...proposal.progress,
      halt: proposal.progress.halt && { ...proposal.progress.halt, message: '' },
    },
    handover: proposal.handover && withoutResult(proposal.handover),
    votes: proposal.votes.map(({ voter, timeMs }) => ({ voter, timeMs })),
    execution: proposal.execution && {
      ...proposal.execution,
      precondition: undefined,
      observed: undefined,
      definition: undefined,
    },
  };
}

export function evolveOperation(operation: Operation, event: Recorded<OperationStreamEvent>): Operation {
  if (event.type === 'PayloadsErased') return operation.map((proposal) => erase(proposal, event.data.erased));
  noteLargePayload(event);
  const { proposalId } = event.data;
  const proposal = findProposal(operation, proposalId);
  if (event.type === 'ProposalMade') {
    if (proposal || !operation.every(({ status }) => hadNoEffect(status))) {
      throw new Error('an earlier proposal is still live or took effect');
    }
    const times = { proposedAtMs: event.timeMs, updatedAtMs: event.timeMs };
    const made = { id: proposalId, facts: event.data, details: event.payload, requirements: [], votes: [] };
    const calls = callsOfNew(operation, proposalId, event.payload);
    const replaced = operation.slice(-1).map(abridge);
    return [
      ...operation.slice(0, -1),
      ...replaced,
      { status: 'proposed', ...made, ...times, ...(calls && { calls }) },
    ];
  }
  if (isNote(event)) {
    // An agent may report late, after an operator has ruled its effect out.
    if (!proposal || (isFinal(proposal.status) && event.type !== 'OutcomeReported'))
      throw new Error(`${event.type} needs an open proposal`);
    const noted = Object.assign({}, proposal, changesFromNote(proposal, event));
    return operation.map((other) => (other === proposal ? noted : other));
  }
  const { from, to } = TRANSITIONS[event.type];
  if (!proposal || !from.includes(proposal.status)) {
    throw new Error(`${event.type} cannot follow the status ${proposal?.status ?? 'of no proposal'}`);
  }
  if ('digest' in event.data && event.data.digest !== proposal.facts.digest) {
    throw new Error(`${event.type} names another digest than the proposal's`);
  }
  const next = Object.assign({}, proposal, changesFrom(proposal, event), {
    status: to,
    updatedAtMs: event.timeMs,
  });
  if (proposal.status === 'proposed' && 'moment' in event.data)
    Object.assign(next, { judgedAtMs: event.data.moment?.nowMs });
  if (next.handover) Object.assign(next, { handover: handoverAfter(next.handover, to, next.code) });
  return operation.map((other) => (other === proposal ? next : other));
}

const lifecycleSigners = Object.fromEntries(
  Object.entries(TRANSITIONS).map(([type, { signers }]) => [type, signers]),
) as Record<OperationEventType, readonly SignerName[]>;

export const OPERATIONS: StreamKind<Operation, OperationStreamEvent> = {
  name: 'operation',
  signers: { ...lifecycleSigners, ...NOTE_SIGNERS, PayloadsErased: ['admin', 'projector'] },
  initial: [],
  sizeOf: sizeOfOperation,
  // An operation with one proposal seldom has more events.
  pageSize: 12,
  evolve: evolveOperation,
};

export const operationStream = (operationId: string): Stream<Operation, OperationStreamEvent> =>
  streamOf(OPERATIONS, operationId);

/** Undefined if the stream is not an operation's. */
export const operationIdOfStream = (stream: string): string | undefined =>
  /^operation-([0-9a-f]{24})$/.exec(stream)?.[1];
