import type { Action } from '@countersign/config';
import { canonicalJson, reasonNotToUndo, REDACTED } from '@countersign/core';
import type { Denial, JsonObject, PartialReview, Proposal } from '@countersign/core';
import { createRenderer, type Scope } from '@countersign/expressions';
import type { ServiceContext } from '@countersign/service';
import { findLaterWrites } from './later-writes.ts';

/**
 * The arguments that would reverse a write, or nothing if it has no undo. Throws where they could not be
 * recorded exactly. `isAsRecorded` says that `variables` hold the state as the log has it, and not as it was read.
 */
export function undoArgsOf(
  { scrub }: { scrub: (value: JsonObject) => JsonObject },
  { undo }: Action,
  { recovery, boundContent = [] }: PartialReview,
  { variables, isAsRecorded }: { readonly variables: Scope; readonly isAsRecorded: boolean },
): JsonObject | undefined {
  if (!undo || !recovery?.undoAction) return undefined;
  const args = createRenderer(variables).value(undo.args) as JsonObject;
  const text = isAsRecorded ? canonicalJson(args) : '';
  if (scrub(args) !== args || text.includes(REDACTED))
    throw new Error('it would have to write a credential, and none is ever recorded.');
  if (boundContent.some((hash) => text.includes(hash)))
    throw new Error('the earlier content was too large to record.');
  return args;
}

interface Undo {
  readonly original: Proposal;
  readonly args: JsonObject;
  /** What the original's action observes now. Missing if that cannot be read. */
  readonly observed: JsonObject | undefined;
}

/** Denies an undo unless the targets of an executed write are provably still as it left them. */
export async function denialOfUndoConflict(
  context: Pick<ServiceContext, 'reader' | 'names'>,
  { original, args, observed }: Undo,
): Promise<Denial | undefined> {
  const { writes, isComplete } = await findLaterWrites(context, original);
  const others = writes.filter(({ facts }) => facts.undoes !== original.id);
  return reasonNotToUndo(original, args, { observed, later: isComplete ? others : undefined });
}
