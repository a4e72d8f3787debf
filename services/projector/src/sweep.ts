import type { Message } from '@countersign/bus';
import { operationIdOf, operationStream } from '@countersign/core';
import type { DueProposal } from '@countersign/search';
import { NEXT_TOPIC } from '@countersign/work';
import type { Projector } from './projector.ts';

const BATCH_SIZE = 500;

/** Wakes the next service for each open proposal that is due: lost messages, deadlines, leases, doubts. */
export async function sweep({ views, reader, bus, world }: Projector): Promise<void> {
  const wakeFor = async ({ id, status, lane }: DueProposal): Promise<Message[]> => {
    const last = await reader.voids.lastCounting(operationStream(operationIdOf(id) ?? '').name);
    const topic = NEXT_TOPIC[status];
    return last && topic
      ? [{ topic, key: topic === NEXT_TOPIC.approved ? lane : last.event.stream, event: last.event }]
      : [];
  };
  await views.catchUp();
  const nowMs = world.nowMs();
  for (let due = views.takeDue(nowMs, BATCH_SIZE); due.length > 0; due = views.takeDue(nowMs, BATCH_SIZE)) {
    await bus.publish((await Promise.all(due.map(wakeFor))).flat());
  }
}
