import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { startKafka } from '../kafka/broker.js';
import { createCluster, DEFAULT_COUNTS } from './cluster.js';

const USAGE = `Usage: node infra/cluster/start.js [--config FILE] [--data DIR] [--port N] [--kafka BROKERS] [--run SERVICE=N]...

Runs every service as processes of its own, behind one origin on loopback, until it is interrupted.
  --config FILE    the configuration (default countersign.yaml); SIGHUP reloads it
  --data DIR       keys and log (default .countersign beside the configuration)
  --port N         the origin's port (default 7411)
  --kafka BROKERS  your brokers; without them a local one is started
  --run SERVICE=N  how many of a service (default: two of policy, approval and executor)
The log is in SQLite, unless COUNTERSIGN_STORE holds an esdb:// URL.`;

function countsIn(settings) {
  const counts = settings.map((setting) => {
    const [, service = '', count] = /^(\w+)=([1-9])$/.exec(setting) ?? [];
    if (Object.hasOwn(DEFAULT_COUNTS, service)) return [service, Number(count)];
    throw new Error('--run takes a service and a number from 1 to 9, such as executor=3.');
  });
  return { ...DEFAULT_COUNTS, ...Object.fromEntries(counts) };
}

function readOptions() {
  const { env } = process;
  const { values } = parseArgs({
    options: {
      config: { type: 'string', default: env.COUNTERSIGN_CONFIG ?? 'countersign.yaml' },
      data: { type: 'string', default: env.COUNTERSIGN_DATA },
      port: { type: 'string', default: env.COUNTERSIGN_PORT ?? '7411' },
      kafka: { type: 'string', default: env.COUNTERSIGN_KAFKA },
      run: { type: 'string', multiple: true, default: [] },
      help: { type: 'boolean' },
    },
  });
  if (values.help) return undefined;
  if (!/^\d{1,5}$/.test(values.port) || Number(values.port) > 65_535)
    throw new Error('--port takes a number from 0 to 65535.');
  // A package manager runs scripts in the project's folder, and says here where it was called.
  const pathOf = (path) => resolve((env.npm_lifecycle_event === 'cluster' && env.INIT_CWD) || '.', path);
  const config = pathOf(values.config);
  if (!existsSync(config))
    throw new Error(
      `There is no configuration at ${config}. Pass --config, or make one with \`countersign init\`.`,
    );
  return {
    config,
    data: pathOf(values.data ?? join(dirname(config), '.countersign')),
    store: env.COUNTERSIGN_STORE,
    brokers: values.kafka?.split(','),
    port: Number(values.port),
    counts: countsIn(values.run),
  };
}

async function main() {
  const options = readOptions();
  if (!options) return console.log(USAGE);
  const interrupted = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, resolve);
  });

  if (!options.brokers) console.error('Starting Kafka. The first run downloads it with Maven.');
  const kafka = options.brokers ? undefined : await startKafka();
  const brokers = options.brokers ?? kafka.brokers;
  let cluster;
  try {
    cluster = await createCluster({ ...options, brokers, onLine: (line) => console.error(line) });
    const isStarted = await Promise.race([
      cluster.start(process.env).then(() => true),
      interrupted.then(() => false),
    ]);
    if (!isStarted) return;
    let reloading = Promise.resolve();
    process.on('SIGHUP', () => {
      reloading = reloading.then(cluster.reload).catch((error) => console.error(error.message));
    });
    console.log(`Countersign is listening on ${cluster.url}, with Kafka on ${brokers.join()}`);
    await interrupted;
  } finally {
    await cluster?.close();
    await kafka?.stop();
  }
}

await main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
// A start that was interrupted may still be under way.
process.exit();
