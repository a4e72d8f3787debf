import type { Decision, Refusal } from '../stream.ts';
import { makeProposal, type MakeProposal } from './admission.ts';
import type { OperationEvent } from './events.ts';
import * as execution from './execution-commands.ts';
import * as people from './people-commands.ts';
import * as policy from './policy-commands.ts';
import { findProposal, type Operation } from './proposal.ts';

/** A command about a proposal that exists. */
export type ProposalCommand =
  | policy.RecordVerdict
  | policy.EndWaiting
  | people.ApproveProposal
  | people.RejectProposal
  | people.CancelProposal
  | people.ResolveOutcome
  | execution.StartExecution
  | execution.EndWithoutEffect
  | execution.DeferExecution
  | execution.RecordDoubt
  | execution.DoubtAfterRestore
  | execution.RecordEffect;

export type OperationCommand = MakeProposal | (ProposalCommand & { readonly proposalId: string });

/** Also the answer for a proposal that the caller may not see, so that an id reveals nothing. */
export const NO_SUCH_PROPOSAL: Refusal = { code: 'not_found', message: 'There is no such proposal.' };

export function decide(operation: Operation, command: OperationCommand): Decision<OperationEvent> {
  if (command.type === 'MakeProposal') return makeProposal(operation, command);
  const proposal = findProposal(operation, command.proposalId);
  if (!proposal) return NO_SUCH_PROPOSAL;
  switch (command.type) {
    case 'RecordVerdict':
      return policy.recordVerdict(proposal, command);
    case 'EndWaiting':
      return policy.endWaiting(proposal, command);
    case 'ApproveProposal':
      return people.approveProposal(proposal, command);
    case 'RejectProposal':
      return people.rejectProposal(proposal, command);
    case 'CancelProposal':
      return people.cancelProposal(proposal, command);
    case 'ResolveOutcome':
      return people.resolveOutcome(proposal, command);
    case 'StartExecution':
      return execution.startExecution(proposal, command, operation);
    case 'EndWithoutEffect':
      return execution.endWithoutEffect(proposal, command);
    case 'DeferExecution':
      return execution.deferExecution(proposal, command);
    case 'RecordDoubt':
      return execution.recordDoubt(proposal, command);
    case 'DoubtAfterRestore':
      return execution.doubtAfterRestore(proposal);
    case 'RecordEffect':
      return execution.recordEffect(proposal, command);
  }
}
