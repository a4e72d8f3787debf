import { IntegrityError } from '@countersign/core';
import type { Draft, Recorded, SignedEvent, StoredEvent, Stream } from '@countersign/core';
import type { ReadOptions } from '@countersign/store';
import { findVoid, readAfter, type Sources } from './checked-reads.ts';
import { emptyFold, recordedOf, type Folded } from './fold.ts';
import { requireChained, type EventVerifier } from './verified-events.ts';

/** Reads and verifies runs of a stream's events, for those who need the events themselves and not the state. */
export class EventRuns {
  constructor(
    private readonly sources: Sources,
    private readonly verifier: EventVerifier,
  ) {}

  async all<State, Event extends Draft>(
    stream: Stream<State, Event>,
    options?: Pick<ReadOptions, 'withoutPayloads'>,
  ): Promise<StoredEvent[]> {
    const events = await readAfter(this.sources, { name: stream.name, kind: {} }, undefined, options);
    const voided = await findVoid(this.sources, stream.name, events);
    this.verifier.foldRun(stream, emptyFold(stream), { events, voided });
    return events.filter((stored) => !voided.has(stored));
  }

  /** `head` must have been verified. */
  async endingAt<State, Event extends Draft>(
    stream: Stream<State, Event>,
    head: Folded<State>['head'],
    count: number,
  ): Promise<SignedEvent[]> {
    if (!head) return [];
    const from = Math.max(0, head.revision - count + 1);
    const events = await this.sources.store.read(stream.name, from, undefined, {
      limit: head.revision - from + 1,
      withoutPayloads: true,
    });
    const voided = await this.sources.voids.among(stream.name, events);
    const end = requireChained(stream.name, events, voided);
    if (end.last?.hash !== head.hash)
      throw new IntegrityError(stream.name, head.revision, 'it is not the event that was verified');
    return events.flatMap((stored) => (voided.has(stored) ? [] : stored.event));
  }

  async between<State, Event extends Draft>(
    stream: Stream<State, Event>,
    fromRevision: number,
    toRevision: number,
  ): Promise<Recorded<Event>[]> {
    const { name } = stream;
    const limit = toRevision - fromRevision + 1;
    const events = await this.sources.store.read(name, fromRevision, undefined, {
      limit,
      withoutPayloads: true,
    });
    const voided = await this.sources.voids.among(name, events);
    const { last } = requireChained(name, events, voided);
    if (events.length !== limit || last?.revision !== toRevision)
      throw new IntegrityError(name, toRevision, 'it, or an event before it, is missing');
    const counting = events.filter((stored) => !voided.has(stored));
    for (const stored of counting.slice(-1)) this.verifier.authenticate(stream, stored);
    // The chain has shown that each event holds the hash of the one before.
    const hashOf = ({ event }: StoredEvent) =>
      events[event.revision - fromRevision + 1]?.event.previousHash ?? last.hash;
    return counting.map((stored) => recordedOf<Event>(stored, hashOf(stored)));
  }
}
