import { underLoad } from '../harness/figures.js';
import { usage } from '../harness/processes.js';
import { IN_FLIGHT, SECONDS } from '../harness/settings.js';

export async function measureSpeed({ act, ledger, startedAtMs, orderCount }) {
  await act();
  const coldStartMs = performance.now() - startedAtMs;
  const atFirst = usage();
  await underLoad(act, { inFlight: IN_FLIGHT, warmUpSeconds: SECONDS / 2, seconds: 0 });
  const alone = await underLoad(act, { inFlight: 1, warmUpSeconds: SECONDS / 5 });
  const [before, countBefore] = [usage(), orderCount()];
  const together = await underLoad(act, { inFlight: IN_FLIGHT, warmUpSeconds: SECONDS / 3 });
  const loaded = usage();
  if (ledger.repeats > 0) throw new Error(`${ledger.repeats} payments were made twice.`);
  return {
    actionsPerSecond: together.perSecond,
    medianMs: alone.medianMs,
    p99Ms: alone.p99Ms,
    loadedMedianMs: together.medianMs,
    cpuMsPerAction: (loaded.cpuMs - before.cpuMs) / (orderCount() - countBefore),
    firstRssMb: atFirst.rssMb,
    loadedRssMb: loaded.rssMb,
    loadedPssMb: loaded.pssMb,
    coldStartMs,
  };
}
