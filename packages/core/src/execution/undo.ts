import { sameJson, type Json, type JsonObject } from '../values/json.ts';
import { fixedPartOf } from '../operation/moving-fields.ts';
import { isWaiting, type Denial, type Proposal } from '../operation/proposal.ts';
import { findChanges } from '../operation/review.ts';
import { changedFields, holdsAnotherValue, leavesOf, mayHaveWritten } from './footprint.ts';

/** What has happened to the targets of a write since it ran. */
interface Aftermath {
  /** What its action observes now. Missing if that cannot be read. */
  readonly observed: JsonObject | undefined;
  /** Later proposals that may have written to its targets. Missing if there are too many to examine. */
  readonly later: readonly Proposal[] | undefined;
}

const CANNOT_TELL: Denial = {
  code: 'observation_failed',
  message: 'It cannot be shown that the target is as the write left it.',
};

function countsOf(value: Json): Map<string, number> {
  const counts = new Map<string, number>();
  for (const leaf of leavesOf(value)) counts.set(leaf, (counts.get(leaf) ?? 0) + 1);
  return counts;
}

/** Whether the values that an undo would take away have newly appeared in the state, and are all still there. */
function showsWrite(args: JsonObject, undoArgs: JsonObject, before: JsonObject, now: JsonObject): boolean {
  const names = Object.keys(args);
  const replaced = names.filter(
    (name) => Object.hasOwn(undoArgs, name) && !sameJson(args[name], undoArgs[name]),
  );
  const written = (replaced.length > 0 ? replaced : names.filter((name) => !Object.hasOwn(undoArgs, name)))
    .map((name) => args[name])
    .flatMap(leavesOf);
  if (written.length === 0)
    return Object.keys(now).some((name) => now[name] === null && before[name] !== null);
  const [was, is] = [countsOf(before), countsOf(now)];
  return (
    written.every((leaf) => is.has(leaf)) &&
    written.some((leaf) => (is.get(leaf) ?? 0) > (was.get(leaf) ?? 0))
  );
}

/** The later writes that may still be in effect. A write and its executed undo cancel out. */
function stillInEffect(later: readonly Proposal[]): Proposal[] {
  const undoOf = ({ id }: Proposal) =>
    later.find(({ facts, status }) => facts.undoes === id && status === 'executed');
  const isInEffect = (write: Proposal): boolean => {
    const undo = undoOf(write);
    return !undo || !isInEffect(undo);
  };
  const ids = new Set(later.map(({ id }) => id));
  const isSettledUndo = ({ facts, status }: Proposal) => status === 'executed' && ids.has(facts.undoes ?? '');
  return later.filter((write) => !isWaiting(write.status) && !isSettledUndo(write) && isInEffect(write));
}

/** Whatever the target shows, such a write may have set what the undo would overwrite. */
const mayShareFields = ({ facts, details }: Proposal, later: Proposal) =>
  later.status !== 'executed' ||
  later.facts.action === facts.action ||
  later.facts.action === details?.review.recovery?.undoAction;

/** A later write for which `reasonNotToUndo` is certain to deny an undo. The target need not be read to know that. */
export const laterWriteBarringUndo = (write: Proposal, later: readonly Proposal[]): Proposal | undefined =>
  stillInEffect(later).find((other) => mayShareFields(write, other));

/** Denies an undo unless the targets are provably still as the write left them. */
export function reasonNotToUndo(
  original: Proposal,
  undoArgs: JsonObject,
  { observed, later }: Aftermath,
): Denial | undefined {
  const { details, explanation } = original;
  if (!details || !observed || !later) return CANNOT_TELL;
  const { review } = details;
  // No undo restores a field in `recheck`, so a move in one is no conflict.
  const [before, now] = [fixedPartOf(review.observed ?? {}, review), fixedPartOf(observed, review)];
  const left = explanation?.left && fixedPartOf(explanation.left as JsonObject, review);
  const isSeen = left !== undefined && !sameJson(left, before);
  // If the read-back did not show the write, because the target lagged or the read came too late, the present state
  // must show it.
  const hasCaughtUp = !isSeen && showsWrite(review.args, undoArgs, before, now);
  const drift = hasCaughtUp ? [] : findChanges(left ?? before, now, 'observed');
  if (drift.length > 0) {
    const message = 'The target has changed since the write, so undoing it would overwrite that change.';
    return { code: 'target_changed', message, drift };
  }
  const changed = changedFields(before, now);
  if (holdsAnotherValue(details.review, { reply: explanation?.result, undoArgs }, changed)) {
    const message =
      'The target does not hold what this write sent, so undoing it could overwrite a later change.';
    return { code: 'target_changed', message, drift: [] };
  }
  // If the state shows our write and has not changed since, a later write of another action probably changed other
  // fields. Any other later write blocks the undo.
  const mayOverwrite = (write: Proposal) =>
    !(isSeen || hasCaughtUp) || mayShareFields(original, write) || mayHaveWritten(write, changed);
  const overwritten = stillInEffect(later).find(mayOverwrite);
  if (!overwritten) return undefined;
  return {
    code: 'target_changed',
    message:
      'A later write went to the same target, so undoing this one could overwrite it. That write must be undone first.',
    detail: `The later write is ${overwritten.id}.`,
    drift: [],
  };
}
