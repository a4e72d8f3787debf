import { setMaxListeners } from 'node:events';
import { TOPICS } from '@countersign/bus';
import { operationIdOfStream } from '@countersign/core';
import type { RunningService } from '@countersign/process';
import { skippingObsoleteWakes, startWorker } from '@countersign/work';
import { joinDrills } from './drills.ts';
import type { Executor } from './executor.ts';
import { alertUnsentWrites } from './send.ts';
import { advanceOperation } from './step.ts';

export async function startExecutor(context: Omit<Executor, 'shutdown' | 'unsent'>): Promise<RunningService> {
  const shutdown = new AbortController();
  setMaxListeners(0, shutdown.signal);
  const executor = { ...context, shutdown: shutdown.signal, unsent: new Set<() => void>() };
  const stopWatching = alertUnsentWrites(executor);
  const worker = await startWorker(
    executor,
    TOPICS.executions,
    skippingObsoleteWakes(executor, (operationId) => advanceOperation(executor, operationId)),
  );
  const stopFollowing = executor.watcher.onEvent(({ stream }) =>
    worker.noteChange(operationIdOfStream(stream) ?? ''),
  );
  const drills = await joinDrills(executor);
  return {
    async stop() {
      await worker.stop();
      shutdown.abort();
      stopWatching();
      stopFollowing();
      await drills.stop();
    },
  };
}
