// The entry of the bundle: one seed in, what happened and what was violated out.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { Actors } from './actors.ts';
import { checkEffects } from './checks/effects.ts';
import { findUnfinished } from './checks/progress.ts';
import { checkRecord } from './checks/record.ts';
import { checkWrites } from './checks/writes.ts';
import { Cluster } from './cluster.ts';
import { aimOf, Faults } from './faults.ts';
import { History } from './history.ts';
import { kernel, startKernel } from './kernel.ts';
import { documentFor, RULES } from './rules.ts';
import { ModelLog } from './store.ts';
import { ModelTarget } from './target.ts';

/** How far apart clocks may be for `settles_within` and a key's retention to hold. */
const AGREED_SPREAD_MS = 2000;
const CLOCK_SPREADS_MS = [0, 0, 200, AGREED_SPREAD_MS, AGREED_SPREAD_MS, 16_000];
const BOOT_MS = 100;
/** Once faults stop, all work must end within this. */
const MAX_RECOVERY_MS = 120_000;
const LOOK_PAUSE_MS = 500;

async function loadConfigurations() {
  const folder = await mkdtemp(join(tmpdir(), 'countersign-simulation-'));
  const loaded = {};
  try {
    for (const [name, rules] of Object.entries(RULES)) {
      const file = join(folder, `${name}.yaml`);
      await writeFile(file, JSON.stringify(documentFor(rules), null, 2));
      loaded[name] = await loadConfiguration(file);
    }
  } finally {
    await rm(folder, { recursive: true });
  }
  return loaded;
}

const configurations = await loadConfigurations();
const rulesByHash = new Map(Object.keys(RULES).map((name) => [configurations[name].hash, RULES[name]]));

function setUp(aim) {
  const clockSpreadMs = aim ? 0 : kernel.random.pick(CLOCK_SPREADS_MS);
  kernel.note(`clocks within ${clockSpreadMs} ms`);
  const run = {
    configurations,
    deployedConfiguration: configurations.usual,
    rulesOf: (hash) => rulesByHash.get(hash),
    clockSpreadMs,
    clocksAgree: clockSpreadMs <= AGREED_SPREAD_MS,
    faults: new Faults(aim?.rates),
    history: new History(),
    viewedStatuses: new Map(),
    /** Plans something for an actor. Actors fall silent when the faults stop. */
    later: (delayMs, act) => kernel.after(delayMs, undefined, () => run.faults.isCalm || act()),
  };
  run.log = new ModelLog((stored, host) => run.actors.react(stored.event, run.history.add(stored, host)));
  run.target = kernel.target = new ModelTarget(run.faults, run);
  run.actors = new Actors(run, aim);
  run.cluster = new Cluster(run);
  run.cluster.deploy(configurations.usual, 0);
  return run;
}

/** Goes on once nothing is left to wait for, or says what was left when the time ran out. */
function waitOut(findLeft, goOn, deadlineMs = kernel.nowMs + MAX_RECOVERY_MS) {
  const left = findLeft();
  if (!left) return goOn();
  if (kernel.nowMs < deadlineMs)
    return kernel.after(LOOK_PAUSE_MS, undefined, () => waitOut(findLeft, goOn, deadlineMs));
  kernel.violate('progress', `Long after the last fault, ${left}.`);
  kernel.isOver = true;
}

function findWorkLeft(run) {
  if (!run.cluster.isReady()) return 'a process is not ready';
  if (run.target.travellingCount > 0) return 'a write is on its way';
  const [open] = findUnfinished(run);
  return open && `${open.id} is still ${open.status}`;
}

/** Work could also end because everything expires or is refused, so a new write must get through. */
function probe(run, goOn) {
  const { history, target, clocksAgree, deployedConfiguration } = run;
  const isBarred = history.activeStops().length > 0 || history.forgedStreams.has('stops');
  const isAllowed = run.rulesOf(deployedConfiguration.hash).policy.small.quorum === 0;
  if (isBarred || !isAllowed || !clocksAgree || !kernel.random.chance(0.25)) return goOn();
  const wish = { agent: 'rival', action: 'plain', key: 'probe', item: 'probe', size: 'small' };
  const intent = run.actors.propose(wish);
  const findLeft = () => {
    // A stop that was delayed before the faults ended may land only now.
    if (history.activeStops().length > 0 || intent.proposals[0]?.status === 'stopped') return undefined;
    if (!target.effects.some(({ name }) => name === 'probe')) return 'a new write does not get through';
    return findWorkLeft(run);
  };
  kernel.note('probed');
  return waitOut(findLeft, goOn);
}

function readViews(run, goOn) {
  const host = kernel.random.pick(run.cluster.hosts.filter(({ views }) => views));
  kernel.after(0, host, async () => {
    const sinceStep = kernel.step;
    // A catch-up that began among the faults may fail, but this one comes after it.
    await host.views.catchUp();
    const byId = new Map(host.views.db.prepare('SELECT id, status FROM proposals').raw().all());
    run.viewedStatuses.set(host.name, { sinceStep, byId });
  });
  waitOut(() => (run.viewedStatuses.size === 0 ? 'the views are behind' : findWorkLeft(run)), goOn);
}

/** `trace` is given a line for each thing that happens. */
export async function simulate(seed, trace) {
  const { random } = startKernel(seed, trace);
  const run = setUp(aimOf(seed));
  const finish = () => (kernel.isOver = true);
  kernel.after(BOOT_MS, undefined, () => run.actors.begin());
  kernel.after(random.between(4000, random.pick([8000, 25_000])), undefined, () => {
    run.faults.isCalm = true;
    kernel.note('faults stop');
    waitOut(
      () => findWorkLeft(run),
      () => probe(run, () => readViews(run, finish)),
    );
  });
  await kernel.run();

  for (const check of [checkWrites, checkEffects, checkRecord]) check(run);
  for (const { status } of run.history.proposals.values()) kernel.note(`ended: ${status}`);
  const { violations, counts, step, nowMs } = kernel;
  return { violations, counts, steps: step, simulatedMs: nowMs };
}
