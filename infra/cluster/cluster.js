import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv, promisify } from 'node:util';
import { Instance, PROGRAM } from './instance.js';
import { startProxy } from './proxy.js';

export const DEFAULT_COUNTS = { proposer: 1, policy: 2, approval: 2, executor: 2, projector: 1 };

/** A service gets only these variables from the launcher's environment. The rest come from its own env file. */
const INHERITED_VARIABLES = [
  'PATH',
  'HOME',
  'TMPDIR',
  'TZ',
  'LANG',
  'NODE_EXTRA_CA_CERTS',
  'COUNTERSIGN_LOG_LEVEL',
];

/**
 * The arguments and variables of one service's process, from the folder that `cluster prepare` made for it.
 * @param {string} service
 * @param {{ config: string, servicesFolder: string, environment: NodeJS.ProcessEnv }} cluster
 */
export function describeProcess(service, { config, servicesFolder, environment }) {
  const folder = join(servicesFolder, service);
  return {
    args: ['serve', '--only', service, '--config', config, '--data', folder, '--port', '0'],
    env: {
      ...Object.fromEntries(INHERITED_VARIABLES.map((name) => [name, environment[name]])),
      NODE_COMPILE_CACHE: join(import.meta.dirname, '../../node_modules/.cache/node'),
      ...parseEnv(readFileSync(join(folder, 'service.env'), 'utf8')),
    },
  };
}

/**
 * @typedef {object} ClusterOptions
 * @property {string} config The path of the configuration file.
 * @property {string} data The folder for the keys and for each service's own files.
 * @property {string} [store] The event store's URL. Without it, the services share an SQLite log in `data`.
 * @property {readonly string[]} brokers Each is `host:port`.
 * @property {number} [port] The proxy's port. By default a free one is picked.
 * @property {Readonly<Record<string, number>>} [counts] How many processes run each service.
 * @property {import('./instance.js').LineListener} onLine Receives each line that a process logs.
 */

/**
 * Sets up each service as separate processes on this host, behind one proxy. They run once `start` is called.
 * @param {ClusterOptions} options
 */
export async function createCluster({
  config,
  data,
  store,
  brokers,
  port = 0,
  counts = DEFAULT_COUNTS,
  onLine,
}) {
  const servicesFolder = join(data, 'services');
  /** @type {NodeJS.ProcessEnv} */
  let environment = {};

  const instances = Object.fromEntries(
    Object.entries(counts).map(([service, length]) => [
      service,
      Array.from(
        { length },
        (_, index) =>
          new Instance(
            `${service}-${index + 1}`,
            () => describeProcess(service, { config, servicesFolder, environment }),
            onLine,
          ),
      ),
    ]),
  );
  const allInstances = Object.values(instances).flat();
  const proxy = await startProxy(
    port,
    (service) => instances[service]?.flatMap(({ url }) => url ?? []) ?? [],
  );

  /** @param {string[]} args */
  async function runCommand(...args) {
    const env = {
      COUNTERSIGN_PUBLIC_URL: proxy.url,
      ...environment,
      COUNTERSIGN_KAFKA: brokers.join(),
      COUNTERSIGN_STORE: store,
    };
    const commandLine = [PROGRAM, ...args, '--config', config, '--data', data];
    try {
      await promisify(execFile)(process.execPath, commandLine, { env });
    } catch (cause) {
      const { stderr, message } = /** @type {import('node:child_process').ExecFileException} */ (cause);
      throw new Error(stderr?.trim() || message, { cause });
    }
  }

  const activate = () => runCommand('activate');
  const prepare = () => runCommand('cluster', 'prepare', servicesFolder);

  /**
   * Resolves once every process listens.
   * @param {NodeJS.ProcessEnv} variables Each service is given only the ones that it needs.
   */
  async function start(variables) {
    environment = variables;
    // The first activation creates the keys, the secret and the log, and `prepare` needs those.
    if (existsSync(join(data, 'keys', 'names.json'))) await Promise.all([activate(), prepare()]);
    else await activate().then(prepare);
    await Promise.all(allInstances.map((instance) => instance.start()));
  }

  /** Services use the old configuration until the new one is activated, so reloading first leaves no gap. */
  async function reload() {
    await Promise.all(allInstances.map((instance) => instance.reload()));
    await activate();
  }

  /**
   * Stops the services. The proxy keeps its port, so the cluster can be started again.
   * @param {NodeJS.Signals} [signal]
   */
  async function stop(signal) {
    await Promise.all(allInstances.map((instance) => instance.stop(signal)));
  }

  /** @param {NodeJS.Signals} [signal] */
  async function close(signal) {
    await stop(signal);
    proxy.close();
  }

  return { url: proxy.url, instances, activate, prepare, start, reload, stop, close };
}
