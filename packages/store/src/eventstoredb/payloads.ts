import { randomUUID } from 'node:crypto';
import {
  InputError,
  IntegrityError,
  sha256,
  type Payload,
  type SignedEvent,
  type StoredEvent,
} from '@countersign/core';
import { turnToWorkOn } from '@countersign/process';
import type { EventData } from '@eventstore/db-client';
import type { Connection } from './connection.ts';
import type { StreamLayout } from './layout.ts';
import { errorTypeOf } from './refusals.ts';

/** One append each, well within the 1 MiB that a server takes by default. */
const CHUNK_BYTES = 512 * 1024;
const MAX_PAYLOAD_BYTES = 32 * 1024 * 1024;
/** A server takes 100 calls at once on a connection, and other work shares it. */
const MAX_PARALLEL_CALLS = 32;

interface ChunkLabel {
  readonly eventId: string;
  readonly index: number;
  readonly count: number;
}

async function inParallel<T, Output>(
  items: readonly T[],
  work: (item: T) => Promise<Output>,
): Promise<Output[]> {
  const results: Output[] = [];
  for (let start = 0; start < items.length; start += MAX_PARALLEL_CALLS) {
    results.push(...(await Promise.all(items.slice(start, start + MAX_PARALLEL_CALLS).map(work))));
  }
  return results;
}

/**
 * A chunk has the same id on every attempt, so the server can drop a repeat. A repeat that it keeps is harmless.
 */
const chunkId = ({ eventId, index }: ChunkLabel): string =>
  sha256(`${eventId}:${index}`).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');

function toChunks({ event, payload }: StoredEvent): { event: SignedEvent; chunk: EventData }[] {
  if (!payload) return [];
  const bytes = Buffer.from(JSON.stringify(payload));
  if (bytes.length > MAX_PAYLOAD_BYTES) {
    throw new InputError(`The payload of ${event.type} is over the limit of ${MAX_PAYLOAD_BYTES} bytes.`);
  }
  const count = Math.ceil(bytes.length / CHUNK_BYTES);
  return Array.from({ length: count }, (_, index) => {
    const metadata = { eventId: event.id, index, count };
    const data = bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES);
    const contentType = 'application/octet-stream';
    return { event, chunk: { id: chunkId(metadata), type: 'PayloadChunk', contentType, data, metadata } };
  });
}

function assemble(event: SignedEvent, chunks: ReadonlyMap<number, Uint8Array>, count: number): Payload {
  try {
    if (chunks.size === count) {
      const ordered = [...chunks].sort(([left], [right]) => left - right).map(([, bytes]) => bytes);
      return JSON.parse(Buffer.concat(ordered).toString()) as Payload;
    }
  } catch {
    // The parser's error would quote the payload.
  }
  throw new IntegrityError(event.stream, event.revision, 'its private payload is incomplete or damaged');
}

/** Private payloads, kept apart from the log so that they can be deleted and can outgrow an append. */
export class Payloads {
  constructor(
    private readonly connection: Connection,
    private readonly layout: StreamLayout,
  ) {}

  /**
   * Returns the events whose payloads could not be written, because the payload at their revision has been erased.
   */
  async write(events: readonly StoredEvent[]): Promise<SignedEvent[]> {
    const { connection } = this;
    const erased = await inParallel(events.flatMap(toChunks), ({ event, chunk }) =>
      connection.retrying(async () => {
        const options = { ...connection.callOptions, expectedRevision: 'any' } as const;
        try {
          await connection.write(() =>
            connection.client.appendToStream(this.layout.payloadStream(event), chunk, options),
          );
          return [];
        } catch (error) {
          if (errorTypeOf(error) === 'stream-deleted') return [event];
          throw error;
        }
      }),
    );
    return erased.flat();
  }

  attach(events: readonly SignedEvent[]): Promise<StoredEvent[]> {
    return inParallel(events, async (event) => {
      const payload = event.payloadHash === null ? undefined : await this.read(event);
      return payload ? { event, payload } : { event };
    });
  }

  private read(event: SignedEvent): Promise<Payload | undefined> {
    const { connection } = this;
    return connection.retrying(async () => {
      const chunks = new Map<number, Uint8Array>();
      let count = Infinity;
      try {
        await connection.read(
          () => connection.client.readStream(this.layout.payloadStream(event), connection.callOptions),
          (record) => {
            const label = record.metadata as Partial<ChunkLabel> | undefined;
            // What comes after a whole payload is ignored, or the right to append would be enough to destroy one.
            if (label?.eventId !== event.id || chunks.size === count) return;
            chunks.set(Number(label.index), record.data as Uint8Array);
            count = Number(label.count);
          },
        );
      } catch (error) {
        if (['stream-not-found', 'stream-deleted'].includes(errorTypeOf(error))) return undefined;
        throw error;
      }
      if (chunks.size === 0) return undefined;
      await turnToWorkOn([...chunks.values()].reduce((bytes, chunk) => bytes + chunk.length, 0));
      return assemble(event, chunks, count);
    });
  }

  async erase(events: readonly SignedEvent[]): Promise<void> {
    await inParallel(events, (event) => this.tombstone(this.layout.payloadStream(event)));
  }

  /** The server cannot be asked for an account's rights, so this erases a payload that no event has. */
  requireRightToErase(): Promise<void> {
    return this.tombstone(
      this.layout.payloadStream({ stream: `right-to-erase-${randomUUID()}`, revision: 0 }),
    );
  }

  /** A soft-deleted stream could be written again, and would keep its last record in a scavenge. */
  private tombstone(stream: string): Promise<void> {
    const { connection } = this;
    return connection.retrying(async () => {
      try {
        await connection.write(() => connection.client.tombstoneStream(stream, connection.callOptions));
      } catch (error) {
        if (errorTypeOf(error) !== 'stream-deleted') throw error;
      }
    });
  }
}
