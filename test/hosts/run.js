// The long fault test. docs/internals/fault-test.md explains it.
import { parseArgs } from 'node:util';
import { resolveClasspath } from '../../infra/kafka/classpath.js';
import { buildWithout, SAFEGUARDS } from './safeguards.js';
import { findSandboxLack, runInSandbox } from './sandbox.js';

const WITHOUT = [...Object.keys(SAFEGUARDS), 'synchronous-standby'];
const USAGE = `Usage: node test/hosts/run.js --faults N --seed N --setup postgres|kafka [--rate JOBS_A_SECOND]
  [--kinds KIND,KIND] [--without ${WITHOUT.join('|')}]`;

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const { values } = parseArgs({
  options: {
    faults: { type: 'string', default: '30' },
    seed: { type: 'string', default: '1' },
    setup: { type: 'string', default: 'postgres' },
    rate: { type: 'string', default: '10' },
    kinds: { type: 'string' },
    without: { type: 'string' },
  },
});
const { faults, seed, setup, rate, kinds, without } = values;
const isCount = (text) => /^[1-9]\d{0,3}$/.test(text);
if (![faults, rate].every(isCount) || !['postgres', 'kafka'].includes(setup)) refuse(USAGE);
if (without && !WITHOUT.includes(without)) refuse(USAGE);
const lack = findSandboxLack();
if (lack) refuse(`The fault test needs ${lack}.`);

await import('../../scripts/build.js');
// Nothing can be downloaded from inside the sandbox.
if (setup === 'kafka') await resolveClasspath();
const summary = await runInSandbox({
  setup,
  seed,
  faultCount: Number(faults),
  jobsPerSecond: Number(rate),
  kinds: kinds?.split(','),
  program: without in SAFEGUARDS ? await buildWithout(without) : undefined,
  isSynchronous: without !== 'synchronous-standby',
  showsProgress: true,
});
console.log(JSON.stringify({ setup, seed, without, ...summary }, null, 2));
process.exitCode = summary.violations.length === 0 ? 0 : 1;
