import { setMaxListeners } from 'node:events';
import { TOPICS } from '@countersign/bus';
import { operationIdOfStream } from '@countersign/core';
import type { RunningService } from '@countersign/process';
import { Scheduler, startWorker } from '@countersign/work';
import { joinDrills } from './drills.ts';
import type { Executor } from './executor.ts';
import { startEndingQueued } from './queued.ts';
import { alertUnsentWrites } from './send.ts';
import { advanceOperation } from './step.ts';
import { writePlacesOf } from './write-places.ts';

export async function startExecutor(
  context: Omit<Executor, 'scheduler' | 'stopping' | 'shutdown' | 'unsent'>,
): Promise<RunningService> {
  const [stopping, shutdown] = [new AbortController(), new AbortController()];
  setMaxListeners(0, stopping.signal, shutdown.signal);
  const scheduler = new Scheduler(context, writePlacesOf(context.configuration));
  const executor = {
    ...context,
    scheduler,
    stopping: stopping.signal,
    shutdown: shutdown.signal,
    unsent: new Set<() => void>(),
  };
  const stopWatching = alertUnsentWrites(executor);
  const worker = await startWorker(
    executor,
    TOPICS.executions,
    (operationId) => advanceOperation(executor, operationId),
    scheduler,
  );
  const stopFollowing = executor.watcher.onEvent((event) => {
    scheduler.note(event);
    worker.noteChange(operationIdOfStream(event.stream) ?? '');
  });
  const endingQueued = startEndingQueued(executor);
  const drills = await joinDrills(executor);
  return {
    async stop() {
      stopping.abort();
      await Promise.all([worker.stop(), endingQueued.stop()]);
      shutdown.abort();
      stopWatching();
      stopFollowing();
      await drills.stop();
    },
  };
}
