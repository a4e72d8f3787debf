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
  /** The names of the actions that are configured now. */
  readonly actions: Pick<ReadonlySet<string>, 'has'>;
}

export type Undoability =
  /** `obstacle` says why a write that was shown as reversible cannot be undone after all. */
  | { readonly state: 'none'; readonly refusal: Refusal; readonly obstacle?: string }
  | { readonly state: 'proposed' | 'done'; readonly undo: Proposal }
  | {
      readonly state: 'available';
      readonly details: ProposalDetails;
      readonly action: string;
      readonly args: JsonObject;
    };

const notUndoable = (message: string): Undoability & { state: 'none' } => ({
  state: 'none',
  refusal: { code: 'not_undoable', message },
});

/** Whether an undo of a write can be proposed. The proposal is still denied if the target has changed since. */
export function undoabilityOf({ write, latestUndo, argsFromRecord, actions }: UndoFacts): Undoability {
  const { status, facts, details, explanation, execution } = write;
  if (status !== 'executed')
    return notUndoable(`Only a write that took effect can be undone, and this one is ${status}.`);
  if (latestUndo && !hadNoEffect(latestUndo.status))
    return { state: latestUndo.status === 'executed' ? 'done' : 'proposed', undo: latestUndo };
  if (!details) return { state: 'none', refusal: ERASED };

  const { undoAction: action, instructions } = details.review.recovery ?? {};
  const advice = instructions ? ` To recover: ${instructions}` : '';
  if (!action) return notUndoable(`This effect cannot be undone.${advice}`);
  const prevented = (obstacle: string) => ({ ...notUndoable(obstacle + advice), obstacle });
  // The write's own action is needed too, to see that the target is as the write left it.
  const removed = [action, facts.action ?? action].find((name) => !actions.has(name));
  if (removed) return prevented(`An undo needs the action ${removed}, which is no longer configured.`);
  const args = explanation?.undoArgs ?? argsFromRecord;
  // The first release stored these arguments with their secrets blanked out. Its starts are the ones without a
  // `claim`.
  if (!args || (execution?.claim === undefined && canonicalJson(args).includes(REDACTED)))
    return prevented('What an undo needs could not be recorded when this write ran.');
  return { state: 'available', details, action, args };
}
