import {
  decide,
  fail,
  findProposal,
  NO_SUCH_PROPOSAL,
  ok,
  operationIdOf,
  operationStream,
  OVERTAKEN,
} from '@countersign/core';
import type { Holders, HoldEvent, Operation, Proposal, ProposalCommand, Result } from '@countersign/core';
import type { Journal, PreparedEvents } from './journal.ts';
import type { LogReader } from './reader.ts';

/** The reader, which is as fresh as the store, or a watcher, which is as fresh as its last `catchUp`. */
export type StreamSource = Pick<LogReader, 'load'>;

export type PreparedHold = PreparedEvents<Holders, HoldEvent>;

export interface LoadedProposal {
  readonly operationId: string;
  readonly operation: Operation;
  readonly proposal: Proposal;
}

export async function loadProposal(
  reader: StreamSource,
  proposalId: string,
): Promise<LoadedProposal | undefined> {
  const operationId = operationIdOf(proposalId);
  if (!operationId) return undefined;
  const operation = await reader.load(operationStream(operationId));
  const proposal = findProposal(operation, proposalId);
  return proposal && { operationId, operation, proposal };
}

/** Decides a command about one proposal and records the result, in one commit with any `holds` that it needs. */
export async function commandProposal(
  { journal }: { readonly journal: Journal },
  proposalId: string,
  command: ProposalCommand | ((proposal: Proposal) => ProposalCommand),
  holds: readonly PreparedHold[] = [],
): Promise<Result<LoadedProposal>> {
  const operationId = operationIdOf(proposalId);
  if (!operationId) return fail(NO_SUCH_PROPOSAL);
  const stream = operationStream(operationId);
  const decideOn = (state: Operation) => {
    const current = findProposal(state, proposalId);
    if (!current) return fail(NO_SUCH_PROPOSAL);
    return decide(state, { proposalId, ...(typeof command === 'function' ? command(current) : command) });
  };
  const changed =
    holds.length > 0
      ? ((await journal.changeAfter(holds, stream, decideOn)) ?? OVERTAKEN)
      : await journal.change(stream, decideOn);
  if (!changed.ok) return changed;
  const proposal = findProposal(changed.value, proposalId);
  return proposal ? ok({ operationId, operation: changed.value, proposal }) : fail(NO_SUCH_PROPOSAL);
}
