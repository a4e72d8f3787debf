// What the stores in SQL share. Whoever can write to the database can put any text in a row.
import { IntegrityError, type Payload, type SignedEvent, type StoredEvent } from '@countersign/core';
import { entryAt, eventAt, type Place } from './placement.ts';
import type { LogEntry, Position } from './port.ts';

export interface Row extends Place {
  readonly event: string;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's error would quote the text.
    return undefined;
  }
}

export const toPosition = (rowNumber: number | bigint | string): Position =>
  String(rowNumber).padStart(16, '0');

/** For `readAll`, `readAllBefore`, `tail` and `entryAt`. It never throws. */
export const entryOfRow = (rowNumber: number | bigint | string, row: Row): LogEntry =>
  entryAt(toPosition(rowNumber), row, parse(row.event));

/** For `attachPayloads`. Throws `IntegrityError` if the text is not JSON. */
export function withPayload(event: SignedEvent, text: string | null | undefined): StoredEvent {
  if (typeof text !== 'string') return { event };
  const payload = parse(text) as Payload | undefined;
  if (payload !== undefined) return { event, payload };
  throw new IntegrityError(event.stream, event.revision, 'its private payload is damaged');
}

/** For `read` and `readLast`. Throws `IntegrityError` if the row is not an event, or its payload is damaged. */
export const storedOfRow = (row: Row, payload: string | null | undefined): StoredEvent =>
  withPayload(eventAt(row, parse(row.event)), payload);
