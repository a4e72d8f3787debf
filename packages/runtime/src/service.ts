import type { Bus } from '@countersign/bus';
import {
  decide,
  findProposal,
  NO_SUCH_PROPOSAL,
  operationIdOf,
  operationStream,
  type Names,
  type Operation,
  type Proposal,
  type ProposalCommand,
  type Refusal,
  type SigningKey,
} from '@countersign/core';
import type { HeldConfiguration } from './held-configuration.ts';
import type { Journal } from './journal.ts';
import type { LogReader } from './log-reader.ts';
import type { Logger } from './logger.ts';
import type { World } from './world.ts';

/** What every service is given. Services share no other state, in one process or in many. */
export interface ServiceContext {
  readonly logId: string;
  readonly names: Names;
  readonly reader: LogReader;
  /** Signs with `key`, the service's own. */
  readonly journal: Journal;
  readonly key: SigningKey;
  readonly bus: Bus;
  readonly configuration: HeldConfiguration;
  readonly logger: Logger;
  readonly world: World;
}

export interface RunningService {
  /** Takes no new work, and resolves once what is under way has been recorded. */
  stop(): Promise<void>;
}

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
  { journal }: Pick<ServiceContext, 'journal'>,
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
