import { fail, type Result } from '@countersign/core';
import { refuseAccess } from '@countersign/http';
import type { Principal } from '@countersign/identity';
import { commandProposal, type LoadedProposal } from '@countersign/log';
import type { Proposer } from './proposer.ts';

type Finder = (proposer: Proposer, principal: Principal, id: string) => Promise<Result<unknown>>;

/** Withdraws a proposal or a plan, for an operator or for an agent to which `find` shows it. */
export async function cancel(
  proposer: Proposer,
  { principal, id }: { readonly principal: Principal; readonly id: string },
  find: Finder,
): Promise<Result<LoadedProposal>> {
  const refusal = principal.kind === 'person' ? refuseAccess('operator', principal) : undefined;
  const found = refusal ? fail(refusal) : await find(proposer, principal, id);
  return found.ok ? commandProposal(proposer, id, { type: 'CancelProposal', by: principal.name }) : found;
}
