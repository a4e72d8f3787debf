import { CHECKPOINTS } from '@countersign/core';
import type { LogReader } from '@countersign/log';
import { pace } from '@countersign/process';
import type { Position } from '@countersign/store';

const BATCH_SIZE = 500;

/**
 * The place just before the last event that the latest checkpoint counted. It is near the log's end, so a new projector
 * looks for it from there, and need not read the whole log before it signs.
 */
export async function findLastCounted(reader: LogReader, signal: AbortSignal): Promise<Position | undefined> {
  const lastEventId = (await reader.load(CHECKPOINTS))?.lastEventId;
  if (lastEventId === undefined) return undefined;
  for (let before: Position | undefined, isPassed = false; ;) {
    await pace(signal);
    const entries = await reader.store.readAllBefore(before, BATCH_SIZE);
    for (const { position, event } of entries) {
      if (isPassed) return position;
      isPassed = event.id === lastEventId;
      before = position;
    }
    if (entries.length < BATCH_SIZE) return undefined;
  }
}
