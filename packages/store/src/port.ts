import type { LostEventsError, SignedEvent, StoredEvent } from '@countersign/core';

/**
 * A place in the whole log. Later places sort later as strings; nothing else about them is promised,
 * and they do not survive a move to another store.
 */
export type Position = string;

export interface LogEntry {
  readonly position: Position;
  readonly event: SignedEvent;
}

/** Every read sees every append that was acknowledged before the read began, in any process. */
export interface EventStore {
  /**
   * Durably appends consecutive events to one stream, all or none, if the stream ends just before the
   * first one's revision. Repeating an append with the same event ids succeeds and writes nothing.
   */
  append(events: readonly StoredEvent[]): Promise<'appended' | 'conflict'>;

  /**
   * A stream's events from a revision on, with their payloads. A missing stream is empty. `previousId` is the
   * event that the caller knows just before that revision: if it is gone, this throws `LostEventsError`.
   */
  read(stream: string, fromRevision?: number, previousId?: string): Promise<StoredEvent[]>;

  /** One event and its place in the whole log, never from a cache. */
  entryAt(stream: string, revision: number): Promise<LogEntry | undefined>;

  /** What the store itself shows of deleted events. A server shows it only in the part of the log that was read. */
  findLoss(): Promise<LostEventsError | undefined>;

  readLast(stream: string): Promise<StoredEvent | undefined>;

  /** At most `limit` entries after a position, or from the start. Fewer means the end was reached. */
  readAll(after: Position | undefined, limit: number): Promise<LogEntry[]>;

  /** These events of the log with their payloads, where they still have them. It saves reading whole streams. */
  attachPayloads?(events: readonly SignedEvent[]): Promise<StoredEvent[]>;

  /** As `readAll`, in batches, then waits for more until `signal` aborts. It outlives outages. */
  tail(after: Position | undefined, signal: AbortSignal): AsyncIterable<LogEntry[]>;

  /** The position of the last entry, if there is one. */
  head(): Promise<Position | undefined>;

  /** Removes these events' private payloads for good. Repeating it is harmless. */
  erasePayloads(events: readonly SignedEvent[]): Promise<void>;

  close(): Promise<void>;
}
