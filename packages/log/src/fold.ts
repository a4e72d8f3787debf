import { IntegrityError, messageOf, withoutVoidCount } from '@countersign/core';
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
  /** Roughly the bytes of the events behind `state`, which is its weight in the reader's cache. */
  readonly size: number;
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

export function foldEvent<State, Event extends Draft>(
  { kind, name }: Stream<State, Event>,
  folded: Folded<State>,
  { event, payload }: StoredEvent,
  hash: string,
): Folded<State> {
  const { type, data, revision, timeMs, keyId, id } = event;
  const size =
    EVENT_SIZE + (payload ? JSON.stringify(payload).length : 0) + (kind.lastEventSuffices ? 0 : folded.size);
  try {
    const recorded = {
      type,
      data: withoutVoidCount(data),
      revision,
      timeMs,
      keyId,
      payload: payload?.value,
    } as unknown as Recorded<Event>;
    const head = { revision, hash };
    return { state: kind.evolve(folded.state, recorded), head, end: head, lastEventId: id, size };
  } catch (error) {
    throw new IntegrityError(name, revision, messageOf(error));
  }
}
