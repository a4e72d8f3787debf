import { startLoop, type RunningService } from '@countersign/process';
import { OpenWork } from '@countersign/work';
import type { Projector } from './projector.ts';

const PAUSE_MS = 1000;

/**
 * While the open work's file is locked or its disk is full, it learns of no new proposal, and none would expire or be
 * recovered. So for that long, a second open work is kept in memory and swept too.
 */
export function startSpareSweep(
  projector: Projector,
  startSweeping: (projector: Projector) => RunningService,
): RunningService {
  const { reader, logger } = projector;
  let spare: { readonly openWork: OpenWork; readonly sweeping: RunningService } | undefined;

  async function stopSpare(): Promise<void> {
    await spare?.sweeping.stop();
    await spare?.openWork.close();
    spare = undefined;
  }

  const loop = startLoop({ name: 'Standing in for the open work', pauseMs: PAUSE_MS, logger }, async () => {
    if (projector.openWork.isComplete()) await stopSpare();
    if (spare || !projector.openWork.isFailing) return;
    const openWork = new OpenWork(':memory:', { reader, logger });
    spare = { openWork, sweeping: startSweeping({ ...projector, openWork }) };
  });
  return { stop: () => loop.stop().then(stopSpare) };
}
