import {
  answererFor,
  duplicateOf,
  fail,
  hadNoEffect,
  hashCaller,
  isWaiting,
  mayAccess,
  ok,
  operationStream,
} from '@countersign/core';
import type { Operation, Proposal, Refusal, Result } from '@countersign/core';
import { commandProposal } from '@countersign/log';
import { checkCall } from '@countersign/rules';
import { operationNamedBy } from '../operation-keys.ts';
import type { Proposer } from '../proposer.ts';
import { normalised, type Submission, type Submitted } from '../submission.ts';
import type { Precondition } from '../work-out.ts';
import { findOrSubmit, findOwnProposal, rememberEdit, replay, type Request } from './find-or-submit.ts';
import { assign, assignedTo, madeByCall } from './intents.ts';

async function submitFirstOfCall({ proposer, sent, precondition }: Omit<Request, 'checked'>) {
  const first = await findOrSubmit(proposer, sent, precondition);
  if (first.ok && !first.value.replayed)
    await assign(proposer, madeByCall(proposer, sent), first.value.operationId);
  return first;
}

const tooLateToEdit = ({ id, status }: Proposal): Refusal => ({
  code: 'revision_conflict',
  message: `This call was first made with other arguments, and those have been used: proposal ${id} is ${status}.`,
});

async function submitEdit(
  request: Request,
  operationId: string,
  operation: Operation,
): Promise<Result<Submitted>> {
  const { proposer, sent, checked, precondition } = request;
  // Under a derived key, the operation may also hold other callers' proposals.
  const latest = operation.findLast((proposal) =>
    mayAccess(hashCaller(proposer.names, sent.caller), proposal),
  );
  if (!latest) return fail(duplicateOf(operation.at(-1) as Proposal));
  if (!isWaiting(latest.status) && !hadNoEffect(latest.status)) return fail(tooLateToEdit(latest));

  const call = checked.ok ? checked.value : undefined;
  const editedId =
    call?.derivedKey === undefined
      ? operationId
      : await operationNamedBy(proposer, null, sent.action, call.derivedKey, call.keyAsSent);
  if (editedId === operationId) {
    const edit = await findOrSubmit(proposer, { ...sent, revises: latest.id }, precondition);
    if (edit.ok && call) await rememberEdit(proposer, normalised(sent, call), operationId);
    return edit;
  }
  // A revision cannot change a derived key, so the earlier proposal is withdrawn instead.
  if (isWaiting(latest.status)) {
    const withdrawn = await commandProposal(proposer, latest.id, {
      type: 'CancelProposal',
      by: latest.facts.agent,
    });
    if (!withdrawn.ok) return withdrawn;
  }
  return submitFirstOfCall(request);
}

/**
 * Submits a call that a framework may pause and deliver again. A framework's own editor can change its arguments in
 * between, and that revises the call's proposal, so one call never has two effects.
 */
export async function submitUniqueCall(
  proposer: Proposer,
  sent: Submission,
  precondition?: Precondition,
): Promise<Result<Submitted>> {
  const operationId = await assignedTo(proposer, madeByCall(proposer, sent));
  if (operationId === null) return submitFirstOfCall({ proposer, sent, precondition });
  const checked = checkCall(sent.configuration, sent.caller, sent);
  const request = { proposer, sent, checked, precondition };
  const operation = await proposer.reader.load(operationStream(operationId));
  const same = findOwnProposal(request, operationId, operation, true);
  if (same) {
    const replayed = replay(request, operationId, operation, answererFor(operation, same));
    return replayed.ok ? ok({ isResumed: true, ...replayed.value }) : replayed;
  }
  return submitEdit(request, operationId, operation);
}
