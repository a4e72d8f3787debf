import type { Draft, Stream } from '@countersign/core';
import type { LogEntry } from '@countersign/store';
import { LRUCache } from 'lru-cache';
import { emptyFold, revisionOf, type Folded } from './fold.ts';
import type { LogReader } from './reader.ts';

const MAX_STREAMS = 4096;
/** Following shows what is appended, but not what is deleted or edited in the store. A read this often shows that. */
const REREAD_MS = 1000;

interface Followed {
  /** Where the stream ends, among the events that have been noted. Unknown while `reading`. */
  revision?: number;
  reading?: Promise<Folded<unknown>>;
  readonly readAtMs: number;
}

/**
 * Tells from the events that pass whether the reader's cached state of a stream is still the latest, so that most loads
 * need not ask the store. The events are not verified: they can only cause a read, never change a state.
 */
export class FollowedStreams {
  private readonly streams = new LRUCache<string, Followed>({ max: MAX_STREAMS });
  private readonly appends = new Map<string, Promise<unknown>>();

  constructor(private readonly reader: LogReader) {}

  /** Every event must be noted, in the log's order. One that does not continue its stream causes a read. */
  note({ event: { stream, revision }, isMisplaced }: LogEntry): void {
    // Nothing says which stream it has broken.
    if (isMisplaced) {
      this.streams.clear();
      return;
    }
    const followed = this.streams.peek(stream);
    if (!followed && revision === 0) this.streams.set(stream, { revision, readAtMs: performance.now() });
    else if (followed?.revision === revision - 1) followed.revision = revision;
    else this.streams.delete(stream);
  }

  /** Our own events may be noted before their append has returned. A load then waits for it, instead of reading them. */
  noteAppend(stream: string, appending: Promise<unknown>): void {
    const forget = () => this.appends.get(stream) === settled && this.appends.delete(stream);
    const settled: Promise<unknown> = appending.then(forget, forget);
    this.appends.set(stream, settled);
  }

  /**
   * Our own first events may also be loaded before they are noted. So a stream that we begin is followed from its start,
   * unless it turns out that another writer had begun it.
   */
  noteBeginning(stream: string, appending: Promise<readonly unknown[]>): void {
    if (this.streams.has(stream)) return;
    this.streams.set(stream, { revision: -1, readAtMs: performance.now() });
    const forget = () => this.streams.delete(stream);
    appending.then((appended) => appended.length > 0 || forget(), forget);
  }

  /** Resolves once this process's latest append to the stream has returned, however it ended. */
  whenAppended(stream: string): Promise<unknown> | undefined {
    return this.appends.get(stream);
  }

  /** The stream with at least every event that has been noted. */
  async fold<State, Event extends Draft>(stream: Stream<State, Event>): Promise<Folded<State>> {
    const followed = this.streams.get(stream.name);
    if (followed && performance.now() - followed.readAtMs < REREAD_MS) {
      const { reading, revision = Infinity } = followed;
      if (reading) await reading;
      else if (revisionOf(this.reader.remembered(stream)) < revision) await this.whenAppended(stream.name);
      const known = this.reader.remembered(stream);
      const end = followed.revision ?? Infinity;
      if (known && revisionOf(known) >= end) return known;
      if (end === -1 && !this.reader.witness?.endOf(stream.name)) return emptyFold(stream);
    }
    const reading = this.reader.fold(stream);
    // An event that is noted meanwhile removes this record, since the read may have missed that event.
    const read: Followed = { reading, readAtMs: performance.now() };
    this.streams.set(stream.name, read);
    try {
      const folded = await reading;
      read.revision = revisionOf(folded);
      return folded;
    } finally {
      read.reading = undefined;
    }
  }
}
