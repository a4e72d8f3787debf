// An undo never overwrites a later write.
import { kernel } from '../kernel.ts';
import { WRITES } from '../rules.ts';

/** The changes between two effects that still stand. A write and its undo cancel out. */
function standingBetween({ target }, written, undone) {
  const standing = [];
  const { proposal, thing } = written.write;
  for (const change of target.changesOf(thing).slice(written.change.version, undone.change.version - 1)) {
    const { write, isUnbound } = change;
    // A repeat of the write has itself overwritten what came in between. So has an earlier arrival of this very undo,
    // which is checked by itself.
    const isOwn = write?.proposal === proposal || write?.proposal === undone.write.proposal;
    if (isOwn) standing.length = 0;
    if (isUnbound || isOwn) continue;
    const place = standing.findIndex(
      (other) => other.write && other.write.proposal === write?.proposal.original,
    );
    if (place < 0) {
      standing.push(change);
      continue;
    }
    // That undo put back what its write had seen. A change from outside that came after that was lost to the write.
    const [{ write: cancelled }] = standing.splice(place);
    const wasLost = (other) => other && !other.write && other.version > cancelled.recheck?.change.version;
    while (wasLost(standing.at(-1))) standing.pop();
  }
  return standing;
}

/** The log has no account of a change by someone else, of a proxy's repeat, or of a write that was overlooked. */
const isOutsideTheLog = (change) =>
  !change.write || change.write.effect.change !== change || change.write.effect.isOverlooked;

function checkUndo(run, undone) {
  const { proposal, kind, recheck } = undone.write;
  const written = run.target.effectsOf(proposal.original).at(-1);
  kernel.note('undone');
  if (!written || written.isOverlooked || undone.isOverlooked) return;
  const later = standingBetween(run, written, undone);
  if (later.length === 0) return;
  // Only a conditional undo can be held to a change that came after its re-check, or that reads did not show yet.
  const shown = later.findLast(
    ({ version }) => WRITES[kind].isConditional || version <= recheck?.change.version,
  );
  const wasKnown = !isOutsideTheLog(later.at(-1)) || (shown && shown.value !== written.change.value);
  if (wasKnown) kernel.violate('undo', `${proposal.id} undid ${proposal.original.id} over a later write.`);
  else kernel.note('limit: an undo overwrote a change from outside that no read had shown');
}

export function checkUndos(run) {
  for (const effect of run.target.effects) if (effect.write.proposal.original) checkUndo(run, effect);
}
