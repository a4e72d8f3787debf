import { IntegrityError, isVoid, keyIdsBehind, lostEvent, TRUST } from '@countersign/core';
import type { RetirementPositions, SignedEvent, StoredEvent, Trust } from '@countersign/core';
import { pace } from '@countersign/process';
import type { EventStore, LogEntry, Position } from '@countersign/store';

const MAX_SEARCH_PAGE = 1024;

/**
 * Tells which events are void by asking the store for their positions. Call it after reading the events. It checks no
 * signatures.
 */
export class VoidEvents {
  private readonly positionsByRevision = new Map<number, Position>();

  constructor(
    private readonly store: EventStore,
    private readonly readTrust: () => Promise<Pick<Trust, 'retiredAt'>>,
  ) {}

  async retirements(): Promise<RetirementPositions> {
    const retirements = new Map<string, Position>();
    for (const [keyId, revision] of (await this.readTrust()).retiredAt) {
      const position =
        this.positionsByRevision.get(revision) ?? (await this.store.entryAt(TRUST.name, revision))?.position;
      if (position === undefined) throw lostEvent(TRUST.name, revision);
      this.positionsByRevision.set(revision, position);
      retirements.set(keyId, position);
    }
    return retirements;
  }

  async dropFrom(entries: readonly LogEntry[]): Promise<LogEntry[]> {
    const retirements = await this.retirements();
    return entries.filter((entry) => !isVoid(entry, retirements));
  }

  /** The void ones among some events of one stream, which are given in order. */
  async among(stream: string, events: readonly StoredEvent[]): Promise<Set<StoredEvent>> {
    const found = new Set<StoredEvent>();
    // In the `trust` stream an honest append cannot follow its key's retirement, because it would conflict with that
    // event. The stream's `evolve` refuses a dishonest one.
    if (stream === TRUST.name) return found;
    const retirements = await this.retirements();
    for (const keyId of retirements.keys()) {
      for (const stored of events.filter(({ event }) => keyIdsBehind(event).includes(keyId)).reverse()) {
        const { revision, id } = stored.event;
        const entry = await this.store.entryAt(stream, revision);
        if (entry?.event.id !== id) throw new IntegrityError(stream, revision, 'another event has its place');
        // If this event came before the retirement, so did the key's earlier events.
        if (!isVoid(entry, retirements)) break;
        found.add(stored);
      }
    }
    return found;
  }

  /** The nearest event before a revision that is not void. */
  async countingBefore(stream: string, revision: number): Promise<LogEntry | undefined> {
    const retirements = await this.retirements();
    for (let earlier = revision - 1; earlier >= 0; earlier--) {
      const entry = await this.store.entryAt(stream, earlier);
      if (!entry) throw lostEvent(stream, earlier);
      if (!isVoid(entry, retirements)) return entry;
    }
    return undefined;
  }

  /** The last wanted event, up to a revision, that is not void. It is usually near, so the pages begin small. */
  async findLastCounting(
    stream: string,
    upToRevision: number,
    isWanted: (event: SignedEvent) => boolean,
  ): Promise<SignedEvent | undefined> {
    for (
      let end = upToRevision + 1, size = 4;
      end > 0;
      end -= size, size = Math.min(size * 4, MAX_SEARCH_PAGE)
    ) {
      const limit = Math.min(size, end);
      const page = await this.store.read(stream, end - limit, undefined, { limit, withoutPayloads: true });
      // An empty page means that the revision was made up, or that events are missing.
      if (page.length === 0) return undefined;
      const wanted = page.filter(({ event }) => isWanted(event));
      const voided = await this.among(stream, wanted);
      const found = wanted.findLast((stored) => !voided.has(stored));
      if (found) return found.event;
      await pace();
    }
    return undefined;
  }

  /** As the store's `readLast`, without the void events or a payload. */
  async lastCounting(stream: string): Promise<Pick<StoredEvent, 'event'> | undefined> {
    const last = await this.store.readLast(stream);
    if (!last || (await this.among(stream, [last])).size === 0) return last;
    return this.countingBefore(stream, last.event.revision);
  }
}
