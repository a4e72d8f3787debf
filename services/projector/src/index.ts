import { allOf, startLoop, type RunningService } from '@countersign/process';
import type { Projector } from './projector.ts';
import { startRelay } from './relay.ts';
import { startSpareSweep } from './spare-sweep.ts';
import { Sweep } from './sweep.ts';

export { relayPosition } from './published.ts';
export { startUpkeep } from './upkeep/index.ts';

const SWEEP_PAUSE_MS = 250;
/** Well within the time that a message gets before the sweep repeats it. Each look at the log is a call to the store. */
const OPEN_WORK_PAUSE_MS = 500;

function startSweeping(projector: Projector): RunningService {
  const { openWork, logger } = projector;
  const sweep = new Sweep(projector);
  return allOf(
    openWork.keepUpToDate(OPEN_WORK_PAUSE_MS),
    startLoop({ name: 'The sweep', pauseMs: SWEEP_PAUSE_MS, logger }, (signal) => sweep.run(signal)),
  );
}

export async function startProjector(projector: Projector): Promise<RunningService> {
  return allOf(
    // Only services listen on PostgreSQL's bus, and whoever appends an event wakes them.
    ...(projector.bus.kind === 'postgres' ? [] : [await startRelay(projector)]),
    startSweeping(projector),
    startSpareSweep(projector, startSweeping),
  );
}
