import { IntegrityError, messageOf, weightOf, withoutVoidCount } from '@countersign/core';
import type { Draft, Recorded, StoredEvent, Stream, StreamHead } from '@countersign/core';

/** Roughly the bytes of one event without its payload. */
export const EVENT_SIZE = 400;

/** A stream's state, and how far into the stream it reaches. */
export interface Folded<State> {
  readonly state: State;
  /** The last event that is not void. */
  readonly head: StreamHead | undefined;
  /** The last event, void or not. The next one is chained to it. */
  readonly end?: StreamHead;
  readonly lastEventId?: string;
  /** That of the last snapshot that was folded. */
  readonly snapshotRevision?: number;
  /** Roughly the bytes of `state`, which is its weight in the reader's cache. */
  readonly size: number;
  /** Roughly the bytes of the events that were folded to get `state`. */
  readonly foldedSize?: number;
}

export const emptyFold = <State, Event extends Draft>({ kind }: Stream<State, Event>): Folded<State> => ({
  state: kind.initial,
  head: undefined,
  size: 0,
});

/** The revision of the stream's last event, void or not. -1 for an empty stream. */
export const revisionOf = (folded: Folded<unknown> | undefined) => folded?.end?.revision ?? -1;

/** How many void events the stream ends with. */
export const voidCountOf = (folded: Folded<unknown>): number =>
  revisionOf(folded) - (folded.head?.revision ?? -1);

export function recordedOf<Event extends Draft>(
  { event, payload }: StoredEvent,
  hash: string,
  payloadWeight?: number,
): Recorded<Event> {
  const { stream, type, data, revision, timeMs, keyId } = event;
  const recorded = {
    stream,
    type,
    data: withoutVoidCount(data),
    revision,
    hash,
    timeMs,
    keyId,
    payload: payload?.value,
    payloadWeight,
  };
  return recorded as unknown as Recorded<Event>;
}

export function foldEvent<State, Event extends Draft>(
  { kind, name }: Stream<State, Event>,
  folded: Folded<State>,
  stored: StoredEvent,
  hash: string,
): Folded<State> {
  const { event, payload } = stored;
  const { revision, id } = event;
  try {
    const payloadWeight = payload ? weightOf(payload) : 0;
    const state = kind.evolve(folded.state, recordedOf(stored, hash, payloadWeight));
    const foldedSize = EVENT_SIZE + payloadWeight + (kind.lastEventSuffices ? 0 : (folded.foldedSize ?? 0));
    const size = EVENT_SIZE + (kind.sizeOf?.(state) ?? foldedSize);
    const head = { revision, hash };
    const snapshotRevision = kind.snapshots?.isOne(event) ? revision : folded.snapshotRevision;
    return { state, head, end: head, lastEventId: id, snapshotRevision, size, foldedSize };
  } catch (error) {
    throw new IntegrityError(name, revision, messageOf(error));
  }
}
