import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runCommand } from '../support/command.ts';
import { startBank } from './bank.ts';
import { findFaults } from './check.ts';
import { countBy, pickerFor } from './choices.ts';
import { startClients } from './clients.ts';
import { findSender, TOPOLOGIES } from './topologies.ts';

const CONFIG = join(import.meta.dirname, 'countersign.yaml');
const PATIENCE_MS = 90_000;
const OUTCOMES_BETWEEN_KILLS = [1, 2, 3, 5, 8];
const DELAYS_MS = Array.from({ length: 30 }, (_, index) => index);

/** In turn, so that a short run has some of each. `hold` gets the kill and the bank's commit. */
const MOMENTS = [
  { name: 'write held, committed before', hold: (kill, commit) => (commit(), kill()) },
  { name: 'random' },
  { name: 'write held, dropped', hold: (kill) => kill() },
  { name: 'random' },
  { name: 'write held, committed after', hold: (kill, commit) => kill().then(commit) },
  { name: 'random' },
];

async function withinPatience(what, work) {
  const patience = new AbortController();
  const { signal } = patience;
  const late = sleep(PATIENCE_MS, undefined, { signal }).then(() => {
    throw new Error(`Gave up waiting for ${what}.`);
  });
  return Promise.race([work(signal), late]).finally(() => patience.abort());
}

/**
 * Waits until work goes through from end to end, kills a process, and starts it again. In a cluster a second
 * one dies with it, if there is `room` for two kills.
 */
async function killOnce({ topology, bank, clients, pick }, { name, hold }, room) {
  const wanted = clients.counts.outcomes + pick(OUTCOMES_BETWEEN_KILLS);
  await withinPatience('work to go through', async (signal) => {
    while (clients.counts.outcomes < wanted) await sleep(2, undefined, { signal });
  });
  const kills = [];
  function kill(first) {
    const others = topology.instances.filter((instance) => instance !== first);
    const jobsInFlight = clients.counts.working;
    kills.push({ victim: first, moment: name, jobsInFlight });
    if (room > 1 && others.length > 0)
      kills.push({ victim: pick(others), moment: 'with another', jobsInFlight });
    return Promise.all(kills.map(({ victim }) => victim.stop('SIGKILL')));
  }
  if (hold) {
    await withinPatience('a write', () =>
      bank.holdNextWrite(({ sender, commit }) => hold(() => kill(findSender(topology, sender)), commit)),
    );
  } else {
    await sleep(pick(DELAYS_MS));
    await kill(pick(topology.instances));
  }
  await Promise.all(kills.map(({ victim }) => victim.start()));
  return kills;
}

function summarise({ kills, jobs, bank, events, errors }) {
  const count = (isCounted) => jobs.filter(isCounted).length;
  const actions = [...new Set(jobs.map(({ action }) => action))].sort();
  const statusesOf = (action) =>
    countBy(
      jobs.filter((job) => job.action === action),
      ({ last }) => last?.status,
    );
  return {
    kills: kills.length,
    killsWithWorkInFlight: kills.filter(({ jobsInFlight }) => jobsInFlight > 0).length,
    killsByMoment: countBy(kills, ({ moment }) => moment),
    killsByService: countBy(kills, ({ victim }) => victim.name.replace(/-\d+$/, '')),
    acknowledged: {
      proposals: count(({ told }) => told.length > 0),
      votes: count(({ isDecided }) => isDecided),
      stops: count(({ stopId }) => stopId),
      resolutions: count(({ resolvedAs }) => resolvedAs),
      outcomes: count(({ told }) => told.some(({ final }) => final)),
    },
    statuses: Object.fromEntries(actions.map((action) => [action, statusesOf(action)])),
    effects: bank.effects.size,
    resends: events.filter(({ type, data }) => type === 'ExecutionStarted' && data.attempt > 1).length,
    events: events.length,
    errorLines: countBy(errors),
  };
}

/** Kills processes under load, and says what it did and what went wrong. A run that fails keeps its folder. */
export async function runCrashTest({ topology: topologyName, killCount, seed, brokers, onKill }) {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-crash-'));
  const data = join(folder, 'data');
  async function command(...args) {
    const { stdout, stderr, exitCode } = await runCommand([...args, '--config', CONFIG, '--data', data]);
    if (exitCode !== 0) throw new Error(`${args.join(' ')} failed on ${data}:\n${stdout}${stderr}`);
    return stdout.trim();
  }

  // Whatever a process prints that is not a log line is its own crash.
  const [errors, strayLines] = [[], []];
  const onLine = (line, name) => {
    if (!line.startsWith('{')) strayLines.push(`${name} printed: ${line}`);
    else if (line.startsWith('{"level":50')) errors.push(/"msg":"(.*?)"/.exec(line)?.[1]);
  };
  const bank = await startBank();
  const env = { PATH: process.env.PATH, BANK_URL: bank.url, COUNTERSIGN_LOG_LEVEL: 'error' };
  const topology = await TOPOLOGIES[topologyName]({ config: CONFIG, data, env, onLine, brokers });
  const kills = [];
  let clients;
  try {
    await topology.start();
    const tokenFor = async (name) => [name, await command('token', 'create', name)];
    const tokens = Object.fromEntries(await Promise.all(['bot', 'reviewer', 'oncall'].map(tokenFor)));
    clients = startClients({ ...topology, tokens, bank, pick: pickerFor(seed, 'jobs') });
    const scene = { topology, bank, clients, pick: pickerFor(seed, 'kills') };
    for (let round = 0; kills.length < killCount; round++) {
      const killing = killOnce(scene, MOMENTS[round % MOMENTS.length], killCount - kills.length);
      kills.push(...(await Promise.race([killing, clients.running])));
      onKill?.(kills.length);
    }
    await clients.finish(PATIENCE_MS);
  } finally {
    await Promise.all([clients?.abandon(), topology.close()]);
    bank.close();
  }

  const [exported] = await Promise.all([
    command('audit', 'export', '--no-payloads'),
    command('audit', 'verify'),
  ]);
  const events = exported.split('\n').flatMap((line) => JSON.parse(line).event ?? []);
  const { jobs } = clients;
  const faults = [...findFaults({ jobs, effects: bank.effects, events }), ...strayLines];
  if (faults.length === 0) rmSync(folder, { recursive: true });
  else faults.push(`The log is kept in ${data}.`);
  return { ...summarise({ kills, jobs, bank, events, errors }), verify: 'passed', faults };
}
