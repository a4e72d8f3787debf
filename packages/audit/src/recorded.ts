import type { Draft, Recorded, StoredEvent } from '@countersign/core';

/** An authentic event, as its stream's `evolve` takes it. */
export function recordedOf<Event extends Draft>(
  { event, payload }: StoredEvent,
  hash?: string,
): Recorded<Event> {
  const { stream, type, data, revision, timeMs } = event;
  return {
    stream,
    type,
    data,
    revision,
    hash,
    timeMs,
    payload: payload?.value,
  } as unknown as Recorded<Event>;
}
