import type { Decision } from '../log/stream.ts';
import { decidePlan, type PlanCommand } from '../plans/commands.ts';
import { fail, ok, type Refusal } from '../result.ts';
import { makeProposal, type MakeProposal } from './arrival.ts';
import { askAgain, type AskAgain } from './asking-again.ts';
import * as calls from './call-commands.ts';
import { escalate, type Escalate } from './escalation-commands.ts';
import type { ProposalEvent } from './events.ts';
import * as execution from './execution-commands.ts';
import * as handover from './handover-commands.ts';
import * as people from './people-commands.ts';
import * as policy from './policy-commands.ts';
import { findProposal, type Operation } from './proposal.ts';

/** A command about a proposal that exists. */
export type ProposalCommand =
  | policy.RecordVerdict
  | policy.EndWaiting
  | policy.ShortenDeadline
  | Escalate
  | calls.JoinCall
  | calls.LeaveCall
  | people.ApproveProposal
  | people.RejectProposal
  | people.CancelProposal
  | people.ResolveOutcome
  | handover.RequestStart
  | handover.EndStartRequest
  | handover.GrantStart
  | handover.ReportOutcome
  | AskAgain
  | PlanCommand
  | execution.StartExecution
  | execution.EndWithoutEffect
  | execution.DeferExecution
  | execution.MarkUnknown
  | execution.MarkUnknownAfterRestore
  | execution.RecordEffect;

type OperationCommand = MakeProposal | (ProposalCommand & { readonly proposalId: string });

/** Also the answer for a proposal that the caller may not see, so that an id reveals nothing. */
export const NO_SUCH_PROPOSAL: Refusal = { code: 'not_found', message: 'There is no such proposal.' };

export function decide(operation: Operation, command: OperationCommand): Decision<ProposalEvent> {
  if (command.type === 'MakeProposal') return makeProposal(operation, command);
  const proposal = findProposal(operation, command.proposalId);
  if (!proposal) return fail(NO_SUCH_PROPOSAL);
  switch (command.type) {
    case 'RecordVerdict':
      return ok(policy.recordVerdict(proposal, command));
    case 'EndWaiting':
      return ok(policy.endWaiting(proposal, command));
    case 'ShortenDeadline':
      return ok(policy.shortenDeadline(proposal, command));
    case 'Escalate':
      return ok(escalate(proposal, command));
    case 'JoinCall':
      return ok(calls.joinCall(operation, proposal, command));
    case 'LeaveCall':
      return calls.leaveCall(operation, proposal, command);
    case 'ApproveProposal':
      return people.approveProposal(proposal, command);
    case 'RejectProposal':
      return people.rejectProposal(proposal, command);
    case 'CancelProposal':
      return proposal.status === 'running'
        ? decidePlan(proposal, { type: 'WithdrawPlan', by: command.by })
        : people.cancelProposal(proposal, command);
    case 'ResolveOutcome':
      return people.resolveOutcome(proposal, command);
    case 'RequestStart':
      return handover.requestStart(proposal, command);
    case 'EndStartRequest':
      return ok(handover.endStartRequest(proposal, command));
    case 'GrantStart':
      return handover.grantStart(proposal, command);
    case 'ReportOutcome':
      return handover.reportOutcome(proposal, command);
    case 'AskAgain':
      return askAgain(proposal, command);
    case 'StartPlan':
    case 'BeginStep':
    case 'HaltPlan':
    case 'WithdrawPlan':
    case 'SkipUndo':
    case 'EndPlan':
      return decidePlan(proposal, command);
    case 'StartExecution':
      return execution.startExecution(proposal, command, operation);
    case 'EndWithoutEffect':
      return execution.endWithoutEffect(proposal, command);
    case 'DeferExecution':
      return execution.deferExecution(proposal, command);
    case 'MarkUnknown':
      return execution.markUnknown(proposal, command);
    case 'MarkUnknownAfterRestore':
      return ok(execution.markUnknownAfterRestore(proposal));
    case 'RecordEffect':
      return execution.recordEffect(proposal, command);
  }
}
