import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startBank } from '../crash/bank.ts';
import { countBy, pickerFor } from '../crash/choices.ts';
import { startBrokers } from './brokers.ts';
import { findViolations } from './check.ts';
import { startDatabase } from './database.ts';
import { FAULTS } from './faults.ts';
import { prepareHosts } from './hosts.ts';
import { startLoad } from './load.ts';
import { ADDRESSES, createNetwork } from './network.ts';
import { createGate, playRound } from './rounds.ts';
import { planRounds } from './schedule.ts';

const MAX_VIOLATIONS_SHOWN = 30;

const elapsedSeconds = () => Math.round(performance.now() / 1000);

const kindsOn = (setup) =>
  Object.keys(FAULTS).filter((kind) => setup === 'kafka' || FAULTS[kind].of !== 'broker');

async function connectAgent(brokers, key) {
  const { connectKafka } = await import('../../dist/client/kafka.js');
  return connectKafka({ brokers: brokers.addresses, key });
}

async function startScene({ setup, seed, jobsPerSecond, program, isSynchronous = true }) {
  const network = await createNetwork();
  const gate = createGate();
  const bank = await startBank({ host: ADDRESSES.bank, gate: gate.pass });
  const folder = mkdtempSync(join(tmpdir(), 'hosts-'));
  const [brokers, { database, command, tokens, start }] = await Promise.all([
    setup === 'kafka' ? startBrokers() : undefined,
    startDatabase({ isSynchronous }).then(async (database) => ({
      database,
      ...(await prepareHosts({ folder, program, network, bank })),
    })),
  ]);
  const key = brokers && (await command('key create bot'));
  const hosts = await start(brokers);
  const intake = brokers && (await connectAgent(brokers, key));
  const load = startLoad({
    hosts,
    database,
    tokens,
    intake,
    bank,
    jobsPerSecond,
    pick: pickerFor(seed, 'jobs'),
  });
  return { network, gate, bank, brokers, database, command, hosts, load, pick: pickerFor(seed, 'brokers') };
}

/** Whatever a process prints that is not a log line is its own crash. */
const strayLinesOf = (host) =>
  host
    .logs()
    .split('\n')
    .filter((line) => line && !line.startsWith('{'))
    .map((line) => `${host.name} printed: ${line}`);

function summarise({ faults, hosts, bank, load: { jobs, stops }, events }) {
  const count = (items, isCounted) => items.filter(isCounted).length;
  return {
    seconds: elapsedSeconds(),
    faults: faults.length,
    overlapping: count(faults, ({ overlaps }) => overlaps),
    faultsByKind: countBy(faults, ({ kind }) => kind),
    faultsByMoment: countBy(faults, ({ moment }) => moment),
    failedRequests: hosts.reduce((sum, { failures }) => sum + failures, 0),
    staleAnswers: hosts.reduce((sum, { staleAnswers }) => sum + staleAnswers, 0),
    acknowledged: {
      proposals: count(jobs, ({ told }) => told.length > 0),
      overKafka: count(jobs, ({ told, isOverKafka }) => told.length > 0 && isOverKafka),
      votes: count(jobs, ({ isDecided }) => isDecided),
      stops: count(stops, ({ id }) => id),
      resolutions: count(jobs, ({ resolvedAs }) => resolvedAs),
    },
    statuses: countBy(jobs, ({ last }) => last?.status),
    writesByHost: countBy(bank.arrivals, ({ from }) => hosts.find(({ address }) => address === from).name),
    longestSecondsWithoutAWrite: Math.round(
      bank.arrivals.reduce(
        (most, { atMs }, index, all) => Math.max(most, atMs - (all[index - 1]?.atMs ?? atMs)),
        0,
      ) / 1000,
    ),
    effects: bank.effects.size,
    resends: bank.arrivals.length - new Set(bank.arrivals.map(({ job }) => job)).size,
    becameUnknown: new Set(
      events.flatMap(({ type, data }) => (type === 'OutcomeBecameUnknown' ? data.proposalId : [])),
    ).size,
    events: events.length,
  };
}

function keepEvidence(parent, hosts, history) {
  const folder = mkdtempSync(join(parent, 'countersign-fault-test-'));
  for (const host of hosts) writeFileSync(join(folder, `${host.name}.log`), host.logs());
  const withMaps = (_, value) => (value instanceof Map ? Object.fromEntries(value) : value);
  writeFileSync(
    join(folder, 'history.json'),
    JSON.stringify({ originMs: performance.timeOrigin, ...history }, withMaps),
  );
  return folder;
}

/** Says what it did and what went wrong. It stops no server, since they all end with the sandbox. */
export async function runFaultTest(options) {
  const { setup, seed, kinds = kindsOn(setup), faultCount = kinds.length, showsProgress, outerTmp } = options;
  const unfit = kinds.find((kind) => !kindsOn(setup).includes(kind));
  if (unfit !== undefined) throw new Error(`The kinds on this set-up are ${kindsOn(setup).join(', ')}.`);
  const rounds = planRounds({ kinds, faultCount, pick: pickerFor(seed, 'faults') });
  const scene = await startScene(options);
  const { hosts, bank, brokers, database, load, command } = scene;
  const [faults, violations] = [[], []];
  const note = (error) => void violations.push(error.message);

  function onHealed(fault) {
    const { kind, host, moment, bite } = fault;
    faults.push({ ...fault, healedAtMs: performance.now() });
    if (showsProgress)
      console.error(`${elapsedSeconds()} s: ${faults.length}. ${kind} (${host}, ${moment}): ${bite}`);
  }
  try {
    for (const round of rounds) await playRound(scene, round, onHealed);
    await Promise.all([load.finish(), brokers?.whenWhole()]);
  } catch (error) {
    note(error);
    load.abandon();
  }

  await Promise.all(hosts.map((host) => host.kill().catch(note)));
  const [events = []] = await Promise.all([
    database.readEvents().catch(note),
    command('audit verify').catch(note),
  ]);
  const history = {
    jobs: load.jobs,
    stops: load.stops,
    effects: bank.effects,
    arrivals: bank.arrivals,
    events,
  };
  violations.push(...load.errors, ...findViolations(history), ...hosts.flatMap(strayLinesOf));
  const evidence =
    violations.length > 0 ? keepEvidence(outerTmp, hosts, { violations, faults, ...history }) : undefined;
  return {
    ...summarise({ ...scene, faults, events }),
    violationCount: violations.length,
    violations: violations.slice(0, MAX_VIOLATIONS_SHOWN),
    evidence,
  };
}
