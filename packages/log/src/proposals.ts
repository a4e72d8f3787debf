import {
  decide,
  fail,
  findProposal,
  NO_SUCH_PROPOSAL,
  ok,
  operationIdOf,
  operationStream,
} from '@countersign/core';
import type { Operation, Proposal, ProposalCommand, Result } from '@countersign/core';
import type { Journal } from './journal.ts';
import type { LogReader } from './reader.ts';

export interface LoadedProposal {
  readonly operationId: string;
  readonly operation: Operation;
  readonly proposal: Proposal;
}

export async function loadProposal(
  reader: LogReader,
  proposalId: string,
): Promise<LoadedProposal | undefined> {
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
): Promise<Result<LoadedProposal>> {
  const operationId = operationIdOf(proposalId);
  if (!operationId) return fail(NO_SUCH_PROPOSAL);
  const changed = await journal.change(operationStream(operationId), (state) => {
    const current = findProposal(state, proposalId);
    if (!current) return fail(NO_SUCH_PROPOSAL);
    return decide(state, { proposalId, ...(typeof command === 'function' ? command(current) : command) });
  });
  if (!changed.ok) return changed;
  const proposal = findProposal(changed.value, proposalId);
  return proposal ? ok({ operationId, operation: changed.value, proposal }) : fail(NO_SUCH_PROPOSAL);
}
