import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { startKafka } from '../kafka/broker.js';
import { parsePort, printError, runLauncher, waitForSignal } from '../launcher.js';
import { createCluster, DEFAULT_COUNTS } from './cluster.js';

const USAGE = `Usage: node infra/cluster/start.js [--config FILE] [--data DIR] [--port N] [--kafka BROKERS] [--run SERVICE=N]...

Runs every service as processes of its own, behind one origin on loopback, until it is interrupted.
  --config FILE    the configuration (default countersign.yaml); SIGHUP reloads it
  --data DIR       keys and log (default .countersign beside the configuration)
  --port N         the origin's port (default 7411)
  --kafka BROKERS  your brokers; without them a local one is started
  --run SERVICE=N  how many of a service (default: two of policy, approval and executor)
The log is in SQLite, unless COUNTERSIGN_STORE holds a postgres:// or esdb:// URL.`;

/** @param {readonly string[]} settings The values of `--run`. */
function parseCounts(settings) {
  /** @type {Record<string, number>} */
  const counts = { ...DEFAULT_COUNTS };
  for (const setting of settings) {
    const [, service = '', count] = /^(\w+)=([1-9])$/.exec(setting) ?? [];
    if (!Object.hasOwn(DEFAULT_COUNTS, service))
      throw new Error('--run takes a service and a number from 1 to 9, such as executor=3.');
    counts[service] = Number(count);
  }
  return counts;
}

/** Returns nothing for `--help`. */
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
  const port = parsePort(values.port);
  // A package manager runs scripts in the project's root. INIT_CWD is the folder that the user was in.
  const userFolder = (env.npm_lifecycle_event === 'cluster' && env.INIT_CWD) || '.';
  const config = resolve(userFolder, values.config);
  if (!existsSync(config))
    throw new Error(
      `There is no configuration at ${config}. Pass --config, or make one with \`countersign init\`.`,
    );
  return {
    config,
    data: resolve(userFolder, values.data ?? join(dirname(config), '.countersign')),
    store: env.COUNTERSIGN_STORE,
    brokers: values.kafka?.split(','),
    port,
    counts: parseCounts(values.run),
  };
}

async function startLocalKafka() {
  console.error('Starting Kafka. The first run downloads it with Maven.');
  return startKafka();
}

async function main() {
  const options = readOptions();
  if (!options) {
    console.log(USAGE);
    return;
  }
  const interrupted = waitForSignal(['SIGINT', 'SIGTERM']);

  const { brokers, stop: stopKafka } = options.brokers
    ? { brokers: options.brokers, stop: undefined }
    : await startLocalKafka();
  let cluster;
  try {
    cluster = await createCluster({ ...options, brokers, onLine: (line) => console.error(line) });
    if ((await Promise.race([cluster.start(process.env), interrupted])) === 'interrupted') return;
    const { reload } = cluster;
    let lastReload = Promise.resolve();
    process.on('SIGHUP', () => {
      lastReload = lastReload.then(reload).catch(printError);
    });
    console.log(`Countersign is listening on ${cluster.url}, with Kafka on ${brokers.join()}`);
    await interrupted;
  } finally {
    await cluster?.close();
    await stopKafka?.();
  }
}

await runLauncher(main);
// An interrupted start may still be running, and would keep the process alive.
process.exit();
