import type { Message } from '@countersign/bus';
import { nextWorkIn, operationStream } from '@countersign/core';
import { TOPIC_OF, type OpenProposal } from '@countersign/work';
import type { Projector } from './projector.ts';

const BATCH_SIZE = 500;

/**
 * Wakes the next service for each open proposal that is due, because a message was lost, a deadline or a lease has
 * passed, or its outcome is unknown.
 */
export async function sweep({ openWork, reader, bus, world }: Projector): Promise<void> {
  const wakeFor = async ({ operationId, status, lane }: OpenProposal): Promise<Message[]> => {
    const last = await reader.voids.lastCounting(operationStream(operationId).name);
    const work = nextWorkIn(status);
    if (!last || !work) return [];
    const key = work.service === 'executor' ? lane : last.event.stream;
    return [{ topic: TOPIC_OF[work.service], key, event: last.event }];
  };
  await openWork.catchUp();
  const nowMs = world.nowMs();
  const takeDue = () => openWork.takeDue(nowMs, BATCH_SIZE);
  for (let due = takeDue(); due.length > 0; due = takeDue()) {
    await bus.publish((await Promise.all(due.map(wakeFor))).flat());
  }
}
