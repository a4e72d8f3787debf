import { setImmediate as yieldToOthers } from 'node:timers/promises';
import {
  isFinal,
  isOperationEventType,
  operationIdOfStream,
  operationStream,
  passOverDamage,
  TRANSITIONS,
} from '@countersign/core';
import { startLoop, type RunningService } from '@countersign/process';
import type { Executor } from './executor.ts';
import { jobFor } from './job.ts';
import { end } from './outcomes.ts';
import { reasonNotToSend } from './permission.ts';
import { WITHDRAWING_EVENTS } from './send.ts';

const PAUSE_MS = 250;

async function endIfForbidden(executor: Executor, operationId: string): Promise<void> {
  const operation = await executor.watcher.load(operationStream(operationId));
  const proposal = operation.at(-1);
  const configuration = await executor.configuration.active(executor.watcher);
  if (proposal?.status !== 'approved' || !configuration) return;
  const job = jobFor(executor, configuration, { operationId, operation, proposal });
  const ending = job.ok ? await reasonNotToSend(job.value) : job.reason;
  if (ending) await end({ executor, configuration, proposal }, ending);
}

/**
 * Ends the proposals that wait for a place once they are stopped, revoked or overdue. Their steps would do that too,
 * but only when a place comes free, which may take as long as a target hangs.
 */
export function startEndingQueued(executor: Executor): RunningService {
  const { scheduler, watcher, world, logger } = executor;
  /** The waiting steps that have been checked since the last stop or revocation. */
  let checked = new WeakSet<object>();
  const stopFollowing = watcher.onEvent(({ type, stream }) => {
    if (WITHDRAWING_EVENTS.includes(type)) checked = new WeakSet();
    if (type === 'ApprovalRequestedAgain' || (isOperationEventType(type) && isFinal(TRANSITIONS[type].to)))
      scheduler.reconsider(operationIdOfStream(stream) ?? '');
  });
  const loop = startLoop({ name: 'Ending queued proposals', pauseMs: PAUSE_MS, logger }, async (signal) => {
    for (const step of scheduler.waitingSteps()) {
      const [{ operationId, expiresAtMs = Infinity }, checkedNow] = [step, checked];
      if (signal.aborted) return;
      if (checkedNow.has(step) && world.nowMs() < expiresAtMs) continue;
      // One damaged stream must not keep the others waiting. Its own step reports it.
      await endIfForbidden(executor, operationId).catch(passOverDamage);
      checkedNow.add(step);
      await yieldToOthers();
    }
  });
  return {
    stop() {
      stopFollowing();
      return loop.stop();
    },
  };
}
