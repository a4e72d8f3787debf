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

/** Kills the server, starts it on a data folder, and measures it from there. */
async function afterKill({ client, act }, data) {
  await endProcess(client.worker, 'SIGKILL');
  const startedAtMs = performance.now();
  await client.restart(data);
  await act();
  const restartMs = performance.now() - startedAtMs;
  const { perSecond } = await underLoad(act, { inFlight: IN_FLIGHT, warmUpSeconds: SECONDS });
  return { restartMs, perSecond };
}

/** The two logs take turns, since a machine's speed may drift in the minutes that filling one takes. */
function compareWithEmpty(stage) {
  let copies = 0;
  return repeated(async () => {
    stage.client.copyData('empty', `empty-${++copies}`);
    const [empty, full] = [await afterKill(stage, `empty-${copies}`), await afterKill(stage, 'data')];
    return {
      emptyActionsPerSecond: empty.perSecond,
      fullActionsPerSecond: full.perSecond,
      emptyRestartMs: empty.restartMs,
      fullRestartMs: full.restartMs,
    };
  });
}

/** Fills the log through the API, so that the log, its checkpoints and its views are all as use leaves them. */
async function onFullLog(stage) {
  const { client, ledger, submit, act } = stage;
  await endProcess(client.worker);
  client.copyData('data', 'empty');
  await client.restart();
  await times(Math.ceil(SCALE_EVENTS / EVENTS_PER_ACTION), act);
  await times(WAITING, submit);
  const before = await client.countEventsAndWaiting();
  const compared = await compareWithEmpty(stage);
  const soak = { actionsPerSecond: [], rssMb: [] };
  while (soak.rssMb.length < SOAK_SAMPLES) {
    const load = { inFlight: IN_FLIGHT, warmUpSeconds: 0, seconds: SOAK_SECONDS / SOAK_SAMPLES };
    soak.actionsPerSecond.push(rounded((await underLoad(act, load)).perSecond));
    soak.rssMb.push(rounded(usage().rssMb));
  }
  if (ledger.repeats > 0) throw new Error(`${ledger.repeats} payments were made twice.`);
  return { before, ...compared, soak, after: await client.countEventsAndWaiting() };
}

export const measureScale = (name) => onStage(name, onFullLog, MAX_FILL_SECONDS + SOAK_SECONDS);
