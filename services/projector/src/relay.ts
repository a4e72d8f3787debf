import { TOPICS, type Message } from '@countersign/bus';
import { TimeSlicer, pause, startLoop, type RunningService } from '@countersign/process';
import type { LogEntry, Position } from '@countersign/store';
import { LOG_START } from '@countersign/views';
import { messageFor, TOPIC_OF } from '@countersign/work';
import type { Projector } from './projector.ts';
import { AHEAD, findPublished, IN_ORDER, isPublishingHistory } from './published.ts';

const BATCH_SIZE = 500;
const RETRY_PAUSE_MS = 500;
/** Whoever appends an event wakes the next service itself, so the relay can let events gather between its sends. */
const GATHER_MS = 25;
const OPEN_WORK_POLL_MS = 200;

const WAKING_TOPICS = new Set(Object.values(TOPIC_OF));

async function countingAmong({ reader }: Projector, entries: readonly LogEntry[]): Promise<LogEntry[]> {
  await reader.requireUnderstood(entries);
  return (await reader.voids.dropFrom(entries)).filter(({ isMisplaced }) => !isMisplaced);
}

const messagesFor = (entries: readonly LogEntry[]) => entries.map(({ event }) => messageFor(event));

async function publish({ bus }: Projector, messages: readonly Message[]): Promise<void> {
  if (messages.length > 0) await bus.publish(messages);
}

/** A proposal that has ended must wake no service, or live work would queue behind the whole of history. */
function withoutNeedlessWakes({ openWork }: Projector, messages: readonly Message[]): Message[] {
  const idOf = ({ event }: Message) => event.data.proposalId as string;
  const wakes = messages.filter(({ topic }) => WAKING_TOPICS.has(topic));
  const open = openWork.openAmong(wakes.map(idOf).filter((id) => typeof id === 'string'));
  return messages.map((message) =>
    WAKING_TOPICS.has(message.topic) && !open.has(idOf(message))
      ? { ...message, topic: TOPICS.events }
      : message,
  );
}

/** Without a cursor, the relay goes on where a checkpoint says. Failing that, it begins with the newest events. */
async function findPlace({ reader, cursors }: Projector): Promise<void> {
  if ((cursors.get(IN_ORDER) ?? cursors.get(AHEAD)) !== undefined) return;
  const published = await findPublished(reader);
  if (published !== undefined) {
    cursors.save(IN_ORDER, published);
    return;
  }
  const start = (await reader.store.readAllBefore(undefined, BATCH_SIZE))[BATCH_SIZE - 1];
  if (start) cursors.save(AHEAD, start.position);
}

/**
 * Publishes new events as they come, and history between them, oldest first. History runs on through the new events,
 * so that the last copy of each event comes in the log's order.
 */
async function publishHistory(projector: Projector, signal: AbortSignal): Promise<void> {
  const { reader, cursors, openWork } = projector;
  const slicer = new TimeSlicer();
  function advance(cursor: string, entries: readonly LogEntry[]): void {
    const last = entries.at(-1);
    if (last) cursors.save(cursor, last.position);
  }
  while (isPublishingHistory(cursors) && !signal.aborted) {
    const fresh = await reader.store.readAll(cursors.get(AHEAD), BATCH_SIZE);
    await publish(projector, messagesFor(await countingAmong(projector, fresh)));
    advance(AHEAD, fresh);
    if (fresh.length === BATCH_SIZE) continue;
    if (!openWork.isComplete()) {
      await pause(OPEN_WORK_POLL_MS, signal);
      continue;
    }
    const ahead = cursors.get(AHEAD) ?? '';
    const old = (await reader.store.readAll(cursors.get(IN_ORDER), BATCH_SIZE)).filter(
      ({ position }) => position <= ahead,
    );
    await publish(
      projector,
      withoutNeedlessWakes(projector, messagesFor(await countingAmong(projector, old))),
    );
    advance(IN_ORDER, old);
    await slicer.rest();
  }
}

/** Publishes every event that is not void, at least once: the cursor moves only after the bus has taken them. */
export async function startRelay(projector: Projector): Promise<RunningService> {
  const { reader, cursors, followers, logger, busIsDurable } = projector;
  // The in-process bus keeps no messages, so it starts from the log's end. The sweep finds any earlier work that is
  // still open.
  let position: Position | undefined = busIsDurable ? undefined : await reader.store.head();
  return startLoop(
    { name: 'Publishing the log', pauseMs: RETRY_PAUSE_MS, logger, isEndless: true },
    async (signal) => {
      if (busIsDurable) {
        await findPlace(projector);
        await publishHistory(projector, signal);
        position = cursors.get(IN_ORDER);
      }
      for await (const entries of reader.store.tail(position, signal)) {
        const counting = await countingAmong(projector, entries);
        await publish(projector, messagesFor(counting));
        const after = position ?? LOG_START;
        position = entries.at(-1)?.position ?? after;
        for (const follower of followers) follower.hear(after, position, counting);
        if (busIsDurable) cursors.save(IN_ORDER, position);
        if (entries.length < BATCH_SIZE) await pause(GATHER_MS, signal);
      }
    },
  );
}
