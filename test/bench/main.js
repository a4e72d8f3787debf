// Prints one JSON line for each result. The method is in docs/internals/benchmarks.md.
import { networkInterfaces } from 'node:os';
import { mediansOf } from './harness/figures.js';
import { REPEATS } from './harness/settings.js';
import { onStage } from './harness/stage.js';
import { measureBehaviour } from './measures/behaviour.js';
import { measureFairness } from './measures/fairness.js';
import { measureReads } from './measures/reads.js';
import { measureRoundTrips } from './measures/round-trips.js';
import { measureScale } from './measures/scale.js';
import { measureSpeed } from './measures/speed.js';

const PLAIN = ['countersign', 'langgraph', 'dbos', 'temporal', 'restate'];
const ALL = [
  ...PLAIN,
  'countersign:kafka',
  'countersign:postgres',
  'langgraph:as-shipped',
  'temporal:tuned',
  'bare',
].sort();

const MEASURES = {
  speed: { names: ALL, runs: REPEATS, of: (name) => onStage(name, measureSpeed) },
  reads: { names: ['countersign'], runs: REPEATS, of: (name) => onStage(name, measureReads) },
  behaviour: { names: PLAIN, of: (name) => onStage(name, measureBehaviour) },
  scale: { names: ['countersign'], of: measureScale },
  'round-trips': { names: ['countersign:postgres'], of: measureRoundTrips },
  fairness: {
    names: ['countersign', 'countersign:kafka'],
    runs: REPEATS,
    of: measureFairness,
  },
  floor: {
    names: ['machine'],
    runs: REPEATS,
    of: async () => (await import('./measures/floor.js')).measureFloor(),
  },
};

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const [wanted = 'all', ...names] = process.argv.slice(2);
const measures = Object.entries(MEASURES).filter(([measure]) => wanted === 'all' || wanted === measure);
if (measures.length === 0) refuse(`Usage: run [all|${Object.keys(MEASURES).join('|')}] [NAME...]`);
const known = [...new Set(measures.flatMap(([, measure]) => measure.names))];
if (!names.every((name) => known.includes(name))) refuse(`The names for ${wanted} are ${known.join(', ')}.`);
if (Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
  refuse('Start this with test/bench/run, which leaves it no network but loopback.');

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
for (const [measure, { names: candidates, runs, of }] of measures) {
  const chosen = candidates.filter((name) => names.length === 0 || names.includes(name));
  const results = new Map(chosen.map((name) => [name, []]));
  // The contenders take turns, since a machine's speed may drift in the minutes that this takes.
  for (let run = 0; run < (runs ?? 1); run++) {
    for (const [name, soFar] of results) {
      try {
        soFar.push(await of(name));
      } catch (error) {
        console.error(error);
        process.exitCode = 1;
        console.log(JSON.stringify({ measure, name, error: error.message }));
        results.delete(name);
      }
    }
  }
  for (const [name, all] of results)
    console.log(JSON.stringify({ measure, name, ...(runs ? mediansOf(all) : all[0]) }));
}
process.exit();
