import {
  findAuthenticityFault,
  findChainFault,
  hashEvent,
  IntegrityError,
  messageOf,
  type Draft,
  type Keyring,
  type Recorded,
  type SignerName,
  type StoredEvent,
  type Stream,
  type StreamHead,
} from '@countersign/core';
import type { EventStore } from '@countersign/store';
import { LRUCache } from 'lru-cache';

/** Roughly the bytes of events whose folded state is kept in memory. */
const CACHE_SIZE = 8 * 1024 * 1024;
const EVENT_SIZE = 400;

export interface Folded<State> {
  readonly state: State;
  readonly head: StreamHead | undefined;
  readonly size: number;
}

export function foldEvent<State, Event extends Draft>(
  { kind, name }: Stream<State, Event>,
  folded: Folded<State>,
  { event, payload }: StoredEvent,
  hash: string,
): Folded<State> {
  const { type, data, revision, timeMs } = event;
  const size =
    EVENT_SIZE + (payload ? JSON.stringify(payload).length : 0) + (kind.lastEventSuffices ? 0 : folded.size);
  try {
    const recorded = { type, data, revision, timeMs, payload: payload?.value } as unknown as Recorded<Event>;
    return { state: kind.evolve(folded.state, recorded), head: { revision, hash }, size };
  } catch (error) {
    throw new IntegrityError(name, revision, messageOf(error));
  }
}

export const permittedSigners = <State, Event extends Draft>({ kind }: Stream<State, Event>, type: string) =>
  Object.hasOwn(kind.signers, type)
    ? (kind.signers as Record<string, readonly SignerName[]>)[type]
    : undefined;

/**
 * Reads streams and trusts nothing that it has not verified. Events never change, so it keeps what it has
 * folded and asks the store only for what came later. Every load is still as fresh as the store.
 */
export class LogReader {
  private readonly cache = new LRUCache<string, Folded<unknown>>({
    maxSize: CACHE_SIZE,
    sizeCalculation: ({ size }) => size,
  });

  constructor(
    readonly store: EventStore,
    readonly keyring: Keyring,
  ) {}

  /** Throws `IntegrityError` if the stream cannot be trusted. */
  async load<State, Event extends Draft>(stream: Stream<State, Event>): Promise<State> {
    return (await this.fold(stream)).state;
  }

  async fold<State, Event extends Draft>(stream: Stream<State, Event>): Promise<Folded<State>> {
    const known = this.remembered(stream);
    const events = stream.kind.lastEventSuffices
      ? [await this.store.readLast(stream.name)].filter((last) => last !== undefined)
      : await this.store.read(stream.name, (known?.head?.revision ?? -1) + 1);
    let folded = known ?? { state: stream.kind.initial, head: undefined, size: 0 };
    if (events.length === 0) return folded;
    const meanwhile = this.remembered(stream);
    if (meanwhile && revisionOf(meanwhile) > revisionOf(folded)) folded = meanwhile;
    // Only an event that was verified before may be skipped, so a copy of an old one cannot hide here.
    const verifiedCount = stream.kind.lastEventSuffices
      ? Number(revisionOf(folded) >= (events[0]?.event.revision ?? 0))
      : revisionOf(folded) - revisionOf(known);
    for (const stored of events.slice(verifiedCount)) folded = this.verifyAndFold(stream, folded, stored);
    this.remember(stream, folded);
    return folded;
  }

  /** Every event of a stream, verified afresh. */
  async history<State, Event extends Draft>(stream: Stream<State, Event>): Promise<StoredEvent[]> {
    const events = await this.store.read(stream.name);
    const empty: Folded<State> = { state: stream.kind.initial, head: undefined, size: 0 };
    events.reduce((folded, stored) => this.verifyAndFold(stream, folded, stored), empty);
    return events;
  }

  private verifyAndFold<State, Event extends Draft>(
    stream: Stream<State, Event>,
    folded: Folded<State>,
    stored: StoredEvent,
  ): Folded<State> {
    const { event } = stored;
    const hash = hashEvent(event);
    const skipsAhead = stream.kind.lastEventSuffices && event.revision > revisionOf(folded) + 1;
    const after = skipsAhead ? { revision: event.revision - 1, hash: event.previousHash ?? '' } : folded.head;
    const fault =
      findAuthenticityFault(stored, hash, this.keyring, permittedSigners(stream, event.type)) ??
      findChainFault(event, stream.name, after);
    if (fault) throw new IntegrityError(stream.name, event.revision, fault);
    return foldEvent(stream, folded, stored, hash);
  }

  /** Possibly behind the store. */
  remembered<State, Event extends Draft>(stream: Stream<State, Event>): Folded<State> | undefined {
    return this.cache.get(stream.name) as Folded<State> | undefined;
  }

  remember<State, Event extends Draft>(stream: Stream<State, Event>, folded: Folded<State>): void {
    if (revisionOf(folded) > revisionOf(this.cache.peek(stream.name))) this.cache.set(stream.name, folded);
  }
}

const revisionOf = (folded: Folded<unknown> | undefined) => folded?.head?.revision ?? -1;
