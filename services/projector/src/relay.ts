import { startLoop, type RunningService } from '@countersign/process';
import type { Position } from '@countersign/store';
import { messageFor } from '@countersign/work';
import type { Projector } from './projector.ts';

const CURSOR = 'relay';
const RETRY_PAUSE_MS = 500;

/** Publishes every event that is not void, at least once: the cursor moves only after the bus has taken them. */
export async function startRelay({
  reader,
  bus,
  cursors,
  logger,
  busIsDurable,
}: Projector): Promise<RunningService> {
  // The in-process bus keeps no messages, so it starts from the log's end. The sweep finds any earlier work that is
  // still open.
  let position: Position | undefined = busIsDurable ? cursors.get(CURSOR) : await reader.store.head();
  return startLoop({ name: 'Publishing the log', pauseMs: RETRY_PAUSE_MS, logger }, async (signal) => {
    for await (const entries of reader.store.tail(position, signal)) {
      await reader.requireUnderstood(entries);
      const counting = await reader.voids.dropFrom(entries);
      if (counting.length > 0) await bus.publish(counting.map(({ event }) => messageFor(event)));
      position = entries.at(-1)?.position ?? position;
      if (busIsDurable && position) cursors.save(CURSOR, position);
    }
  });
}
