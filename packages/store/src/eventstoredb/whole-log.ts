import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf, StoreUnavailableError } from '@countersign/core';
import { DeadlineError } from '@countersign/process';
import type { AllStreamResolvedEvent, Direction, Filter, RecordedEvent } from '@eventstore/db-client';
import type { LogEntry, Position } from '../port.ts';
import { isPermanent, type Connection } from './connection.ts';
import { positionOf, toServerPosition, unknownPosition, type StreamLayout } from './layout.ts';

const MIN_PAGE_RECORDS = 16;
const MAX_PAGE_RECORDS = 1024;
const TAIL_BATCH_SIZE = 500;
const RESUBSCRIBE_DELAY_MS = 250;
/** A stalled subscription looks like a quiet log, so we subscribe again after this many time-outs of silence. */
const QUIET_TIMEOUTS = 6;
const GRPC_INVALID_ARGUMENT = 3;

interface Page {
  /** Of our log only. Payloads, system records and other applications' events are dropped as they arrive. */
  readonly entries: LogEntry[];
  readonly last: Position | undefined;
  readonly isFull: boolean;
  readonly hasFrom: boolean;
}

/** Our log's events in the order of the server's `$all`. */
export class WholeLog {
  /** For each stream, the latest tombstone or metadata that has been read. A scavenge keeps those records. */
  private readonly deletions = new Map<
    string,
    { readonly removesEvents: boolean; readonly position: Position }
  >();
  private lastDeletionAt: Position = '';
  private deleted: ReadonlySet<string> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly layout: StreamLayout,
    private readonly onTailOutage: (error: unknown) => void,
  ) {}

  /** The same set until it changes. */
  get deletedStreams(): ReadonlySet<string> {
    return (this.deleted ??= new Set(
      [...this.deletions].flatMap(([stream, { removesEvents }]) => (removesEvents ? stream : [])),
    ));
  }

  /** Takes what the server says of a stream now. That holds even against a later record, which a restore may have undone. */
  noteDeletion(stream: string, removesEvents: boolean, position: Position): void {
    const before = this.deletions.get(stream);
    if (removesEvents !== (before?.removesEvents ?? false)) this.deleted = undefined;
    if (before || position !== '' || removesEvents) this.deletions.set(stream, { removesEvents, position });
    if (removesEvents && position > this.lastDeletionAt) this.lastDeletionAt = position;
  }

  /** True if the record is one of our events. A record that deletes some of them is noted. */
  private noteAndFilter(record: RecordedEvent): boolean {
    const deletion = this.layout.deletionIn(record);
    if (deletion && positionOf(record) > (this.deletions.get(deletion.stream)?.position ?? ''))
      this.noteDeletion(deletion.stream, deletion.removesEvents, positionOf(record));
    return this.layout.isInLog(record);
  }

  /** Whether the event at a position may be gone because its stream was deleted later, and then scavenged. */
  private async mayBeScavenged(position: Position): Promise<boolean> {
    for (let from: Position | undefined = position; from !== undefined && this.lastDeletionAt <= position;) {
      const { last, isFull }: Page = await this.readPage('forwards', from, MAX_PAGE_RECORDS, false);
      from = isFull ? last : undefined;
    }
    return this.lastDeletionAt > position;
  }

  /** The position of the server's last record, whoever wrote it. */
  async serverEnd(): Promise<Position | undefined> {
    return (await this.page('backwards', undefined, 1, false)).last;
  }

  async head(): Promise<Position | undefined> {
    let from: Position | undefined;
    for (let size = MIN_PAGE_RECORDS; ; size = Math.min(size * 4, MAX_PAGE_RECORDS)) {
      const { entries, last, isFull } = await this.page('backwards', from, size, false);
      if (entries.length > 0 || !isFull) return entries[0]?.position;
      from = last;
    }
  }

  /** At most `limit` entries beyond a position, or from the edge at which this direction begins. */
  async read(direction: Direction, beyond: Position | undefined, limit: number): Promise<LogEntry[]> {
    const found: LogEntry[] = [];
    let from = beyond;
    // Most events have a payload record before them.
    for (let size = MIN_PAGE_RECORDS + 2 * limit; found.length < limit; size *= 2) {
      const isSaved = from !== undefined && from === beyond;
      const { entries, last, isFull } = await this.page(
        direction,
        from,
        Math.min(size, MAX_PAGE_RECORDS),
        isSaved,
      );
      found.push(...entries);
      if (!isFull) break;
      from = last;
    }
    return found.slice(0, limit);
  }

  /**
   * Reads one page of `$all`. With `isSaved`, `from` is a position that a caller kept, and a page forwards must
   * begin with one of our events at exactly that position, unless a scavenge has removed it.
   * A page backwards begins before it.
   */
  private async page(
    direction: Direction,
    from: Position | undefined,
    maxCount: number,
    isSaved: boolean,
  ): Promise<Page> {
    const page = await this.readPage(direction, from, maxCount, isSaved);
    const isMissing = isSaved && direction === 'forwards' && !page.hasFrom;
    if (isMissing && !(await this.mayBeScavenged(from ?? ''))) throw unknownPosition();
    return page;
  }

  private readPage(
    direction: Direction,
    from: Position | undefined,
    maxCount: number,
    isSaved: boolean,
  ): Promise<Page> {
    const { connection, layout } = this;
    const edge = direction === 'forwards' ? 'start' : 'end';
    const fromPosition = from === undefined ? edge : toServerPosition(from);
    return connection.retrying(async () => {
      const entries: LogEntry[] = [];
      const seen = { count: 0, last: from, hasFrom: false };
      const visit = (record: RecordedEvent) => {
        seen.count++;
        seen.last = positionOf(record);
        if (!this.noteAndFilter(record)) return;
        if (seen.last === from) seen.hasFrom = true;
        else entries.push(layout.toEntry(record));
      };
      const options = { ...connection.callOptions, direction, fromPosition, maxCount } as const;
      await connection
        .read(() => connection.client.readAll(options), visit)
        .catch((error: unknown) => {
          const { code } = Object(error) as { code?: number };
          const isInsideRecord = messageOf(error).includes('InvalidPosition');
          throw isSaved && (code === GRPC_INVALID_ARGUMENT || isInsideRecord) ? unknownPosition() : error;
        });
      return { entries, last: seen.last, isFull: seen.count === maxCount, hasFrom: seen.hasFrom };
    });
  }

  /** Resumes only after the last entry that it yielded. The server's checkpoints run ahead of its events. */
  async *tail(after: Position | undefined, signal: AbortSignal): AsyncIterable<LogEntry[]> {
    const isOver = () => signal.aborted || this.connection.closed.aborted;
    while (!isOver()) {
      try {
        if (after !== undefined) await this.requireInLog(after);
        if (isOver()) return;
        for await (const entries of this.follow(after, signal)) {
          after = entries.at(-1)?.position;
          yield entries;
        }
      } catch (error) {
        if (isOver()) return;
        if (isPermanent(error)) throw error;
        const refusal = this.connection.describeRefusal(error);
        if (refusal) throw new InputError(refusal);
        this.onTailOutage(error);
      }
      if (!isOver()) await sleep(RESUBSCRIBE_DELAY_MS);
    }
  }

  /** A subscription from beyond the end reports no error, and skips events until the log gets there. */
  private async requireInLog(position: Position): Promise<void> {
    if (position > ((await this.serverEnd()) ?? '')) throw unknownPosition();
    await this.page('forwards', position, 1, true);
  }

  /** One subscription, until it is dropped, aborted or quiet for long. */
  private async *follow(after: Position | undefined, signal: AbortSignal): AsyncIterable<LogEntry[]> {
    const { connection, layout } = this;
    const filter: Filter = {
      filterOn: 'streamName',
      prefixes: [layout.logPrefix],
      checkpointInterval: 32,
      // A sign of life while the server passes over records that are not ours.
      checkpointReached: () => void watchdog.refresh(),
    };
    const fromPosition = after === undefined ? 'start' : toServerPosition(after);
    const subscription = connection.client.subscribeToAll(
      { ...connection.callOptions, fromPosition, filter },
      { highWaterMark: TAIL_BATCH_SIZE },
    );
    const ending = new AbortController();
    const end = () => {
      ending.abort();
      subscription.destroy();
    };
    const fail = () =>
      subscription.destroy(new StoreUnavailableError(new DeadlineError(connection.timeoutMs).message));
    let watchdog = setTimeout(fail, connection.timeoutMs);
    subscription.on('error', () => undefined);
    subscription.once('confirmation', () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(end, connection.timeoutMs * QUIET_TIMEOUTS);
    });
    for (const reason of [signal, connection.closed])
      reason.addEventListener('abort', end, { signal: ending.signal });

    try {
      for await (const first of subscription) {
        watchdog.refresh();
        const batch = [first];
        while (batch.length < TAIL_BATCH_SIZE && subscription.readableLength > 0) {
          const next = subscription.read() as AllStreamResolvedEvent | null;
          if (!next) break;
          batch.push(next);
        }
        const entries = batch.flatMap(({ event }) =>
          event && this.noteAndFilter(event) ? [layout.toEntry(event)] : [],
        );
        if (entries.length > 0) yield entries;
      }
    } catch (error) {
      if (!ending.signal.aborted) throw error;
    } finally {
      end();
      clearTimeout(watchdog);
      // Leaving the loop does not end the call, and a connection holds only so many.
      subscription.unsubscribe().catch(() => undefined);
    }
  }
}
