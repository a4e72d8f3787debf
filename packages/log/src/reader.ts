import {
  CHAIN_START,
  chainEndBefore,
  extendChain,
  findAuthenticityFault,
  FORMAT_VERSION,
  hashEvent,
  IntegrityError,
  isFromNewerRelease,
  isRotationUnderWay,
  LostEventsError,
  NewerReleaseError,
  permittedSigners,
  TRUST,
  TRUST_LEASE_MS,
} from '@countersign/core';
import type { Draft, Keyring, SignedEvent, StoredEvent, Stream, Trust } from '@countersign/core';
import type { EventStore, LogEntry } from '@countersign/store';
import { LRUCache } from 'lru-cache';
import { findVoid, readAfter } from './checked-reads.ts';
import { EVENT_SIZE, foldEvent, revisionOf, voidCountOf, type Folded } from './fold.ts';
import { VoidEvents } from './void-events.ts';
import type { Witness } from './witness.ts';

/** Roughly the bytes of events whose folded state is kept in memory. */
const CACHE_SIZE = 8 * 1024 * 1024;

/**
 * Reads streams and trusts nothing that it has not verified. Events never change, so it keeps what it has
 * folded and asks the store only for what came later. Every load is still as fresh as the store, and fails if
 * the store lacks an event that this reader or its witness has seen.
 */
export class LogReader {
  private readonly cache = new LRUCache<string, Folded<unknown>>({
    maxSize: CACHE_SIZE,
    sizeCalculation: ({ size }) => size,
  });

  readonly voids: VoidEvents;
  /** Set for good once this process has met an event from a newer release. It is then unready, and starts no write. */
  newerRelease: NewerReleaseError | undefined;
  private readonly withdrawnKeyIds = new Set<string>();
  private leasedTrust: { readonly sinceMs: number; readonly loading: Promise<Trust> } | undefined;

  constructor(
    readonly store: EventStore,
    readonly keyring: Keyring,
    readonly witness?: Witness,
  ) {
    this.voids = new VoidEvents(store, () => this.trust());
  }

  /** Throws `IntegrityError` if the stream cannot be trusted. */
  async load<State, Event extends Draft>(stream: Stream<State, Event>): Promise<State> {
    return (await this.fold(stream)).state;
  }

  async fold<State, Event extends Draft>(stream: Stream<State, Event>): Promise<Folded<State>> {
    const known = this.remembered(stream);
    let events = await readAfter(this, stream, known);
    let folded = known ?? { state: stream.kind.initial, head: undefined, size: 0 };
    if (events.length === 0) return folded;
    const hasNewEvents = events.some(({ event }) => event.revision > revisionOf(known));
    let voided = hasNewEvents ? await findVoid(this, stream.name, events) : new Set<StoredEvent>();
    const [first] = events;
    if (stream.kind.lastEventSuffices && first && voided.has(first)) {
      // The last event is void, so the state is that of the last event that is not.
      const counting = await this.voids.countingBefore(stream.name, first.event.revision);
      events = await this.store.read(stream.name, counting?.event.revision ?? 0);
      voided = await findVoid(this, stream.name, events);
      // A newer valid event may have been appended meanwhile, and the older one's payload erased. So start at the
      // newest.
      events = events.slice(
        Math.max(
          0,
          events.findLastIndex((stored) => !voided.has(stored)),
        ),
      );
    }
    const meanwhile = this.remembered(stream);
    if (meanwhile && revisionOf(meanwhile) > revisionOf(folded)) folded = meanwhile;
    // Only an event that was verified before may be skipped, so a copy of an old one cannot hide here.
    const verifiedCount = stream.kind.lastEventSuffices
      ? Math.max(0, revisionOf(folded) + 1 - (events[0]?.event.revision ?? 0))
      : revisionOf(folded) - revisionOf(known);
    for (const stored of events.slice(verifiedCount))
      folded = this.verifyAndFold(stream, folded, stored, voided.has(stored));
    this.remember(stream, folded);
    return folded;
  }

  /** Every event of a stream that counts, verified afresh. */
  async history<State, Event extends Draft>(stream: Stream<State, Event>): Promise<StoredEvent[]> {
    const events = await readAfter(this, { name: stream.name, kind: {} }, undefined);
    const voided = await findVoid(this, stream.name, events);
    const empty: Folded<State> = { state: stream.kind.initial, head: undefined, size: 0 };
    events.reduce((folded, stored) => this.verifyAndFold(stream, folded, stored, voided.has(stored)), empty);
    return events.filter((stored) => !voided.has(stored));
  }

  /**
   * A stream's last `count` events, oldest first and without the void ones. Only the last signature is checked, since
   * the hash chain ties the others to it.
   */
  async latest<State, Event extends Draft>(
    stream: Stream<State, Event>,
    count: number,
  ): Promise<SignedEvent[]> {
    const { head } = await this.fold(stream);
    if (!head) return [];
    const from = Math.max(0, head.revision - count + 1);
    const events = (await this.store.read(stream.name, from)).slice(0, head.revision - from + 1);
    const voided = await this.voids.among(stream.name, events);
    let end = events[0] ? chainEndBefore(events[0].event) : CHAIN_START;
    for (const stored of events) {
      const { event } = stored;
      const chained = extendChain(stream.name, end, {
        event,
        hash: hashEvent(event),
        isVoid: voided.has(stored),
      });
      if (!chained.ok) throw new IntegrityError(stream.name, event.revision, chained.reason);
      end = chained.value;
    }
    if (end.last?.hash !== head.hash)
      throw new IntegrityError(stream.name, head.revision, 'it is not the event that was verified');
    return events.flatMap((stored) => (voided.has(stored) ? [] : stored.event));
  }

  /**
   * Throws if one of the events is from a newer release. Whoever follows the whole log calls this, so as not to move
   * past an event that it cannot read.
   */
  async requireUnderstood(entries: readonly LogEntry[]): Promise<void> {
    const newer = entries.filter(({ event }) => isFromNewerRelease(event, this.keyring));
    const [first] = newer.length > 0 ? await this.voids.dropFrom(newer) : [];
    if (first) throw this.noteNewer(first.event);
  }

  /** What the log says of its keys. Unless a rotation is under way, one read serves for `TRUST_LEASE_MS`. */
  async trust(): Promise<Trust> {
    const nowMs = performance.now();
    if (this.leasedTrust && nowMs - this.leasedTrust.sinceMs < TRUST_LEASE_MS) {
      const trust = await this.leasedTrust.loading.catch(() => undefined);
      if (trust && !isRotationUnderWay(trust)) return trust;
    }
    return this.renewTrust();
  }

  /** Reads the `trust` stream now, even if the last read is recent. */
  async renewTrust(): Promise<Trust> {
    const sinceMs = performance.now();
    const loading = this.load(TRUST);
    this.leasedTrust = { sinceMs, loading };
    const trust = await loading;
    for (const keyId of trust.withdrawnKeyIds) this.withdrawnKeyIds.add(keyId);
    return trust;
  }

  /** Whether a read of `trust` has so far shown the key to be withdrawn. It does not ask the store. */
  isWithdrawn(keyId: string): boolean {
    return this.withdrawnKeyIds.has(keyId);
  }

  /** Any sign that the log has lost events, from the witness or from the store. */
  findLoss(): Promise<LostEventsError | undefined> {
    return (this.witness ?? this.store).findLoss();
  }

  private verifyAndFold<State, Event extends Draft>(
    stream: Stream<State, Event>,
    folded: Folded<State>,
    stored: StoredEvent,
    isVoid: boolean,
  ): Folded<State> {
    const { event } = stored;
    const hash = hashEvent(event);
    const authenticityFault = findAuthenticityFault(
      stored,
      hash,
      this.keyring,
      permittedSigners(stream.kind, event.type),
    );
    if (authenticityFault) {
      if (!isFromNewerRelease(event, this.keyring))
        throw new IntegrityError(stream.name, event.revision, authenticityFault);
      // A void event need not be understood, but it can be chained only in a format that this release reads.
      if (!isVoid || event.format !== FORMAT_VERSION) throw this.noteNewer(event);
    }
    const skipsAhead = stream.kind.lastEventSuffices && !isVoid && event.revision > revisionOf(folded) + 1;
    const end = skipsAhead ? chainEndBefore(event) : { last: folded.end, voidCount: voidCountOf(folded) };
    const chained = extendChain(stream.name, end, { event, hash, isVoid });
    if (!chained.ok) throw new IntegrityError(stream.name, event.revision, chained.reason);
    if (!isVoid) return foldEvent(stream, folded, stored, hash);
    return {
      ...folded,
      end: chained.value.last,
      lastEventId: event.id,
      size: Math.max(folded.size, EVENT_SIZE),
    };
  }

  private noteNewer(event: SignedEvent): NewerReleaseError {
    return (this.newerRelease ??= new NewerReleaseError(event));
  }

  /** The cached state, which may be behind the store. */
  remembered<State, Event extends Draft>(stream: Stream<State, Event>): Folded<State> | undefined {
    return this.cache.get(stream.name) as Folded<State> | undefined;
  }

  remember<State, Event extends Draft>(stream: Stream<State, Event>, folded: Folded<State>): void {
    if (revisionOf(folded) > revisionOf(this.cache.peek(stream.name))) this.cache.set(stream.name, folded);
  }
}
