import type { Topic } from '@countersign/bus';
import { operationIdOfStream } from '@countersign/core';
import type { ServiceContext } from '@countersign/service';
import { Scheduler } from './scheduler.ts';
import { WorkQueue, type WorkHandler } from './work-queue.ts';

export type { WorkHandler };

/** Calls `handle` for each operation that a topic's messages name. Nothing in a message is trusted. */
export async function startWorker(
  context: ServiceContext,
  topic: Topic,
  handle: WorkHandler,
  scheduler = new Scheduler(context),
): Promise<WorkQueue> {
  const queue = new WorkQueue(handle, scheduler, context.logger);
  await context.bus.subscribe({
    topic,
    group: context.key.signer,
    onMessage({ key, event }) {
      scheduler.note(event);
      const operationId = operationIdOfStream(event.stream);
      if (operationId) queue.add(operationId, key, event.revision);
    },
  });
  return queue;
}
