// The entry of the bundle: one seed in, what happened and what was violated out.
import { Actors } from './actors.ts';
import { aimOf } from './aims.ts';
import { checkRun } from './checks/index.ts';
import { findUnfinished } from './checks/progress.ts';
import { Cluster } from './cluster.ts';
import { configurationNamed, rulesOf } from './configurations.ts';
import { Faults } from './faults.ts';
import { eventsOf, History } from './history.ts';
import { install } from './install.ts';
import { kernel, startKernel } from './kernel.ts';
import { KeyFolder } from './keys.ts';
import { ModelNetwork } from './network.ts';
import { ModelLog } from './store.ts';
import { ModelTarget } from './target.ts';

/** How far apart clocks may be for `settles_within` and a key's retention to hold. */
const AGREED_SPREAD_MS = 2000;
const CLOCK_SPREADS_MS = [0, 0, 200, AGREED_SPREAD_MS, AGREED_SPREAD_MS, 16_000];
const BOOT_MS = 100;
/** Once faults stop, all work must end within this. */
const MAX_RECOVERY_MS = 120_000;
const LOOK_PAUSE_MS = 500;

const usualConfiguration = await configurationNamed('usual');

function setUp(aim) {
  const clockSpreadMs = aim ? 0 : kernel.random.pick(CLOCK_SPREADS_MS);
  kernel.note(`clocks within ${clockSpreadMs} ms`);
  const run = {
    deployedConfiguration: usualConfiguration,
    rulesOf,
    clockSpreadMs,
    clocksAgree: clockSpreadMs <= AGREED_SPREAD_MS,
    faults: new Faults(aim?.rates),
    history: new History(),
    keys: new KeyFolder(),
    tokens: new Map(),
    /** What the search index and the open work held at the end. */
    views: {},
    /** Plans something for an actor. Actors fall silent when the faults stop. */
    later: (delayMs, act) => kernel.after(delayMs, undefined, () => run.faults.isCalm || act()),
  };
  run.log = new ModelLog((stored, host) => run.actors.react(stored.event, run.history.add(stored, host)));
  run.target = new ModelTarget(run);
  run.network = kernel.network = new ModelNetwork(run);
  run.actors = new Actors(run, aim);
  run.cluster = new Cluster(run);
  install(run);
  run.cluster.deploy(usualConfiguration, 0);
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
  if (kernel.nowMs <= run.target.busyUntilMs) return 'a write is on its way';
  if (!run.cluster.isReady()) return 'a process is not ready';
  const [open] = findUnfinished(run);
  return open && `${open.id} is still ${open.status}`;
}

/** Work could also end because everything expires or is refused, so a new write must get through. */
function probe(run, goOn) {
  const { history, target, clocksAgree, deployedConfiguration } = run;
  const isBarred = history.activeStops().length > 0 || history.isHalted('stops');
  const isAllowed = run.rulesOf(deployedConfiguration.hash).policy.small.quorum === 0;
  const isRevoked = eventsOf(history, 'TokensRevoked').some(({ data }) =>
    data.tokenIds.includes('token_rival'),
  );
  if (isBarred || isRevoked || !isAllowed || !clocksAgree || !kernel.random.chance(0.25)) return goOn();
  const wish = { agent: 'rival', who: 'rival', action: 'plain', key: 'probe', size: 'small' };
  const intent = run.actors.propose({ ...wish, item: 'probe', spelling: 'probe' });
  const findLeft = () => {
    // A stop that was delayed before the faults ended may land only now.
    if (history.activeStops().length > 0 || intent.proposals[0]?.status === 'stopped') return undefined;
    if (!target.effects.some(({ write }) => write.item === 'probe'))
      return 'a new write does not get through';
    return findWorkLeft(run);
  };
  kernel.note('probed');
  return waitOut(findLeft, goOn);
}

function readViews(run, goOn) {
  function read(name, listStatuses) {
    const host = kernel.random.pick(run.cluster.hosts.filter((candidate) => candidate[name]));
    kernel.after(0, host, async () => {
      const sinceStep = kernel.step;
      // A catch-up that began among the faults may fail, but this one comes after it.
      const statuses = new Map(await listStatuses(host[name]));
      run.views[name] = { hostName: host.name, sinceStep, statuses };
    });
  }
  read('search', (search) =>
    search.askWhole(search.asking((rows) => rows.prepare('SELECT id, status FROM proposals').raw().all())),
  );
  read('openWork', async (openWork) =>
    (await openWork.all()).map(({ proposalId, status }) => [proposalId, status]),
  );
  const { views } = run;
  return waitOut(() => (views.search && views.openWork ? findWorkLeft(run) : 'the views are behind'), goOn);
}

/** `options.trace` is given a line for each thing that happens, and `options.without` names a mutation. */
export async function simulate(seed, options) {
  const { random } = startKernel(seed, options);
  const run = setUp(aimOf(seed));
  const finish = () => (kernel.isOver = true);
  kernel.after(BOOT_MS, undefined, () => run.actors.begin());
  const leastMs = run.actors.plot.rotates || run.actors.plot.converses ? 7000 : 4000;
  kernel.after(random.between(leastMs, random.pick([8000, 25_000])), undefined, () => {
    run.faults.isCalm = true;
    kernel.note('faults stop');
    waitOut(
      () => findWorkLeft(run),
      () => probe(run, () => readViews(run, finish)),
    );
  });
  await kernel.run();

  checkRun(run);
  for (const { status } of run.history.proposals.values()) kernel.note(`ended: ${status}`);
  const { violations, counts, step, nowMs } = kernel;
  return { violations, counts, steps: step, simulatedMs: nowMs };
}
