// Runs the simulation from the command line. See docs/internals/simulation.md.
import { Command, InvalidArgumentError, Option } from 'commander';
import { loadSimulator } from './bundle.js';
import { MUTATIONS } from './mutations.js';
import { runSeeds } from './seeds.js';

function wholeNumber(text) {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a number from 1 to 999999999.');
  return Number(text);
}

const options = new Command('node test/simulation/run.js')
  .option('--from <seed>', 'the first seed', wholeNumber, 1)
  .option('--count <number>', 'how many seeds to run', wholeNumber, 1000)
  .addOption(
    new Option('--seed <seed>', 'run this seed alone').argParser(wholeNumber).conflicts(['from', 'count']),
  )
  .option('--trace', 'print all that happens')
  .addOption(
    new Option('--without <check>', 'take a check out of production').choices(Object.keys(MUTATIONS)),
  )
  .parse()
  .opts();

const { from, count } = options.seed ? { from: options.seed, count: 1 } : options;
const { without } = options;
const simulate = await loadSimulator(without && { [without]: MUTATIONS[without] });
const before = process.cpuUsage();
const { seeds, steps, simulatedMs, counts, failures } = await runSeeds(simulate, {
  from,
  count,
  without,
  trace: options.trace && console.log,
  onFailure({ seed, violations }) {
    for (const { promise, message } of violations) console.log(`seed ${seed}  ${promise}  ${message}`);
  },
});
const { user, system } = process.cpuUsage(before);

const figure = (number) => Math.round(number).toLocaleString('en');
if (!options.seed) {
  for (const name of Object.keys(counts).sort()) console.log(`${figure(counts[name]).padStart(11)}  ${name}`);
}
console.log(
  `Seeds ${from} to ${from + seeds - 1}: ${figure(steps)} steps, ${figure(simulatedMs / 60_000)} simulated minutes, ` +
    `${((user + system) / 1000 / seeds).toFixed(1)} ms of CPU a seed.`,
);
console.log(
  failures.length === 0 ? 'No seed failed.' : `Failed: ${failures.map(({ seed }) => seed).join(' ')}`,
);
process.exitCode = failures.length === 0 ? 0 : 1;
