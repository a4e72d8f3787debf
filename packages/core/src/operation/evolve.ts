import type { SignerName } from '../event.ts';
import { streamOf, type Recorded, type Stream, type StreamKind } from '../stream.ts';
import {
  TRANSITIONS,
  type OperationEvent,
  type OperationEventType,
  type OperationStreamEvent,
} from './events.ts';
import {
  findProposal,
  hadNoEffect,
  isFinal,
  type Erased,
  type Operation,
  type Proposal,
} from './proposal.ts';

type Later = Exclude<Recorded<OperationEvent>, { type: 'ProposalMade' }>;

function changesFrom(proposal: Proposal, event: Later): Partial<Proposal> {
  const { timeMs } = event;
  switch (event.type) {
    case 'ProposalSuperseded':
      return { supersededBy: event.data.supersededBy };
    case 'ProposalAllowed':
      return {
        approval: { stopsRevision: event.data.stopsRevision, timeMs },
        expiresAtMs: event.data.expiresAtMs,
      };
    case 'ApprovalRequested':
      return { requirements: event.data.requirements, expiresAtMs: event.data.expiresAtMs };
    case 'VoteCast':
      return { votes: [...proposal.votes, { voter: event.data.voter, timeMs, ...event.payload }] };
    case 'ProposalApproved':
      return { approval: { stopsRevision: event.data.stopsRevision, timeMs }, decidedBy: event.data.by };
    case 'ExecutionStarted': {
      const { attempt, leaseUntilMs, repeatableUntilMs } = event.data;
      const first = proposal.execution ?? { firstStartedAtMs: timeMs, repeatableUntilMs, ...event.payload };
      const execution = Object.assign({}, first, {
        attempt,
        lastStartedAtMs: timeMs,
        leaseUntilMs,
        listeningUntilMs: 0,
      });
      return { execution, code: undefined, explanation: undefined };
    }
    case 'OutcomeBecameUnknown':
      return {
        code: event.data.code,
        explanation: event.payload,
        execution: proposal.execution && {
          ...proposal.execution,
          listeningUntilMs: event.data.listeningUntilMs,
        },
      };
    default:
      return {
        code: event.data.code,
        explanation: event.payload,
        ...('by' in event.data && { decidedBy: event.data.by }),
      };
  }
}

function erase(proposal: Proposal, erased: Erased): Proposal {
  if (!isFinal(proposal.status)) throw new Error('only an operation that has ended can be erased');
  if (erased === 'result') return { ...proposal, explanation: undefined, erased: proposal.erased ?? erased };
  return {
    ...proposal,
    erased,
    details: undefined,
    explanation: undefined,
    votes: proposal.votes.map(({ voter, timeMs }) => ({ voter, timeMs })),
    execution: proposal.execution && { ...proposal.execution, precondition: undefined },
  };
}

export function evolveOperation(operation: Operation, event: Recorded<OperationStreamEvent>): Operation {
  if (event.type === 'PayloadsErased') return operation.map((proposal) => erase(proposal, event.data.erased));
  const { proposalId } = event.data;
  const proposal = findProposal(operation, proposalId);
  if (event.type === 'ProposalMade') {
    if (proposal || !operation.every(({ status }) => hadNoEffect(status))) {
      throw new Error('an earlier proposal is still live or took effect');
    }
    const times = { proposedAtMs: event.timeMs, updatedAtMs: event.timeMs };
    const made = { id: proposalId, facts: event.data, details: event.payload, requirements: [], votes: [] };
    return [...operation, { status: 'proposed', ...made, ...times }];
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
  return operation.map((other) => (other === proposal ? next : other));
}

const lifecycleSigners = Object.fromEntries(
  Object.entries(TRANSITIONS).map(([type, { signers }]) => [type, signers]),
) as Record<OperationEventType, readonly SignerName[]>;

export const OPERATIONS: StreamKind<Operation, OperationStreamEvent> = {
  name: 'operation',
  signers: { ...lifecycleSigners, PayloadsErased: ['admin', 'projector'] },
  initial: [],
  evolve: evolveOperation,
};

export const operationStream = (operationId: string): Stream<Operation, OperationStreamEvent> =>
  streamOf(OPERATIONS, operationId);

/** Nothing, if the stream is of another kind. */
export const operationIdOfStream = (stream: string): string | undefined =>
  /^operation-([0-9a-f]{24})$/.exec(stream)?.[1];
