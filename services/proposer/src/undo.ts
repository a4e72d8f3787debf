import { isDefinedAsShown, variablesFor, type Configuration } from '@countersign/config';
import { findUndoConflict, undoArgsOf } from '@countersign/containment';
import { canonicalJson, hadNoEffect, operationStream, REDACTED, undoOperationIdFor } from '@countersign/core';
import type { JsonObject, Proposal, Refusal } from '@countersign/core';
import { observeAgain } from '@countersign/targets';
import { ERASED, type PersonRequest } from './edit.ts';
import type { Proposer } from './proposer.ts';
import type { Submitted } from './submission.ts';
import { submit } from './submit.ts';

const cannotUndo = (why: string, { details }: Proposal): Refusal => {
  const instructions = details?.review.recovery?.instructions;
  return { code: 'not_undoable', message: `${why}${instructions ? ` To recover: ${instructions}` : ''}` };
};

/** No executor has worked these out for a write that an operator confirmed. */
function undoArgsFromRecord({ connections }: Proposer, configuration: Configuration, { details }: Proposal) {
  const shown = details?.review.action;
  const action = configuration.actions.get(shown?.name ?? '');
  if (!details || !shown || !action || !isDefinedAsShown(action, shown.definitionHash)) return undefined;
  try {
    const variables = variablesFor(action, details.review);
    return undoArgsOf(connections.for(configuration), action, details.review, {
      variables,
      isAsRecorded: true,
    });
  } catch {
    return undefined;
  }
}

async function undosOf({ logId, reader }: Proposer, { id }: Proposal) {
  const operationId = undoOperationIdFor(logId, id);
  const operation = await reader.load(operationStream(operationId));
  return { operationId, operation, latest: operation.at(-1) };
}

/** An undo that was itself undone has brought the write back. What stands of it now is that second undo. */
async function standingFormOf(proposer: Proposer, write: Proposal): Promise<Proposal> {
  const { latest: undone } = await undosOf(proposer, write);
  if (undone?.status !== 'executed') return write;
  const { latest: redone } = await undosOf(proposer, undone);
  return redone?.status === 'executed' ? standingFormOf(proposer, redone) : write;
}

/** Proposes the reverse of an executed write, from what was stored when it ran. */
export async function undo(
  proposer: Proposer,
  { configuration, principal }: PersonRequest,
  named: Proposal,
  reason: string,
): Promise<Submitted | Refusal> {
  if (named.status !== 'executed')
    return { code: 'not_undoable', message: `This proposal is ${named.status}, not executed.` };
  const original = await standingFormOf(proposer, named);
  const { id, details, explanation } = original;
  if (!details) return ERASED;
  const { agent, context, recovery } = details.review;
  const action = recovery?.undoAction;
  if (!action) return cannotUndo('This effect cannot be undone.', original);
  const args: JsonObject | undefined =
    explanation?.undoArgs ?? undoArgsFromRecord(proposer, configuration, original);
  // The first release, whose starts have no claim, recorded these with their secrets blanked out.
  const isDamaged = original.execution?.claim === undefined && canonicalJson(args).includes(REDACTED);
  if (!args || isDamaged)
    return cannotUndo('What an undo needs could not be recorded when this write ran.', original);

  const { operationId, operation, latest } = await undosOf(proposer, original);
  if (latest && !hadNoEffect(latest.status))
    return { operationId, operation, proposal: latest, replayed: true };
  const submission = {
    configuration,
    // The operator's authority stands in for the agent's, which need not include the undoing action.
    caller: { agent, context, actions: [action], scope: details.scope },
    tokenIds: [principal.voter.tokenId],
    operationId,
    action,
    args,
    revises: latest?.id,
    undoes: id,
    source: { reference: `Undo of ${id}, asked for by ${principal.name}`, evidence: reason },
    editors: [principal.name],
  };
  const precondition = async () => {
    const written = configuration.actions.get(original.facts.action ?? '');
    const observed =
      written && (await observeAgain(proposer.connections.for(configuration), written, details.review));
    return findUndoConflict(proposer, { original, args, observed });
  };
  return submit(proposer, submission, { precondition });
}
