import { lacksEvent, lostEvent, type StoredEvent } from '@countersign/core';
import type { EventStore, ReadOptions } from '@countersign/store';
import { revisionOf, type Folded } from './fold.ts';
import { VoidEvents } from './void-events.ts';
import type { Witness } from './witness.ts';

export interface Sources {
  readonly store: EventStore;
  readonly voids: VoidEvents;
  readonly witness?: Witness;
}

/** Reads the events after `known`. Throws `LostEventsError` if the store lacks one that was seen before. */
export async function readAfter(
  { store, witness }: Sources,
  { name, kind }: { readonly name: string; readonly kind: { readonly lastEventSuffices?: true } },
  known: Folded<unknown> | undefined,
  options?: ReadOptions,
): Promise<StoredEvent[]> {
  // Both marks are taken before the read, so the read must reach at least as far as they do.
  const revision = revisionOf(known);
  const seen = [
    witness?.endOf(name),
    known?.lastEventId && { stream: name, revision, id: known.lastEventId },
  ];
  const stored = kind.lastEventSuffices
    ? [await store.readLast(name)].filter((last) => last !== undefined)
    : await store.read(name, revision + 1, known?.lastEventId, options);
  const events = stored.map(({ event }) => event);
  const lastRevision = kind.lastEventSuffices
    ? (events[0]?.revision ?? -1)
    : Math.max(revision + events.length, events.at(-1)?.revision ?? -1);
  for (const mark of seen) {
    if (!mark || !lacksEvent(mark, lastRevision, events)) continue;
    // The next page will reach it.
    if (mark.revision > lastRevision && events.length === options?.limit) continue;
    // Another process may have told the shared witness of an append that this read came just too early for.
    const entry = mark.revision > lastRevision ? await store.entryAt(name, mark.revision) : undefined;
    if (entry?.event.id !== mark.id) throw lostEvent(name, mark.revision);
  }
  return stored;
}

/** For a reader that begins at a revision. Throws `LostEventsError` if the witness's mark lies up to there, and is gone. */
export async function requireSeenUpTo(
  { store, witness }: Sources,
  stream: string,
  revision: number,
): Promise<void> {
  const mark = witness?.endOf(stream);
  if (!mark || mark.revision > revision || (await store.entryAt(stream, mark.revision))?.event.id === mark.id)
    return;
  throw lostEvent(stream, mark.revision);
}

/** The void ones among these events. Throws `LostEventsError` if one of them counted when it was last seen. */
export async function findVoid(
  { voids, witness }: Sources,
  stream: string,
  events: readonly StoredEvent[],
): Promise<Set<StoredEvent>> {
  const voided = await voids.among(stream, events);
  // A witness notes only valid events. If one of those is void now, someone moved it in the store, which is as bad as
  // losing it.
  const seen = voided.size > 0 ? witness?.endOf(stream) : undefined;
  if (!seen || ![...voided].some(({ event }) => event.id === seen.id)) return voided;
  throw lostEvent(stream, seen.revision);
}
