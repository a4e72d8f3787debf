import { allOf, startLoop, type RunningService } from '@countersign/process';
import type { Projector } from './projector.ts';
import { startRelay } from './relay.ts';
import { sweep } from './sweep.ts';

export { startUpkeep } from './upkeep/index.ts';

const SWEEP_PAUSE_MS = 250;

export async function startProjector(projector: Projector): Promise<RunningService> {
  const { logger } = projector;
  return allOf(
    await startRelay(projector),
    startLoop({ name: 'The sweep', pauseMs: SWEEP_PAUSE_MS, logger }, () => sweep(projector)),
  );
}
