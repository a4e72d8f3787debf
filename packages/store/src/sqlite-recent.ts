import type { SignedEvent } from '@countersign/core';
import { LRUCache } from 'lru-cache';
import type { LogEntry } from './port.ts';

/** Enough for those who follow the log to find what they missed since their last turn. */
const MAX_ENTRIES = 4096;
const MAX_ENTRIES_LENGTH = 4 * 1024 * 1024;
const MAX_STREAMS = 1024;
const MAX_STREAMS_LENGTH = 1024 * 1024;
const ENTRIES_TO_DROP = 512;

/** The stream has no event past this revision. The event is there only if it is the whole of what was stored. */
export interface StreamEnd {
  readonly revision: number;
  /** Of the event at that revision, if it is known to be there. */
  readonly id?: string;
  readonly event?: SignedEvent;
  /** Of the event's text. */
  readonly length: number;
}

/** What one connection knows of the log's end without asking. It holds only while no other has committed. */
export class Recent {
  readonly ends = new LRUCache<string, StreamEnd>({
    max: MAX_STREAMS,
    maxSize: MAX_STREAMS_LENGTH,
    sizeCalculation: ({ event, length }) => (event ? length : 1),
  });

  private entries: { readonly entry: LogEntry; readonly length: number }[] = [];
  private totalLength = 0;
  private lastRowId = 0;

  /** `length` is that of the event's text. */
  add(rowId: number, entry: LogEntry, length: number): void {
    const { event } = entry;
    const whole = event.payloadHash === null ? event : undefined;
    this.ends.set(event.stream, { revision: event.revision, id: event.id, event: whole, length });
    this.entries.push({ entry, length });
    this.totalLength += length;
    this.lastRowId = rowId;
    if (this.entries.length <= MAX_ENTRIES && this.totalLength <= MAX_ENTRIES_LENGTH) return;
    for (const dropped of this.entries.splice(0, ENTRIES_TO_DROP)) this.totalLength -= dropped.length;
  }

  /** Nothing, if some of them are not here. */
  entriesAfter(rowId: number, limit: number): LogEntry[] | undefined {
    const start = this.entries.length - (this.lastRowId - rowId);
    if (start < 0 || this.entries.length === 0) return undefined;
    return this.entries.slice(start, start + limit).map(({ entry }) => entry);
  }

  clear(): void {
    // Clearing an LRU cache costs its whole capacity, and with other writers this happens all the time.
    for (const stream of [...this.ends.keys()]) this.ends.delete(stream);
    this.entries = [];
    this.totalLength = 0;
  }
}
