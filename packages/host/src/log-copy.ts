import { isDeepStrictEqual } from 'node:util';
import {
  extendChain,
  findAuthenticityFault,
  hashEvent,
  InputError,
  IntegrityError,
  isFromNewerRelease,
  NewerReleaseError,
  signersOf,
  weightOf,
} from '@countersign/core';
import type { Keyring, SignedEvent, StoredEvent, StreamHead } from '@countersign/core';
import type { EventStore, LogEntry, Position } from '@countersign/store';
import { LRUCache } from 'lru-cache';

/** Each event's payload may be several megabytes. */
const PAGE_SIZE = 50;
const MAX_APPEND_WEIGHT = 1_000_000;
const MAX_REMEMBERED_HEADS = 50_000;

export type Progress = (step: 'copied' | 'verified', count: number) => void;

const foreign = ({ stream, revision }: SignedEvent) =>
  new InputError(
    `The other store holds event ${revision} of stream ${stream}, which this log does not have in that place. Copy into an empty store, schema or namespace.`,
  );

async function withPayloads(store: EventStore, entries: readonly LogEntry[]): Promise<StoredEvent[]> {
  const events = entries.map(({ event }) => event);
  const attached = await store.attachPayloads(events.filter(({ payloadHash }) => payloadHash));
  return events.map((event) => (event.payloadHash && attached.shift()) || { event });
}

/** Makes one store hold the same events as another, in the same order. The copy is always a prefix of the log. */
export class LogCopy {
  readonly counts = { copied: 0, verified: 0 };
  /** The last event that has been verified, in each store. */
  private verified: { source?: Position; copy?: Position } = {};
  private readonly heads = new LRUCache<string, StreamHead>({ max: MAX_REMEMBERED_HEADS });

  constructor(
    private readonly source: EventStore,
    private readonly copy: EventStore,
    private readonly keyring: Keyring,
    private readonly onProgress: Progress,
  ) {}

  /** Copies what is missing, and verifies all that it has not verified yet. */
  async catchUp(): Promise<void> {
    for (let isFull = true; isFull;) {
      const originals = await this.source.readAll(this.verified.source, PAGE_SIZE);
      const readCopies = () => this.copy.readAll(this.verified.copy, originals.length);
      if (originals.length === 0) break;
      let copies = await readCopies();
      const stray = copies.find(({ event }, index) => !isDeepStrictEqual(event, originals[index]?.event));
      if (stray) throw foreign(stray.event);
      const misplaced = originals.find(({ isMisplaced }) => isMisplaced)?.event;
      if (misplaced) throw new IntegrityError(misplaced.stream, misplaced.revision, 'it is not in its place');

      const wanted = await withPayloads(this.source, originals);
      if (copies.length < originals.length) {
        await this.append(wanted.slice(copies.length));
        copies = await readCopies();
      }
      const found = await withPayloads(this.copy, copies);
      for (const [index, original] of wanted.entries()) await this.verify(original, found[index]);
      this.verified = { source: originals.at(-1)?.position, copy: copies.at(-1)?.position };
      isFull = originals.length === PAGE_SIZE;
    }
    const [extra] = await this.copy.readAll(this.verified.copy, 1);
    // That one is left by a run that did all but its last step.
    if (extra && extra.event.type !== 'LogArrived') throw foreign(extra.event);
  }

  private async append(events: readonly StoredEvent[]): Promise<void> {
    if (this.counts.copied === 0) await this.copy.markAsUnfinishedCopy(true);
    const runs: StoredEvent[][] = [];
    for (let index = 0, weight = 0; index < events.length; index++) {
      const stored = events[index] as StoredEvent;
      runs.push([stored]);
      weight += weightOf(stored.payload?.value ?? null);
      if (weight < MAX_APPEND_WEIGHT && index < events.length - 1) continue;
      if ((await this.copy.append(...runs)) === 'conflict')
        throw new InputError(
          'An event does not fit its stream in the other store. Either something else writes there, or `countersign audit verify` will show a gap in this log.',
        );
      for (let count = runs.splice(0).length; count > 0; count--)
        this.onProgress('copied', ++this.counts.copied);
      weight = 0;
    }
  }

  private async headBefore({ stream, revision }: SignedEvent): Promise<StreamHead | undefined> {
    if (revision === 0 || this.heads.has(stream)) return this.heads.get(stream);
    const before = await this.copy.entryAt(stream, revision - 1);
    return before && { revision: revision - 1, hash: hashEvent(before.event) };
  }

  private async verify(wanted: StoredEvent, found: StoredEvent | undefined): Promise<void> {
    const { event } = wanted;
    const { stream, revision } = event;
    if (!found || !isDeepStrictEqual(found.event, event))
      throw new IntegrityError(stream, revision, 'it is missing from the copy');
    // It was erased after an interrupted run had copied it.
    if (found.payload && !wanted.payload) await this.copy.erasePayloads([event]);
    if (isFromNewerRelease(event, this.keyring)) throw new NewerReleaseError(event);
    const hash = hashEvent(event);
    const chained = extendChain(
      stream,
      { last: await this.headBefore(event) },
      { event, hash, isVoid: false },
    );
    const fault =
      findAuthenticityFault(found, hash, this.keyring, signersOf(event)) ??
      (chained.ok ? undefined : chained.reason) ??
      (wanted.payload && !found.payload ? 'its private payload is missing from the copy' : undefined);
    if (fault) throw new IntegrityError(stream, revision, fault);
    this.heads.set(stream, { revision, hash });
    this.onProgress('verified', ++this.counts.verified);
  }
}
