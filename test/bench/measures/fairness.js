// A quiet agent's median for the gated action: alone, while another agent floods, and while another's target hangs.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { percentile, underLoad } from '../harness/figures.js';
import { eventually, send } from '../harness/http.js';
import { IN_FLIGHT, SECONDS } from '../harness/settings.js';
import { onStage } from '../harness/stage.js';

const CONFIGURATION = join(import.meta.dirname, 'fairness.yaml');
const FLOODS = [IN_FLIGHT, 512];
const HANGING_WRITES = 600;
/** An agent that thinks between its calls arrives unannounced each time, which is the harder case. */
const THINKING_MS = 100;

async function medianOf(act, pauseMs) {
  const durationsMs = [];
  for (const endMs = performance.now() + SECONDS * 1000; performance.now() < endMs;) {
    const startMs = performance.now();
    await act();
    durationsMs.push(performance.now() - startMs);
    if (pauseMs > 0) await sleep(pauseMs);
  }
  return percentile(durationsMs, 0.5);
}

/** Keeps `inFlight` calls going while `measure` runs. `measure` is given a function that counts those that ended. */
async function whileFlooding(call, inFlight, measure) {
  let [count, isOver] = [0, false];
  async function keepCalling() {
    for (; !isOver; count++) await call();
  }
  // The flood's connections must be open by then, or the quiet agent would borrow one that is still in the listen queue.
  const measuring = eventually(async () => count >= inFlight)
    .then(() => measure(() => count))
    .finally(() => (isOver = true));
  await Promise.all([measuring, ...Array.from({ length: inFlight }, keepCalling)]);
}

async function measure({ client, ledger, act }) {
  const busy = await client.bearerFor('busy');
  let busyCount = 0;
  async function actAsBusy() {
    const orderId = `busy-${++busyCount}`;
    await client.submit({ orderId, amount: 4200 }, busy);
    await client.approve(orderId);
    const result = await client.result(orderId);
    if (result?.orderId !== orderId) throw new Error(`${orderId} ended with ${JSON.stringify(result)}.`);
  }

  const figures = {};
  /** Gives the quiet agent's medians with and without pauses, and each as a multiple of its median alone. */
  async function measureQuiet(name, floodCount) {
    for (const [suffix, pauseMs] of Object.entries({ Paused: THINKING_MS, '': 0 })) {
      const [startMs, countBefore] = [performance.now(), floodCount?.()];
      const medianMs = (figures[`${name}${suffix}Ms`] = await medianOf(act, pauseMs));
      if (name !== 'alone') figures[`${name}${suffix}Times`] = medianMs / figures[`alone${suffix}Ms`];
      const seconds = (performance.now() - startMs) / 1000;
      if (floodCount) figures[`${name}${suffix}BusyPerSecond`] = (floodCount() - countBefore) / seconds;
    }
  }

  // The busy agent goes first, since it makes way for an agent that was active a moment ago.
  const lone = await underLoad(actAsBusy, { inFlight: IN_FLIGHT, warmUpSeconds: SECONDS / 2 });
  figures.loneBusyPerSecond = lone.perSecond;
  await measureQuiet('alone');
  for (const inFlight of FLOODS)
    await whileFlooding(actAsBusy, inFlight, (count) => measureQuiet(`flood${inFlight}`, count));

  for (let id = 0; id < HANGING_WRITES; id++) {
    const body = { action: 'report', args: { id: `${id}` }, key: `${id}` };
    await send(client.port, '/v1/proposals', body, busy);
  }
  await eventually(async () => ledger.reports > 0);
  await measureQuiet('hanging');
  // The server would wait for these writes before it stopped.
  ledger.answerReports();
  if (ledger.repeats > 0) throw new Error(`${ledger.repeats} payments were made twice.`);
  return figures;
}

export const measureFairness = (name) =>
  onStage(name, measure, 240 + 12 * SECONDS, { configuration: CONFIGURATION });
