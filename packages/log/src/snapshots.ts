import { permittedSigners, type Draft, type SignerName, type Stream } from '@countersign/core';
import { revisionOf, type Folded } from './fold.ts';

/** A reader that starts folds about this many of a stream's events at most. */
export const EVENTS_PER_SNAPSHOT = 500;
/** Well within what one event may hold, so that a snapshot never fails the change that it comes with. */
const MAX_SNAPSHOT_LENGTH = 180_000;

/** The snapshot to append before a stream's next events, if one is due and this signer may vouch for it. */
export function snapshotsDue<State, Event extends Draft>(
  { kind }: Stream<State, Event>,
  folded: Folded<State>,
  signer: SignerName,
): Event[] {
  if (revisionOf(folded) - (folded.snapshotRevision ?? -1) < EVENTS_PER_SNAPSHOT) return [];
  const snapshot = kind.snapshots?.take(folded.state);
  return snapshot &&
    permittedSigners(kind, snapshot.type)?.includes(signer) &&
    JSON.stringify(snapshot.data).length <= MAX_SNAPSHOT_LENGTH
    ? [snapshot]
    : [];
}
