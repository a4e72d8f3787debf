import { join } from 'node:path';
import { setStop } from '@countersign/containment';
import { REAL_WORLD } from '@countersign/process';
import { withLog } from '../../packages/host/src/log.ts';

const inLog = ({ folder }, work) => withLog({ config: join(folder, 'countersign.yaml') }, work);

/** The public part of every event of an embedded deployment. */
export const eventsIn = (system) =>
  inLog(system, async ({ reader }) =>
    (await reader.store.readAll(undefined, 100_000)).map(({ event }) => event),
  );

export const setStopInLog = (system, stop) =>
  inLog(system, async (log) => ({
    id: await setStop({ ...log.signer('admin'), world: REAL_WORLD }, { reason: 'A test.', ...stop }),
  }));
