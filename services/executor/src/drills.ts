import { hostname } from 'node:os';
import { DRILL_TRIGGER, DRILL_WRITE, findKnownStop, placeInLineage, ROSTER, STOPS } from '@countersign/core';
import type { RosterEvent } from '@countersign/core';
import { randomHex, type RunningService } from '@countersign/process';
import type { Executor } from './executor.ts';
import { findStop } from './permission.ts';

/** Puts this executor on the roster, and answers each drill by the same check that guards a real write. */
export async function joinDrills(executor: Executor): Promise<RunningService> {
  const { journal, watcher, logger, world } = executor;
  const name = `${hostname()}:${process.pid}:${randomHex(world).slice(0, 4)}`;
  const record = (event: RosterEvent) =>
    journal
      .record(ROSTER, () => [event])
      .catch((error: unknown) => logger.warn({ err: error }, `Could not record ${event.type}.`));

  const answer = async (stopId: string, approvedAtRevision: number) => {
    // The event that woke us may be void.
    if (!findKnownStop(await executor.reader.load(STOPS), stopId)) return;
    const barred = (await findStop(executor, DRILL_WRITE, approvedAtRevision)) !== undefined;
    await record({ type: 'DrillAnswered', data: { executor: name, stopId, barred } });
  };
  const stopListening = watcher.onEvent(({ type, stream, revision, data: { trigger, stopId } }) => {
    if (type !== 'StopSet' || trigger !== DRILL_TRIGGER || typeof stopId !== 'string') return;
    answer(stopId, placeInLineage({ stream, revision }) - 1).catch((error: unknown) =>
      logger.error({ err: error }, 'Could not answer a drill.'),
    );
  });
  await record({ type: 'ExecutorJoined', data: { executor: name } });

  return {
    async stop() {
      stopListening();
      await record({ type: 'ExecutorLeft', data: { executor: name } });
    },
  };
}
