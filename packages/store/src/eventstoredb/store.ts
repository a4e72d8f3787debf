import { randomUUID } from 'node:crypto';
import { InputError, IntegrityError, lineageOf, lostEvent, LostEventsError, STOPS } from '@countersign/core';
import type { SignedEvent, StoredEvent } from '@countersign/core';
import type { EventData, ReadStreamOptions, RecordedEvent } from '@eventstore/db-client';
import type { EventStore, LogEntry, Position, ReadOptions, StoreOptions } from '../port.ts';
import { parseAddress } from './address.ts';
import { connect, type Connection } from './connection.ts';
import { positionOf, StreamLayout } from './layout.ts';
import { Payloads } from './payloads.ts';
import { errorTypeOf } from './refusals.ts';
import { WholeLog } from './whole-log.ts';

/** Longer than the server's own two time-outs of 2 s each. */
const DEFAULT_TIMEOUT_MS = 5000;
/** The public part of one append. Under this, it fits a default server, and each event fits a Kafka message. */
const MAX_APPEND_BYTES = 900_000;

const SUSPECTS_AT_ONCE = 16;

const COPY_BEGUN = 'CopyBegun';
const LAST_RECORD = { direction: 'backwards', fromRevision: 'end', maxCount: 1 } as const;

interface EventStoreDbOptions extends StoreOptions {
  /** Prefixes our streams, so that several logs can share a server. It overrides the URL's `namespace`. */
  readonly namespace?: string;
  /** How long one attempt at a call waits for a silent server. */
  readonly timeoutMs?: number;
}

/** Connects, and checks that the account may read the whole log. */
export async function openEventStoreDb(url: string, options: EventStoreDbOptions = {}): Promise<EventStore> {
  const address = parseAddress(url);
  const layout = new StreamLayout(options.namespace ?? address.namespace);
  const connection = await connect(address, options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  const log = new WholeLog(connection, layout, options.onTailOutage ?? (() => undefined));
  try {
    await log.serverEnd();
  } catch (error) {
    connection.close();
    throw error;
  }
  return new EventStoreDb(connection, layout, log);
}

const deletedStream = (stream: string, revision: number) =>
  new LostEventsError(`the stream ${stream} was deleted from the store`, stream, revision);

class EventStoreDb implements EventStore {
  private readonly payloads: Payloads;
  /** The streams of stops that are known never to have been deleted. */
  private readonly checkedStops = new Set<string>();

  constructor(
    private readonly connection: Connection,
    private readonly layout: StreamLayout,
    private readonly log: WholeLog,
  ) {
    this.payloads = new Payloads(connection, layout);
  }

  async append(...runs: (readonly StoredEvent[])[]): Promise<'appended' | 'conflict'> {
    for (const run of runs) if ((await this.appendRun(run)) === 'conflict') return 'conflict';
    return 'appended';
  }

  private async appendRun(stored: readonly StoredEvent[]): Promise<'appended' | 'conflict'> {
    const events = stored.map(({ event }) => event);
    const [first] = events;
    if (!first) return 'appended';
    if (Buffer.byteLength(JSON.stringify(events)) > MAX_APPEND_BYTES) {
      throw new InputError(
        `The public part of ${first.type} is over the limit of ${MAX_APPEND_BYTES} bytes.`,
      );
    }
    // Payloads go first, so that whoever sees an event can read its payload.
    const erased = (await this.payloads.write(stored)).at(-1);
    // Normally an event already holds that revision, and the append below ends as a repeat or a conflict.
    if (erased && !(await this.entryAt(erased.stream, erased.revision))) {
      throw new IntegrityError(
        erased.stream,
        erased.revision,
        'its payload was erased before it was written',
      );
    }
    return this.connection.retrying(() => this.appendOnce(first, events));
  }

  /** The server tells a repeated append from another writer's by the event ids, which are random. */
  private async appendOnce(
    first: SignedEvent,
    events: readonly SignedEvent[],
  ): Promise<'appended' | 'conflict'> {
    const { connection } = this;
    const { stream, revision } = first;
    const records = events.map((event): EventData => ({
      id: event.id,
      type: event.type,
      contentType: 'application/json',
      data: { ...event },
      metadata: undefined,
    }));
    const expectedRevision = revision === 0 ? 'no_stream' : BigInt(revision - 1);
    try {
      const { success, nextExpectedRevision } = await connection.write(() =>
        connection.client.appendToStream(this.layout.logStream(stream), records, {
          ...connection.callOptions,
          expectedRevision,
        }),
      );
      if (!success) return 'conflict';
      // A soft-deleted stream lets its first revision be won again, but carries on numbering.
      if (Number(nextExpectedRevision) !== revision + events.length - 1)
        throw deletedStream(stream, revision);
      return 'appended';
    } catch (error) {
      if (errorTypeOf(error) === 'wrong-expected-version') return 'conflict';
      throw errorTypeOf(error) === 'stream-deleted' ? deletedStream(stream, revision) : error;
    }
  }

  async read(
    stream: string,
    fromRevision = 0,
    previousId?: string,
    { limit, withoutPayloads }: ReadOptions = {},
  ): Promise<StoredEvent[]> {
    // Reading past the end is no error, so the read begins one event early, which costs no round trip.
    const first = previousId === undefined ? fromRevision : fromRevision - 1;
    const records = await this.readRecords(stream, {
      fromRevision: BigInt(first),
      ...(limit !== undefined && { maxCount: limit + fromRevision - first }),
    });
    if (records[0] && Number(records[0].revision) !== first) throw lostEvent(stream, first);
    if (records.length === 0 && lineageOf(stream) === STOPS.name) await this.requireStopsNeverDeleted(stream);
    const events = records.map((record) => this.toEvent(stream, record));
    if (previousId !== undefined && events.shift()?.id !== previousId) throw lostEvent(stream, first);
    return withoutPayloads ? events.map((event) => ({ event })) : this.payloads.attach(events);
  }

  /**
   * A soft-deleted stream reads like one that never began. Appending to it shows the difference, but the stops are only
   * read, and a new host may act before it has found the deletion in the whole log. So it asks for their metadata, once.
   */
  private async requireStopsNeverDeleted(stream: string): Promise<void> {
    if (this.checkedStops.has(stream)) return;
    if ((await this.findDeletedStreams([stream])).has(stream)) throw deletedStream(stream, 0);
    this.checkedStops.add(stream);
  }

  async findDeletedStreams(suspects: readonly string[] = []): Promise<ReadonlySet<string>> {
    for (let start = 0; start < suspects.length; start += SUSPECTS_AT_ONCE)
      await Promise.all(
        suspects.slice(start, start + SUSPECTS_AT_ONCE).map((stream) => this.askIfDeleted(stream)),
      );
    return this.log.deletedStreams;
  }

  private async askIfDeleted(stream: string): Promise<void> {
    try {
      const [metadata] = await this.readRecords(stream, LAST_RECORD, `$$${this.layout.logStream(stream)}`);
      const removesEvents = !!metadata && this.layout.deletionIn(metadata)?.removesEvents === true;
      // A tombstone is in the stream itself, and fails this read.
      if (!removesEvents) await this.readRecords(stream, LAST_RECORD);
      this.log.noteDeletion(stream, removesEvents, metadata ? positionOf(metadata) : '');
    } catch (error) {
      if (!(error instanceof LostEventsError)) throw error;
      this.log.noteDeletion(stream, true, '');
    }
  }

  async readLast(stream: string): Promise<StoredEvent | undefined> {
    const last = await this.readRecords(stream, LAST_RECORD);
    return (await this.payloads.attach(last.map((record) => this.toEvent(stream, record))))[0];
  }

  async entryAt(stream: string, revision: number): Promise<LogEntry | undefined> {
    const [record] = await this.readRecords(stream, { fromRevision: BigInt(revision), maxCount: 1 });
    return record && Number(record.revision) === revision ? this.layout.toEntry(record) : undefined;
  }

  findLoss(): Promise<LostEventsError | undefined> {
    return Promise.resolve(undefined);
  }

  async markAsUnfinishedCopy(isUnfinished: boolean): Promise<void> {
    const { connection } = this;
    const type = isUnfinished ? COPY_BEGUN : 'CopyFinished';
    const mark: EventData = {
      id: randomUUID(),
      type,
      contentType: 'application/json',
      data: {},
      metadata: undefined,
    };
    const append = () =>
      connection.client.appendToStream(this.layout.copyMarkStream, mark, connection.callOptions);
    await connection.retrying(() => connection.write(append));
  }

  async isUnfinishedCopy(): Promise<boolean> {
    const [last] = await this.readRecords('', LAST_RECORD, this.layout.copyMarkStream);
    return last?.type === COPY_BEGUN;
  }

  attachPayloads(events: readonly SignedEvent[]): Promise<StoredEvent[]> {
    return this.payloads.attach(events);
  }

  private toEvent(stream: string, record: RecordedEvent): SignedEvent {
    const event = this.layout.toEvent(record);
    if (event.revision === Number(record.revision)) return event;
    throw new IntegrityError(stream, event.revision, `the store holds it at revision ${record.revision}`);
  }

  private readRecords(
    stream: string,
    range: ReadStreamOptions,
    serverStream = this.layout.logStream(stream),
  ): Promise<RecordedEvent[]> {
    const { connection } = this;
    return connection.retrying(async () => {
      const records: RecordedEvent[] = [];
      try {
        await connection.read(
          () => connection.client.readStream(serverStream, { ...connection.callOptions, ...range }),
          (record) => records.push(record),
        );
      } catch (error) {
        if (errorTypeOf(error) === 'stream-not-found') return [];
        throw errorTypeOf(error) === 'stream-deleted' ? deletedStream(stream, 0) : error;
      }
      // A stream exists only once it has had an event. If none is at its start or end, all expired or were
      // deleted.
      const isFromEdge = range.fromRevision === 0n || range.fromRevision === 'end';
      if (records.length === 0 && isFromEdge) throw deletedStream(stream, 0);
      return records;
    });
  }

  readAll(after: Position | undefined, limit: number): Promise<LogEntry[]> {
    return this.log.read('forwards', after, limit);
  }

  readAllBefore(before: Position | undefined, limit: number): Promise<LogEntry[]> {
    return this.log.read('backwards', before, limit);
  }

  tail(after: Position | undefined, signal: AbortSignal): AsyncIterable<LogEntry[]> {
    return this.log.tail(after, signal);
  }

  head(): Promise<Position | undefined> {
    return this.log.head();
  }

  requireRightToErase(): Promise<void> {
    return this.payloads.requireRightToErase();
  }

  erasePayloads(events: readonly SignedEvent[]): Promise<void> {
    return this.payloads.erase(events);
  }

  close(): Promise<void> {
    this.connection.close();
    return Promise.resolve();
  }
}
