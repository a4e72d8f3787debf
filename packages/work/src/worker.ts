import type { Topic } from '@countersign/bus';
import { nextWorkOf, operationIdOfStream, operationStream, proposalAtWork } from '@countersign/core';
import type { ServiceContext } from '@countersign/service';
import { reaches, Scheduler } from './scheduler.ts';
import { WorkQueue, type WorkHandler } from './work-queue.ts';

export type { WorkHandler };

/**
 * Most work is announced twice, by the service that appended its event and by the relay. A wake is obsolete if memory
 * shows that the operation has moved on to another service since the wake's event.
 */
function isObsolete({ reader, key }: ServiceContext, operationId: string, revision = Infinity): boolean {
  const known = reader.remembered(operationStream(operationId));
  const proposal = reaches(known, revision) ? proposalAtWork(known.state) : undefined;
  return proposal !== undefined && nextWorkOf(proposal)?.service !== key.signer;
}

/** Calls `handle` for each operation that a topic's messages name. Nothing in a message is trusted. */
export async function startWorker(
  context: ServiceContext,
  topic: Topic,
  handle: WorkHandler,
  scheduler = new Scheduler(context),
): Promise<WorkQueue> {
  const handleUnlessObsolete: WorkHandler = (operationId, revision) =>
    isObsolete(context, operationId, revision) ? Promise.resolve(undefined) : handle(operationId, revision);
  const queue = new WorkQueue(handleUnlessObsolete, scheduler, context.logger);
  await context.bus.subscribe({
    topic,
    group: context.key.signer,
    onMessage({ key, event }) {
      scheduler.note(event);
      const operationId = operationIdOfStream(event.stream);
      if (operationId && !isObsolete(context, operationId, event.revision))
        queue.add(operationId, key, event.revision);
    },
  });
  return queue;
}
