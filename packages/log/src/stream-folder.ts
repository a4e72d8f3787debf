import type { Draft, Recorded, StoredEvent, Stream, StreamHead } from '@countersign/core';
import { pace } from '@countersign/process';
import { findVoid, readAfter, requireSeenUpTo, type Sources } from './checked-reads.ts';
import { cacheKeyOf } from './fold-cache.ts';
import { emptyFold, foldEvent, recordedOf, revisionOf, type Folded } from './fold.ts';
import { Turns } from './turns.ts';
import { MAX_SHORT_RUN, type EventVerifier } from './verified-events.ts';

const PAGE_SIZE = 1000;
/** How many of the events that a snapshot cites are read at once. */
const CITED_AT_ONCE = 32;

/** What folding needs of the reader. */
interface Reader extends Sources {
  remembered<State, Event extends Draft>(stream: Stream<State, Event>): Folded<State> | undefined;
  remember<State, Event extends Draft>(stream: Stream<State, Event>, folded: Folded<State>): void;
  cited<State, Event extends Draft>(stream: Stream<State, Event>, head: StreamHead): Promise<Recorded<Event>>;
}

/** Brings a stream's state up to its end, from what is remembered or from its last snapshot. */
export class StreamFolder {
  /** Loads that are far behind on one stream take turns, so that only the first does the work. */
  private readonly longFolds = new Turns();

  constructor(
    private readonly reader: Reader,
    private readonly verifier: EventVerifier,
  ) {}

  async fold<State, Event extends Draft>(stream: Stream<State, Event>): Promise<Folded<State>> {
    const known = this.reader.remembered(stream);
    const limit = stream.kind.pageSize ?? MAX_SHORT_RUN + 1;
    let events = await readAfter(this.reader, stream, known, { limit });
    if (events.length >= limit)
      return this.longFolds.take(cacheKeyOf(stream), () => this.foldInPages(stream));
    let folded = known ?? emptyFold(stream);
    if (events.length === 0) return folded;
    const hasNewEvents = events.some(({ event }) => event.revision > revisionOf(known));
    let voided = hasNewEvents ? await findVoid(this.reader, stream.name, events) : new Set<StoredEvent>();
    const [first] = events;
    if (stream.kind.lastEventSuffices && first && voided.has(first)) {
      // The last event is void, so the state is that of the last event that is not.
      const counting = await this.reader.voids.countingBefore(stream.name, first.event.revision);
      events = await this.reader.store.read(stream.name, counting?.event.revision ?? 0);
      voided = await findVoid(this.reader, stream.name, events);
      // A newer valid event may have been appended meanwhile, and the older one's payload erased. So start at the
      // newest.
      events = events.slice(
        Math.max(
          0,
          events.findLastIndex((stored) => !voided.has(stored)),
        ),
      );
    }
    const meanwhile = this.reader.remembered(stream);
    if (meanwhile && revisionOf(meanwhile) > revisionOf(folded)) folded = meanwhile;
    // Only an event that was verified before may be skipped, so a copy of an old one cannot hide here.
    const verifiedCount = stream.kind.lastEventSuffices
      ? Math.max(0, revisionOf(folded) + 1 - (events[0]?.event.revision ?? 0))
      : revisionOf(folded) - revisionOf(known);
    folded = this.verifier.foldRun(stream, folded, { events: events.slice(verifiedCount), voided });
    this.reader.remember(stream, folded);
    return folded;
  }

  /** Holds one page in memory at a time, and lets other work run between pages. */
  private async foldInPages<State, Event extends Draft>(
    stream: Stream<State, Event>,
  ): Promise<Folded<State>> {
    let folded = this.reader.remembered(stream) ?? (await this.foldLastSnapshot(stream)) ?? emptyFold(stream);
    const { pageSize: limit = PAGE_SIZE } = stream.kind;
    for (;;) {
      const events = await readAfter(this.reader, stream, folded, { limit });
      folded = this.verifier.foldRun(stream, folded, {
        events,
        voided: await findVoid(this.reader, stream.name, events),
      });
      if (events.length < limit) break;
      await pace();
    }
    this.reader.remember(stream, folded);
    return folded;
  }

  private async foldLastSnapshot<State, Event extends Draft>(
    stream: Stream<State, Event>,
  ): Promise<Folded<State> | undefined> {
    const { name, kind } = stream;
    const { snapshots } = kind;
    const last = snapshots && (await this.reader.store.readLast(name));
    const event =
      last &&
      (await this.reader.voids.findLastCounting(name, last.event.revision, (one) => snapshots.isOne(one)));
    if (!event) return undefined;
    const hash = this.verifier.authenticateAlone(stream, { event });
    await requireSeenUpTo(this.reader, name, event.revision);
    const snapshot = recordedOf<Event>({ event }, hash);
    const [heads, cited] = [snapshots.cites?.(snapshot) ?? [], [] as Recorded<Event>[]];
    for (let start = 0; start < heads.length; start += CITED_AT_ONCE)
      cited.push(
        ...(await Promise.all(
          heads.slice(start, start + CITED_AT_ONCE).map((head) => this.reader.cited(stream, head)),
        )),
      );
    const state = snapshots.restore?.(snapshot, cited) ?? kind.initial;
    return foldEvent(stream, { ...emptyFold(stream), state }, { event }, hash);
  }
}
