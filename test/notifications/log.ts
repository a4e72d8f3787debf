import { setStop } from '@countersign/containment';
import { REAL_WORLD } from '@countersign/process';

/** The public part of every event of a deployment. */
export const eventsIn = (system) =>
  system.inLog(async ({ reader }) =>
    (await reader.store.readAll(undefined, 100_000)).map(({ event }) => event),
  );

export const setStopInLog = (system, stop) =>
  system.inLog(async (log) => ({
    id: await setStop({ ...log.signer('admin'), world: REAL_WORLD }, { reason: 'A test.', ...stop }),
  }));
