import { CHECKPOINTS, passOverDamage, type Checkpoint } from '@countersign/core';
import type { LogReader } from '@countersign/log';
import type { Position } from '@countersign/store';
import type { Cursors } from '@countersign/views';

/** Every event up to this cursor has been published, in the log's order. */
export const IN_ORDER = 'relay';
/** While history is being published behind the new events, this cursor follows the new ones. */
export const AHEAD = 'relay ahead';

interface Sources {
  readonly reader: LogReader;
  readonly cursors: Cursors;
}

export const isPublishingHistory = (cursors: Cursors): boolean =>
  (cursors.get(AHEAD) ?? '') > (cursors.get(IN_ORDER) ?? '');

/** The newest event that has been published. */
export const relayPosition = (cursors: Cursors): Position | undefined =>
  cursors.get(isPublishingHistory(cursors) ? AHEAD : IN_ORDER);

/** For the next checkpoint. It names an event, since a position would mean nothing in a copy of the log. */
export async function markOfPublished({ reader, cursors }: Sources): Promise<Checkpoint['published']> {
  const position = cursors.get(IN_ORDER);
  if (position === undefined) return (await reader.load(CHECKPOINTS))?.published;
  const [entry] = await reader.store.readAllBefore(position, 1);
  return entry && !entry.isMisplaced
    ? { stream: entry.event.stream, revision: entry.event.revision }
    : undefined;
}

/** How far the latest checkpoint says that the log has been published. */
export async function findPublished(reader: LogReader): Promise<Position | undefined> {
  const mark = (await reader.load(CHECKPOINTS).catch(passOverDamage))?.published;
  return mark && (await reader.store.entryAt(mark.stream, mark.revision).catch(passOverDamage))?.position;
}
