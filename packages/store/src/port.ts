import type { EventMark, LostEventsError, SignedEvent, StoredEvent } from '@countersign/core';

/**
 * A place in the whole log. Later places sort later as strings; nothing else about them is promised,
 * and they do not survive a move to another store.
 */
export type Position = string;

export interface LogEntry {
  readonly position: Position;
  readonly event: SignedEvent;
  /**
   * Set if the event names another stream or revision than the one that holds it. Also set if the record is not an
   * event at all, and `event` is then an `unreadableEvent`.
   */
  readonly isMisplaced?: true;
  /** The stream that holds a misplaced record. */
  readonly heldIn?: string;
}

export interface ReadOptions {
  /** The most events to return. Fewer means that the stream's end was reached. */
  readonly limit?: number;
  /** Payloads may be large, so a caller that needs only some asks `attachPayloads` for those. */
  readonly withoutPayloads?: boolean;
}

export interface StoreOptions {
  /** The caller appends nothing. A store that is a file is then never created, and need not be writable. */
  readonly readOnly?: boolean;
  /** Called for each failure after which `tail` reconnects by itself. */
  readonly onTailOutage?: (error: unknown) => void;
}

/**
 * Every store keeps two promises, across all the processes that share it. `store.contract.ts` tests them.
 *
 * Reads are current: a read sees every append that was acknowledged before the read began.
 *
 * The log's order has no gaps: once a reader has seen an entry, no entry ever appears before it. Positions need
 * not be consecutive, but entries must become visible in the order of their positions. Readers resume after the
 * last position that they saw, so the relay, the views, checkpoints and the verifier would all miss a late entry
 * for good. A database sequence alone is not enough, because transactions may commit in another order than the
 * one in which they drew their numbers.
 *
 * Damage stays in its stream. `readAll`, `readAllBefore`, `tail` and `entryAt` give a record that is not an event as a
 * misplaced entry, and go on. `read`, `readLast` and `attachPayloads` throw `IntegrityError` for such a record, or for a
 * damaged payload. Damage is never reported as an outage. `placement.ts` and `rows.ts` do this for a store.
 */
export interface EventStore {
  /**
   * Durably appends a run of consecutive events to one stream, all or none, if the stream ends just before the
   * first one's revision. Repeating an append with the same event ids succeeds and writes nothing.
   *
   * Several runs are appended in order, up to the first that conflicts. A store that can do so flushes them once.
   */
  append(...runs: (readonly StoredEvent[])[]): Promise<'appended' | 'conflict'>;

  /**
   * A stream's events from a revision on, with their payloads. A missing stream is empty. `previousId` is the
   * event that the caller knows just before that revision: if it is gone, this throws `LostEventsError`.
   */
  read(
    stream: string,
    fromRevision?: number,
    previousId?: string,
    options?: ReadOptions,
  ): Promise<StoredEvent[]>;

  /** One event and its place in the whole log, never from a cache. */
  entryAt(stream: string, revision: number): Promise<LogEntry | undefined>;

  /**
   * Evidence in the store itself that the log as a whole cannot be relied on, as when it was replaced by a copy. That
   * holds back every write, so deleted rows and streams are reported apart, below. This and those two
   * methods are called for every batch of events, so they must be cheap.
   */
  findLoss(): Promise<LostEventsError | undefined>;

  /**
   * For a store that keeps a record of deletions: the streams that were deleted, cut short or set to expire, as far as
   * this connection has read the log. It asks the server about the `suspects`. It returns the same set until that changes.
   */
  findDeletedStreams?(suspects?: readonly string[]): Promise<ReadonlySet<string>>;

  /**
   * For a store with consecutive positions: how many rows before its last one were deleted. The count may be an old one,
   * unless `afresh` is set. Such a store has `countRowsUpTo` too.
   */
  countMissingRows?(afresh?: boolean): Promise<number>;

  /** For each mark, how many rows its stream has from revision 0 to that one. It is called only when rows are missing. */
  countRowsUpTo?(marks: readonly EventMark[]): Promise<number[]>;

  /** For a store that can tell when it has been replaced by a copy: `restore` has run, so `findLoss` need no longer say so. */
  acceptRollback?(): Promise<void>;

  /** The mark is kept outside the log, since a part of a log looks like a whole one. */
  markAsUnfinishedCopy(isUnfinished: boolean): Promise<void>;

  isUnfinishedCopy(): Promise<boolean>;

  readLast(stream: string): Promise<StoredEvent | undefined>;

  /** For a store to which each read costs much, however little it finds: a short wait in which more callers can join one. */
  gatherReaders?(): Promise<void>;

  /** At most `limit` entries after a position, or from the start. Fewer means the end was reached. */
  readAll(after: Position | undefined, limit: number): Promise<LogEntry[]>;

  /** At most `limit` entries before a position, or from the end, newest first. Fewer means the start was reached. */
  readAllBefore(before: Position | undefined, limit: number): Promise<LogEntry[]>;

  /** Adds to each event its payload, unless that was erased. This is cheaper than reading whole streams. */
  attachPayloads(events: readonly SignedEvent[]): Promise<StoredEvent[]>;

  /**
   * Yields the entries after a position in batches, then waits for more until `signal` aborts. It survives
   * outages.
   */
  tail(after: Position | undefined, signal: AbortSignal): AsyncIterable<LogEntry[]>;

  /** The position of the last entry, if there is one. */
  head(): Promise<Position | undefined>;

  /**
   * For a store whose accounts have rights: throws an `InputError` that names the missing right if `erasePayloads` would be
   * refused. It removes no payload. Every erasure calls it before it records anything.
   */
  requireRightToErase?(): Promise<void>;

  /** Removes these events' private payloads for good. Repeating it is harmless. */
  erasePayloads(events: readonly SignedEvent[]): Promise<void>;

  close(): Promise<void>;
}
