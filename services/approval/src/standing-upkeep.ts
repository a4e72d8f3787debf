import { listedStanding } from '@countersign/containment';
import { ACTIVATIONS, endStanding, IntegrityError, lineageOf, STANDING } from '@countersign/core';
import { startLoop, type RunningService } from '@countersign/process';
import { lapseUnder } from '@countersign/rules';
import type { Approval } from './approval.ts';

const PAUSE_MS = 250;

/** False if this process does not hold the active configuration yet. */
async function endOutdated(approval: Approval): Promise<boolean> {
  const { journal, world } = approval;
  const configuration = await approval.configuration.active();
  if (!configuration) return false;
  for await (const state of listedStanding(approval, configuration)) {
    const cause = lapseUnder(configuration, state);
    if (cause !== 'authority_lost' && cause !== 'redefined') continue;
    await journal.record(STANDING, (register) =>
      endStanding(register, state.origin, { cause, nowMs: world.nowMs() }),
    );
  }
  return true;
}

/**
 * Records the end of the standing approvals that a new configuration has voided. They cover nothing whether or not this
 * has run. It keeps them from coming back when the role or the rule is put back.
 */
export function startEndingOutdatedStanding(approval: Approval): RunningService {
  const { watcher, logger } = approval;
  let [activationCount, checkedCount] = [1, 0];
  const stopListening = watcher.onEvent(({ stream }) => {
    if (lineageOf(stream) === ACTIVATIONS.name) activationCount++;
  });
  const loop = startLoop(
    { name: 'Ending outdated standing approvals', pauseMs: PAUSE_MS, logger },
    async () => {
      const count = activationCount;
      if (count === checkedCount) return;
      // A register that cannot be trusted covers nothing.
      const isDone = await endOutdated(approval).catch((error: unknown) => {
        if (!(error instanceof IntegrityError)) throw error;
        return true;
      });
      if (isDone) checkedCount = count;
    },
  );
  return {
    ...loop,
    stop() {
      stopListening();
      return loop.stop();
    },
  };
}
