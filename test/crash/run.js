// The long crash test: node test/crash/run.js --kills N --topology embedded|kafka --seed N
import { register } from 'node:module';
import { parseArgs } from 'node:util';
import { startKafka } from '../../infra/kafka/broker.js';

const KILLS_PER_PROGRESS_LINE = 50;

const { values } = parseArgs({
  options: {
    kills: { type: 'string', default: '100' },
    topology: { type: 'string', default: 'embedded' },
    seed: { type: 'string', default: '1' },
  },
});
const { topology, seed } = values;
if (!/^[1-9]\d*$/.test(values.kills) || !['embedded', 'kafka'].includes(topology)) {
  console.error('Usage: node test/crash/run.js --kills N --topology embedded|kafka --seed N');
  process.exit(2);
}
// Exiting, unlike dying of a signal, takes the servers and the broker along.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

await import('../../scripts/build.js');
register('../support/typescript-hooks.js', import.meta.url);
const { runCrashTest } = await import('./crash.ts');

const kafka = topology === 'kafka' ? await startKafka() : undefined;
const elapsedSeconds = () => Math.round(performance.now() / 1000);
try {
  const summary = await runCrashTest({
    topology,
    seed,
    killCount: Number(values.kills),
    brokers: kafka?.brokers,
    onKill: (count) =>
      count % KILLS_PER_PROGRESS_LINE || console.error(`${count} kills in ${elapsedSeconds()} s`),
  });
  console.log(JSON.stringify({ topology, seed, seconds: elapsedSeconds(), ...summary }, null, 2));
  process.exitCode = summary.faults.length === 0 ? 0 : 1;
} finally {
  await kafka?.stop();
}
