import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv, promisify } from 'node:util';
import { Instance, PROGRAM } from './instance.js';
import { startOrigin } from './origin.js';

export const DEFAULT_COUNTS = { proposer: 1, policy: 2, approval: 2, executor: 2, projector: 1 };

/** All that a service gets of the launcher's environment, besides what its own env file holds. */
const INHERITED = ['PATH', 'HOME', 'TMPDIR', 'TZ', 'LANG', 'NODE_EXTRA_CA_CERTS', 'COUNTERSIGN_LOG_LEVEL'];

/**
 * Every service as processes of its own on this host, behind one origin. Without `store` they share the
 * SQLite log in `data`. `onLine` gets each line that a process logs, and the process's name.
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
  let environment = {};

  function describe(service) {
    const folder = join(servicesFolder, service);
    return {
      args: ['serve', '--only', service, '--config', config, '--data', folder, '--port', '0'],
      env: {
        ...Object.fromEntries(INHERITED.map((name) => [name, environment[name]])),
        NODE_COMPILE_CACHE: join(import.meta.dirname, '../../node_modules/.cache/node'),
        ...parseEnv(readFileSync(join(folder, 'service.env'), 'utf8')),
      },
    };
  }

  const instances = Object.fromEntries(
    Object.entries(counts).map(([service, length]) => [
      service,
      Array.from(
        { length },
        (_, index) => new Instance(`${service}-${index + 1}`, () => describe(service), onLine),
      ),
    ]),
  );
  const all = Object.values(instances).flat();
  const origin = await startOrigin(port, (service) => instances[service].flatMap(({ url }) => url ?? []));

  async function command(...args) {
    const env = {
      COUNTERSIGN_PUBLIC_URL: origin.url,
      ...environment,
      COUNTERSIGN_KAFKA: brokers.join(),
      COUNTERSIGN_STORE: store,
    };
    await promisify(execFile)(process.execPath, [PROGRAM, ...args, '--config', config, '--data', data], {
      env,
    }).catch((error) => {
      throw new Error(error.stderr?.trim() || error.message);
    });
  }

  const cluster = {
    url: origin.url,
    instances,
    activate: () => command('activate'),
    prepare: () => command('cluster', 'prepare', servicesFolder),

    /** Each service gets its own share of `variables`. Resolves once all of them serve. */
    async start(variables) {
      environment = variables;
      // The first activation makes the keys, the secret and the log, which preparing needs.
      if (existsSync(join(data, 'keys', 'names.json')))
        await Promise.all([cluster.activate(), cluster.prepare()]);
      else await cluster.activate().then(cluster.prepare);
      await Promise.all(all.map((instance) => instance.start()));
    },

    /** Services keep the old configuration until the new one is active, so this order leaves no gap. */
    async reload() {
      await Promise.all(all.map((instance) => instance.reload()));
      await cluster.activate();
    },

    stop: (signal) => Promise.all(all.map((instance) => instance.stop(signal))),

    async close(signal) {
      await cluster.stop(signal);
      origin.close();
    },
  };
  return cluster;
}
