import type { Configuration } from '@countersign/config';
import { denialOfUndoConflict, loadUndoability } from '@countersign/containment';
import { fail, isPlan, ok, recordedAuthority, undoOperationIdFor } from '@countersign/core';
import type { Proposal, Result } from '@countersign/core';
import { observeAgain } from '@countersign/targets';
import type { PersonRequest } from './edit.ts';
import type { Proposer } from './proposer.ts';
import type { Submission, Submitted } from './submission.ts';
import { submit } from './submit.ts';

/** Proposes the reverse of an executed write, from what was stored when it ran. */
export async function proposeUndo(
  proposer: Proposer,
  configuration: Configuration,
  named: Proposal,
  askerOf: (id: string) => Pick<Submission, 'tokenIds' | 'source' | 'editors' | 'undoneFor'>,
): Promise<Result<Submitted>> {
  const connections = proposer.connections.for(configuration);
  const {
    write: original,
    undos,
    undoability,
  } = await loadUndoability(proposer, configuration, named, connections.scrub);
  if (undoability.state === 'none') return fail(undoability.refusal);
  const { id } = original;
  const operationId = undoOperationIdFor(proposer.logId, id);
  if (undoability.state !== 'available')
    return ok({ operationId, operation: undos, proposal: undoability.undo, replayed: true });
  const { details, action, args } = undoability;
  const submission = {
    configuration,
    // The agent's own authority need not include the undoing action.
    caller: recordedAuthority(details, action),
    operationId,
    action,
    args,
    revises: undos.at(-1)?.id,
    undoes: id,
    ...askerOf(id),
  };
  const precondition = async () => {
    const written = configuration.actions.get(original.facts.action ?? '');
    const observed = written && (await observeAgain(connections, written, details.review));
    return denialOfUndoConflict(proposer, { original, args, observed });
  };
  return submit(proposer, submission, { precondition });
}

const WHOLE_PLAN = { code: 'not_undoable', message: 'A plan is undone step by step, the last one first.' };

/** An operator's undo. */
export const undo = async (
  proposer: Proposer,
  { configuration, principal }: PersonRequest,
  named: Proposal,
  reason: string,
): Promise<Result<Submitted>> =>
  isPlan(named)
    ? fail(WHOLE_PLAN)
    : proposeUndo(proposer, configuration, named, (id) => ({
        tokenIds: [principal.voter.tokenId],
        source: { reference: `Undo of ${id}, asked for by ${principal.name}`, evidence: reason },
        editors: [principal.name],
      }));
