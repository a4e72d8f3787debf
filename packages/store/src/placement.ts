import type { SignedEvent } from '@countersign/core';
import type { LogEntry } from './port.ts';

/** Marks the entry if its event is not where it says that it is. A read of the stream that it names would not meet it. */
export function heldAt(stream: string, revision: number, entry: LogEntry): LogEntry {
  const named = Object(entry.event) as Partial<SignedEvent>;
  return named.stream === stream && named.revision === revision ? entry : { ...entry, isMisplaced: true };
}
