import type { Draft, Recorded, StoredEvent } from '@countersign/core';

/** An authentic event, as its stream's `evolve` takes it. */
export function recordedOf<Event extends Draft>({ event, payload }: StoredEvent): Recorded<Event> {
  const { type, data, revision, timeMs } = event;
  return { type, data, revision, timeMs, payload: payload?.value } as unknown as Recorded<Event>;
}
