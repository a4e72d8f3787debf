import { fail, findProposal, NO_SUCH_PROPOSAL, ok } from '@countersign/core';
import type { Operation, Refusal, Result } from '@countersign/core';
import type { Reply } from '@countersign/http';
import { viewProposal, type ViewRequest } from '@countersign/identity';
import { unabridged } from '@countersign/log';
import type { Proposer } from './proposer.ts';

/** All that is kept of a start or a report while it waits for the executor. */
export interface PerformerCall extends ViewRequest {
  readonly operationId: string;
  readonly namedId: string;
  /** Of the named proposal's latest revision, which is the one that the call is about. */
  readonly currentId: string;
  readonly signal: AbortSignal;
}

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
