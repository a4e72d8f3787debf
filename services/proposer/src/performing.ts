import { currentRevisionOf, fail, findProposal, NO_SUCH_PROPOSAL, ok } from '@countersign/core';
import type { Operation, Refusal, Result } from '@countersign/core';
import type { Reply } from '@countersign/http';
import { findVisible, viewProposal, type ViewRequest } from '@countersign/identity';
import { unabridged } from '@countersign/log';
import * as z from 'zod';
import type { Proposer } from './proposer.ts';

/** All that is kept of a start or a report while it waits for the executor. */
export interface PerformerCall extends ViewRequest {
  readonly operationId: string;
  readonly namedId: string;
  /** Of the named proposal's latest revision, which is the one that the call is about. */
  readonly currentId: string;
  readonly signal: AbortSignal;
}

/** Finds the proposal that a start or a report names, and its latest revision. The token must cover both. */
export async function findPerformed(
  proposer: Proposer,
  id: string,
  { principal, configuration, signal }: Pick<PerformerCall, 'principal' | 'configuration' | 'signal'>,
) {
  const named = await findVisible(proposer, principal, id);
  if (!named.ok) return named;
  const { operationId, operation, proposal } = named.value;
  // A revision may have targets that this token does not cover.
  const found = await findVisible(proposer, principal, currentRevisionOf(operation, proposal).id);
  if (!found.ok) return found;
  const current = found.value.proposal;
  const call: PerformerCall = {
    principal,
    configuration,
    signal,
    operationId,
    namedId: id,
    currentId: current.id,
  };
  return ok({ call, operation, named: proposal, current });
}

export const claimSchema = z.string().min(1).max(256).optional();

/** Ties a report to the attempt that asked for the start. */
export const hashClaim = ({ names }: Proposer, { currentId }: PerformerCall, claim: string): string =>
  names.id('claim', currentId, claim);

/** Answers with the proposal that the agent named. A refusal carries it too, so the agent need not ask again. */
export async function replyWithProposal(
  { names, reader }: Proposer,
  call: PerformerCall,
  operation: Operation,
  refusal?: Refusal,
): Promise<Result<Reply>> {
  const proposal = findProposal(operation, call.namedId);
  if (!proposal) return fail(NO_SUCH_PROPOSAL);
  const found = await unabridged(reader, { operationId: call.operationId, operation, proposal });
  const view = viewProposal(names, found, call);
  return refusal ? fail({ ...refusal, facts: { proposal: view } }) : ok({ body: view });
}
