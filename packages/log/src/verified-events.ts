import {
  CHAIN_START,
  chainEndBefore,
  extendChain,
  findContentFault,
  findSignatureFault,
  FORMAT_VERSION,
  hashUnverified,
  IntegrityError,
  isFromNewerRelease,
  isPayloadAltered,
  NewerReleaseError,
  NOT_AN_EVENT,
  permittedSigners,
} from '@countersign/core';
import type {
  ChainEnd,
  Draft,
  Keyring,
  SignedEvent,
  StoredEvent,
  Stream,
  StreamHead,
} from '@countersign/core';
import { EVENT_SIZE, foldEvent, revisionOf, voidCountOf, type Folded } from './fold.ts';

/** Up to this many events are read at once, and each of their signatures is checked. */
export const MAX_SHORT_RUN = 32;

/** Consecutive events of one stream, as the store gave them. */
export interface Run {
  readonly events: readonly StoredEvent[];
  readonly voided: ReadonlySet<StoredEvent>;
}

interface Leniency {
  readonly isVoid?: boolean;
  /** A later event's signature covers this one, through the chain of hashes. */
  readonly isVouchedFor?: boolean;
}

/** Throws unless this is the very event that a verified one names. */
export function requireCited(
  stream: string,
  cited: StreamHead,
  stored: StoredEvent | undefined,
): StoredEvent {
  if (!stored || hashUnverified(stored.event) !== cited.hash)
    throw new IntegrityError(stream, cited.revision, 'it is not the event that was verified');
  if (isPayloadAltered(stored))
    throw new IntegrityError(stream, cited.revision, 'its private payload was altered');
  return stored;
}

/** Throws unless each event follows the one before it. It checks no signature. */
export function requireChained(
  stream: string,
  events: readonly StoredEvent[],
  voided: ReadonlySet<StoredEvent>,
): ChainEnd {
  let end = events[0] ? chainEndBefore(events[0].event) : CHAIN_START;
  for (const stored of events) {
    const { event } = stored;
    const chained = extendChain(stream, end, {
      event,
      hash: hashUnverified(event),
      isVoid: voided.has(stored),
    });
    if (!chained.ok) throw new IntegrityError(stream, event.revision, chained.reason);
    end = chained.value;
  }
  return end;
}

/** Checks events that have been read, and folds them. It reads nothing itself. */
export class EventVerifier {
  /** Set for good once an event from a newer release has been met. */
  newerRelease: NewerReleaseError | undefined;

  constructor(private readonly keyring: Keyring) {}

  noteNewer(event: SignedEvent): NewerReleaseError {
    return (this.newerRelease ??= new NewerReleaseError(event));
  }

  /**
   * Of a long run, only each key's last signature is checked. Its signer verified the events before it, and the chain
   * of hashes ties them to it.
   */
  foldRun<State, Event extends Draft>(
    stream: Stream<State, Event>,
    from: Folded<State>,
    { events, voided }: Run,
  ): Folded<State> {
    const foldAll = (isVouchedFor: (stored: StoredEvent) => boolean) =>
      events.reduce(
        (folded, stored) =>
          this.foldOne(stream, folded, stored, {
            isVoid: voided.has(stored),
            isVouchedFor: isVouchedFor(stored),
          }),
        from,
      );
    if (events.length <= MAX_SHORT_RUN) return foldAll(() => false);
    const lastByKey = new Map(events.map((stored) => [stored.event.keyId, stored]));
    try {
      return foldAll((stored) => lastByKey.get(stored.event.keyId) !== stored);
    } catch {
      // This throws too, and names the first event that is at fault.
      return foldAll(() => false);
    }
  }

  /** Returns the event's hash. */
  authenticate<State, Event extends Draft>(
    stream: Stream<State, Event>,
    stored: StoredEvent,
    { isVoid, isVouchedFor }: Leniency = {},
  ): string {
    const { event } = stored;
    const hash = hashUnverified(event);
    if (hash === '') throw new IntegrityError(stream.name, event.revision, NOT_AN_EVENT);
    const fault =
      (isVouchedFor && event.format === FORMAT_VERSION
        ? undefined
        : findSignatureFault(event, hash, this.keyring)) ??
      findContentFault(stored, this.keyring, permittedSigners(stream.kind, event.type));
    if (!fault) return hash;
    if (!isFromNewerRelease(event, this.keyring))
      throw new IntegrityError(stream.name, event.revision, fault);
    // A void event need not be understood, but it can be chained only in a format that this release reads.
    if (!isVoid || event.format !== FORMAT_VERSION) throw this.noteNewer(event);
    return hash;
  }

  /** Checks an event without those before it, and returns its hash. */
  authenticateAlone<State, Event extends Draft>(stream: Stream<State, Event>, stored: StoredEvent): string {
    const { event } = stored;
    const hash = this.authenticate(stream, stored);
    const chained = extendChain(stream.name, chainEndBefore(event), { event, hash, isVoid: false });
    if (!chained.ok) throw new IntegrityError(stream.name, event.revision, chained.reason);
    return hash;
  }

  private foldOne<State, Event extends Draft>(
    stream: Stream<State, Event>,
    folded: Folded<State>,
    stored: StoredEvent,
    leniency: Required<Leniency>,
  ): Folded<State> {
    const { event } = stored;
    const { isVoid } = leniency;
    const hash = this.authenticate(stream, stored, leniency);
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
}
