import { decide, findProposal, NO_SUCH_PROPOSAL, operationIdOf, operationStream } from '@countersign/core';
import type { Operation, Proposal, ProposalCommand, Refusal } from '@countersign/core';
import type { Journal } from './journal.ts';
import type { LogReader } from './reader.ts';

export interface Found {
  readonly operationId: string;
  readonly operation: Operation;
  readonly proposal: Proposal;
}

export async function loadProposal(reader: LogReader, proposalId: string): Promise<Found | undefined> {
  const operationId = operationIdOf(proposalId);
  if (!operationId) return undefined;
  const operation = await reader.load(operationStream(operationId));
  const proposal = findProposal(operation, proposalId);
  return proposal && { operationId, operation, proposal };
}

/** Decides a command about one proposal and records the result. */
export async function commandProposal(
  { journal }: { readonly journal: Journal },
  proposalId: string,
  command: ProposalCommand | ((proposal: Proposal) => ProposalCommand),
): Promise<Found | Refusal> {
  const operationId = operationIdOf(proposalId);
  if (!operationId) return NO_SUCH_PROPOSAL;
  const { state: operation, refusal } = await journal.change(operationStream(operationId), (state) => {
    const current = findProposal(state, proposalId);
    if (!current) return NO_SUCH_PROPOSAL;
    return decide(state, { proposalId, ...(typeof command === 'function' ? command(current) : command) });
  });
  const proposal = findProposal(operation, proposalId);
  return refusal ?? (proposal ? { operationId, operation, proposal } : NO_SUCH_PROPOSAL);
}
