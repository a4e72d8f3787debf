import {
  FORMAT_VERSION,
  hasEventForm,
  IntegrityError,
  isJsonObject,
  NOT_AN_EVENT,
  unreadableEvent,
  type SignedEvent,
} from '@countersign/core';
import type { LogEntry, Position } from './port.ts';

/** Where a store holds a record, whatever the record says of itself. */
export interface Place {
  readonly stream: string;
  readonly revision: number;
}

function eventIn({ stream, revision }: Place, value: unknown): SignedEvent | undefined {
  if (hasEventForm(value)) return value;
  // A later format need not have the form that this release knows, and must not be passed over as damage.
  const { format, stream: named } = isJsonObject(value) ? value : {};
  return typeof format === 'number' && format > FORMAT_VERSION && named === stream
    ? { ...unreadableEvent(stream, revision), format }
    : undefined;
}

/** For a read of one stream. The caller must still verify the event. */
export function eventAt(place: Place, value: unknown): SignedEvent {
  const event = eventIn(place, value);
  if (event) return event;
  throw new IntegrityError(place.stream, place.revision, NOT_AN_EVENT);
}

/** For a read of the whole log, which no record may end. */
export function entryAt(position: Position, place: Place, value: unknown): LogEntry {
  const { stream, revision } = place;
  const event = eventIn(place, value);
  return event?.stream === stream && event.revision === revision
    ? { position, event }
    : { position, event: event ?? unreadableEvent(stream, revision), isMisplaced: true, heldIn: stream };
}
