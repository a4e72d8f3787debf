import {
  hadNoEffect,
  undoOperationIdFor,
  operationStream,
  type Proposal,
  type Refusal,
} from '@countersign/core';
import { findChangeSince } from '@countersign/resolver';
import { ERASED, type PersonRequest } from './edit.ts';
import type { Proposer } from './proposer.ts';
import type { Submitted } from './submission.ts';
import { submit } from './submit.ts';

const cannotUndo = (why: string, { details }: Proposal): Refusal => {
  const instructions = details?.review.recovery?.instructions;
  return { code: 'not_undoable', message: `${why}${instructions ? ` To recover: ${instructions}` : ''}` };
};

/** Proposes the reverse of an executed write, from what was stored when it ran. */
export async function undo(
  proposer: Proposer,
  { configuration, principal }: PersonRequest,
  original: Proposal,
  reason: string,
): Promise<Submitted | Refusal> {
  const { id, status, details, explanation } = original;
  if (status !== 'executed')
    return { code: 'not_undoable', message: `This proposal is ${status}, not executed.` };
  if (!details) return ERASED;
  const { agent, context, recovery } = details.review;
  const action = recovery?.undoAction;
  if (!action) return cannotUndo('This effect cannot be undone.', original);
  if (!explanation?.undoArgs || explanation.left === undefined) {
    return cannotUndo('What an undo needs could not be recorded when this write ran.', original);
  }

  const operationId = undoOperationIdFor(proposer.logId, id);
  const operation = await proposer.reader.load(operationStream(operationId));
  const latest = operation.at(-1);
  if (latest && !hadNoEffect(latest.status))
    return { operationId, operation, proposal: latest, replayed: true };

  const submission = {
    configuration,
    // The operator's authority stands in for the agent's, which need not include the undoing action.
    caller: { agent, context, actions: [action], scope: details.scope },
    tokenIds: [principal.voter.tokenId],
    operationId,
    action,
    args: explanation.undoArgs,
    revises: latest?.id,
    undoes: id,
    source: { reference: `Undo of ${id}, asked for by ${principal.name}`, evidence: reason },
    editors: [principal.name],
  };
  return submit(proposer, submission, () =>
    findChangeSince(proposer.connections.for(configuration), configuration, original),
  );
}
