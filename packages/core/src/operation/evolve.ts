import type { SignerName } from '../event.ts';
import { streamOf, type Recorded, type Stream, type StreamKind } from '../stream.ts';
import { TRANSITIONS, type OperationEvent, type OperationEventType } from './events.ts';
import { findProposal, hadNoEffect, type Operation, type Proposal } from './proposal.ts';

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
      const { attempt, leaseUntilMs } = event.data;
      const first = proposal.execution ?? { firstStartedAtMs: timeMs, ...event.payload };
      const execution = { ...first, attempt, leaseUntilMs, listeningUntilMs: 0 };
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

export function evolveOperation(operation: Operation, event: Recorded<OperationEvent>): Operation {
  const { proposalId } = event.data;
  const proposal = findProposal(operation, proposalId);
  if (event.type === 'ProposalMade') {
    if (proposal || !operation.every(({ status }) => hadNoEffect(status))) {
      throw new Error('an earlier proposal is still live or took effect');
    }
    const times = { proposedAtMs: event.timeMs, updatedAtMs: event.timeMs };
    const made = { id: proposalId, facts: event.data, details: event.payload, requirements: [], votes: [] };
    return [...operation, { ...made, ...times, status: 'proposed' }];
  }
  const { from, to } = TRANSITIONS[event.type];
  if (!proposal || !from.includes(proposal.status)) {
    throw new Error(`${event.type} cannot follow the status ${proposal?.status ?? 'of no proposal'}`);
  }
  if ('digest' in event.data && event.data.digest !== proposal.facts.digest) {
    throw new Error(`${event.type} names another digest than the proposal's`);
  }
  const next = { ...proposal, ...changesFrom(proposal, event), status: to, updatedAtMs: event.timeMs };
  return operation.map((other) => (other === proposal ? next : other));
}

export const OPERATIONS: StreamKind<Operation, OperationEvent> = {
  name: 'operation',
  signers: Object.fromEntries(
    Object.entries(TRANSITIONS).map(([type, { signers }]) => [type, signers]),
  ) as Record<OperationEventType, readonly SignerName[]>,
  initial: [],
  evolve: evolveOperation,
};

export const operationStream = (operationId: string): Stream<Operation, OperationEvent> =>
  streamOf(OPERATIONS, operationId);

/** Nothing, if the stream is of another kind. */
export const operationIdOfStream = (stream: string): string | undefined =>
  /^operation-([0-9a-f]{24})$/.exec(stream)?.[1];
