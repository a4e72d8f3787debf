import { fail, findProposal, type Failure, type Refusal } from '@countersign/core';
import { viewProposal, type ViewRequest } from '@countersign/identity';
import { unabridged, type LoadedProposal } from '@countersign/log';
import type { Proposer } from './proposer.ts';

/** The proposal that the agent named, as it stands in `operation`. */
export async function viewNow({ names, reader }: Proposer, request: ViewRequest, named: LoadedProposal) {
  const proposal = findProposal(named.operation, named.proposal.id) ?? named.proposal;
  return viewProposal(names, await unabridged(reader, { ...named, proposal }), request);
}

/** A refused start or report carries the proposal, so that the agent need not ask what became of it. */
export async function refuseWithProposal(
  proposer: Proposer,
  request: ViewRequest,
  named: LoadedProposal,
  refusal: Refusal,
): Promise<Failure> {
  return fail({ ...refusal, facts: { proposal: await viewNow(proposer, request, named) } });
}
