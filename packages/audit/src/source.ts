import { fail, ifDamaged, isUnreadable, ok } from '@countersign/core';
import type { Keyring, Result, SignedEvent, StoredEvent } from '@countersign/core';
import { pace } from '@countersign/process';
import type { EventStore, Position } from '@countersign/store';

const BATCH_SIZE = 200;
/** Fewer than events, since one payload can take megabytes. */
const PAYLOADS_AT_ONCE = 8;

export interface Entry extends StoredEvent {
  /** The event's place in the whole log, from 1. Unlike a store's position, it is the same in every copy. */
  readonly number: number;
  /** Its line, if it was read from an export. */
  readonly line?: number;
}

/** A fault that is found in the reading, before any event is checked. */
interface Damage {
  readonly message: string;
  readonly number?: number;
  readonly line?: number;
  readonly stream?: string;
}

export type ReadEntry = Result<Entry, Damage>;

/** Events to audit, in the log's order. None has been checked. */
export interface Source {
  readonly keyring: Keyring;
  readonly isWhole: boolean;
  readonly hasPayloads: boolean;
  /** Set for an export. Its `seal` is known once `entries` has ended. */
  readonly exported?: { readonly headerHash: string; seal?: SignedEvent | null };
  /** True if the only keys are those that came with the events. */
  readonly vouchesForItself?: boolean;
  /** Set for a log. Once `entries` has ended, it says what its store or witness shows to be lost. */
  readonly findLosses?: () => Promise<{ readonly lost?: string; readonly lostStreams?: readonly string[] }>;
  readonly entries: AsyncIterable<ReadEntry>;
}

export interface ReadOptions {
  readonly wants?: (event: SignedEvent) => boolean;
  readonly payloads: boolean;
  readonly signal?: AbortSignal;
  /** Told of each batch of events that is passed, wanted or not. */
  readonly onProgress?: (eventCount: number) => void;
}

async function attachPayload(store: EventStore, { event, number }: Entry): Promise<ReadEntry[]> {
  if (event.payloadHash === null) return [ok({ number, event })];
  return store.attachPayloads([event]).then(
    ([stored]) => [ok({ number, event, ...(stored?.payload !== undefined && { payload: stored.payload }) })],
    ifDamaged(({ message }) => [fail({ number, stream: event.stream, message }), ok({ number, event })]),
  );
}

/** The log up to about where it ends now. */
export async function* readLog(store: EventStore, options: ReadOptions): AsyncGenerator<ReadEntry> {
  const { wants = () => true, payloads, signal, onProgress } = options;
  let end = await store.head();
  let [position, count, missesPayloads] = [undefined as Position | undefined, 0, false];
  while (end !== undefined && (position ?? '') < end) {
    const batch = await store.readAll(position, BATCH_SIZE);
    if (batch.length === 0) return;
    const wanted = batch.flatMap(({ event }, index) =>
      wants(event) ? [{ number: count + index + 1, event }] : [],
    );
    // The event may be authentic, and the stream that it names sound. It is the stream that holds it which is damaged.
    for (const [index, { event, heldIn }] of batch.entries())
      if (heldIn !== undefined && !isUnreadable(event) && wants(event))
        yield fail({
          number: count + index + 1,
          stream: heldIn,
          message: 'The store holds it in another place than it names.',
        });
    for (let start = 0; start < wanted.length; start += PAYLOADS_AT_ONCE) {
      const some = wanted.slice(start, start + PAYLOADS_AT_ONCE);
      const entries = payloads
        ? (await Promise.all(some.map((one) => attachPayload(store, one)))).flat()
        : some.map(ok);
      missesPayloads ||= payloads && entries.some((entry) => entry.ok && lacksPayload(entry.value));
      yield* entries;
      await pace(signal);
    }
    [position, count] = [batch.at(-1)?.position, count + batch.length];
    onProgress?.(batch.length);
    await pace(signal);
    // A payload may have been erased since we began, and then the event that says so lies further on.
    if (missesPayloads && (position ?? '') >= end) [end, missesPayloads] = [await store.head(), false];
  }
}

export const lacksPayload = ({ event, payload }: StoredEvent): boolean =>
  event.payloadHash !== null && payload === undefined;
