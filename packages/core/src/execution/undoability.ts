import { canonicalJson, type JsonObject } from '../values/json.ts';
import { ERASED, hadNoEffect, type Proposal, type ProposalDetails } from '../operation/proposal.ts';
import type { Refusal } from '../result.ts';
import { REDACTED } from '../operation/review.ts';

interface UndoFacts {
  readonly write: Proposal;
  /** The latest proposal to undo it, whatever became of that. */
  readonly latestUndo: Proposal | undefined;
  /** The undo's arguments, worked out from the proposal's record. They are used if no executor stored any. */
  readonly argsFromRecord: JsonObject | undefined;
}

export type Undoability =
  | { readonly state: 'none'; readonly refusal: Refusal }
  | { readonly state: 'proposed' | 'done'; readonly undo: Proposal }
  | {
      readonly state: 'available';
      readonly details: ProposalDetails;
      readonly action: string;
      readonly args: JsonObject;
    };

const notUndoable = (message: string): Undoability => ({
  state: 'none',
  refusal: { code: 'not_undoable', message },
});

/** Whether an undo of a write can be proposed. The proposal is still denied if the target has changed since. */
export function undoabilityOf({ write, latestUndo, argsFromRecord }: UndoFacts): Undoability {
  const { status, details, explanation, execution } = write;
  if (status !== 'executed') return notUndoable(`This proposal is ${status}, not executed.`);
  if (latestUndo && !hadNoEffect(latestUndo.status))
    return { state: latestUndo.status === 'executed' ? 'done' : 'proposed', undo: latestUndo };
  if (!details) return { state: 'none', refusal: ERASED };

  const { undoAction: action, instructions } = details.review.recovery ?? {};
  const advice = instructions ? ` To recover: ${instructions}` : '';
  if (!action) return notUndoable(`This effect cannot be undone.${advice}`);
  const args = explanation?.undoArgs ?? argsFromRecord;
  // The first release stored these arguments with their secrets blanked out. Its starts are the ones without a
  // `claim`.
  if (!args || (execution?.claim === undefined && canonicalJson(args).includes(REDACTED)))
    return notUndoable(`What an undo needs could not be recorded when this write ran.${advice}`);
  return { state: 'available', details, action, args };
}
