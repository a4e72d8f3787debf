// Prints one JSON line for each result. The method is in docs/internals/benchmarks.md.
import { networkInterfaces } from 'node:os';
import { repeated } from './harness/figures.js';
import { onStage } from './harness/stage.js';
import { measureBehaviour } from './measures/behaviour.js';
import { measureFairness } from './measures/fairness.js';
import { measureReads } from './measures/reads.js';
import { measureScale } from './measures/scale.js';
import { measureSpeed } from './measures/speed.js';

const PLAIN = ['countersign', 'langgraph', 'dbos', 'temporal', 'restate'];
const ALL = [...PLAIN, 'countersign:kafka', 'langgraph:as-shipped', 'temporal:tuned', 'bare'].sort();

const MEASURES = {
  speed: { names: ALL, of: (name) => repeated(() => onStage(name, measureSpeed)) },
  reads: { names: ['countersign'], of: (name) => repeated(() => onStage(name, measureReads)) },
  behaviour: { names: PLAIN, of: (name) => onStage(name, measureBehaviour) },
  scale: { names: ['countersign'], of: measureScale },
  fairness: {
    names: ['countersign', 'countersign:kafka'],
    of: (name) => repeated(() => measureFairness(name)),
  },
  floor: { names: ['machine'], of: async () => repeated((await import('./measures/floor.js')).measureFloor) },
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
for (const [measure, { names: candidates, of }] of measures) {
  for (const name of candidates.filter((name) => names.length === 0 || names.includes(name))) {
    const figures = await of(name).catch((error) => {
      console.error(error);
      process.exitCode = 1;
      return { error: error.message };
    });
    console.log(JSON.stringify({ measure, name, ...figures }));
  }
}
process.exit();
