import { InputError, type SignedEvent } from '@countersign/core';
import type { Position as ServerPosition, RecordedEvent } from '@eventstore/db-client';
import { entryAt, eventAt, type Place } from '../placement.ts';
import type { LogEntry, Position } from '../port.ts';

/** As many as the largest 64-bit number has, so that positions sort as strings. */
const POSITION_DIGITS = 20;
const TOMBSTONE = '$streamDeleted';

/**
 * The names of one log's streams in a server. No prefix is the start of another, in this or any other namespace.
 */
export class StreamLayout {
  readonly logPrefix: string;
  private readonly payloadPrefix: string;

  constructor(namespace: string) {
    if (!/^[a-z0-9-]{0,64}$/.test(namespace)) {
      throw new InputError('An event store namespace is at most 64 lower-case letters, digits and hyphens.');
    }
    const root = namespace ? `countersign.${namespace}.` : 'countersign.';
    this.logPrefix = `${root}log:`;
    this.payloadPrefix = `${root}payload:`;
  }

  logStream(stream: string): string {
    return this.logPrefix + stream;
  }

  /**
   * Writers that race for one revision share this stream, so erasing the winner's payload erases the losers' too.
   */
  payloadStream({ stream, revision }: Pick<SignedEvent, 'stream' | 'revision'>): string {
    return `${this.payloadPrefix}${stream}:${revision}`;
  }

  /** It is among the payloads, so that access rules need no third prefix. */
  get copyMarkStream(): string {
    return `${this.payloadPrefix}copy`;
  }

  isInLog({ streamId, type }: RecordedEvent): boolean {
    return streamId.startsWith(this.logPrefix) && type !== TOMBSTONE;
  }

  /**
   * If this is a tombstone or metadata for one of our streams, says whether it removes events. New metadata
   * replaces the old, so a later record can take a deletion back.
   */
  deletionIn({
    streamId,
    type,
    data,
  }: RecordedEvent): { stream: string; removesEvents: boolean } | undefined {
    const prefix = type === TOMBSTONE ? this.logPrefix : `$$${this.logPrefix}`;
    if (!streamId.startsWith(prefix)) return undefined;
    // A soft delete is a `$tb` too. The client hands over bytes unless the record is marked as JSON.
    const text = data instanceof Uint8Array ? Buffer.from(data).toString() : JSON.stringify(data);
    const removesEvents = type === TOMBSTONE || /"\$(tb|maxAge|maxCount)"\s*:\s*[1-9]/.test(text);
    return { stream: streamId.slice(prefix.length), removesEvents };
  }

  private placeOf({ streamId, revision }: RecordedEvent): Place {
    return { stream: streamId.slice(this.logPrefix.length), revision: Number(revision) };
  }

  /** The caller must still verify the event's signature. */
  toEvent(record: RecordedEvent): SignedEvent {
    return eventAt(this.placeOf(record), record.data);
  }

  toEntry(record: RecordedEvent): LogEntry {
    return entryAt(positionOf(record), this.placeOf(record), record.data);
  }
}

export function positionOf({ position }: RecordedEvent): Position {
  if (!position) throw new Error('The event store sent a record without its position.');
  return [position.commit, position.prepare]
    .map((part) => String(part).padStart(POSITION_DIGITS, '0'))
    .join('-');
}

export const unknownPosition = (): InputError =>
  new InputError(
    'A saved position is not in this log. The store was reset, restored or replaced: rebuild what was read from it.',
  );

export function toServerPosition(position: Position): ServerPosition {
  // The server's numbers are signed, so their first digit here is always zero.
  const [, commit, prepare] = /^(0\d{19})-(0\d{19})$/.exec(position) ?? [];
  if (!commit || !prepare) throw unknownPosition();
  return { commit: BigInt(commit), prepare: BigInt(prepare) };
}
