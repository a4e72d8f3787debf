import { setMaxListeners } from 'node:events';
import { TOPICS } from '@countersign/bus';
import { startWorker, type RunningService } from '@countersign/runtime';
import { joinDrills } from './drills.ts';
import type { Executor } from './executor.ts';
import { advanceOperation } from './step.ts';

export async function startExecutor(context: Omit<Executor, 'shutdown'>): Promise<RunningService> {
  const shutdown = new AbortController();
  setMaxListeners(0, shutdown.signal);
  const executor = { ...context, shutdown: shutdown.signal };
  const worker = await startWorker(executor, TOPICS.executions, (operationId) =>
    advanceOperation(executor, operationId),
  );
  const drills = await joinDrills(executor);
  return {
    async stop() {
      await worker.stop();
      shutdown.abort();
      await drills.stop();
    },
  };
}
