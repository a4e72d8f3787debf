import { repeated, rounded, underLoad } from '../harness/figures.js';
import { endProcess, usage } from '../harness/processes.js';
import { IN_FLIGHT, SCALE_EVENTS, SECONDS, SOAK_SECONDS } from '../harness/settings.js';
import { onStage } from '../harness/stage.js';

const WAITING = 10_000;
const EVENTS_PER_ACTION = 7;
const SOAK_SAMPLES = 10;
const MAX_FILL_SECONDS = 3600;

async function times(count, call) {
  const keepCalling = async () => {
    while (count-- > 0) await call();
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, keepCalling));
}

/** In a process that has just started, so that a small log and a large one are compared alike. */
async function throughput({ act, startedAtMs }) {
  await act();
  const firstResultMs = performance.now() - startedAtMs;
  const { perSecond } = await underLoad(act, { inFlight: IN_FLIGHT, warmUpSeconds: SECONDS });
  return { actionsPerSecond: perSecond, firstResultMs };
}

async function onFullLog({ client, ledger, submit, act }) {
  await times(Math.ceil(SCALE_EVENTS / EVENTS_PER_ACTION), act);
  await times(WAITING, submit);
  const before = await client.countEventsAndWaiting();
  const afterKill = await repeated(async () => {
    await endProcess(client.worker, 'SIGKILL');
    const startedAtMs = performance.now();
    await client.restart();
    return throughput({ act, startedAtMs });
  });
  const soak = { actionsPerSecond: [], rssMb: [] };
  while (soak.rssMb.length < SOAK_SAMPLES) {
    const load = { inFlight: IN_FLIGHT, warmUpSeconds: 0, seconds: SOAK_SECONDS / SOAK_SAMPLES };
    soak.actionsPerSecond.push(rounded((await underLoad(act, load)).perSecond));
    soak.rssMb.push(rounded(usage().rssMb));
  }
  if (ledger.repeats > 0) throw new Error(`${ledger.repeats} payments were made twice.`);
  return { before, afterKill, soak, after: await client.countEventsAndWaiting() };
}

/** Fills the log through the API, so that the log, its checkpoints and its views are all as use leaves them. */
export const measureScale = async (name) => ({
  empty: await repeated(() => onStage(name, throughput)),
  full: await onStage(name, onFullLog, MAX_FILL_SECONDS + SOAK_SECONDS),
});
