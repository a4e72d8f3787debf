import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { describeProcess } from '../../infra/cluster/cluster.js';
import { startProxy } from '../../infra/cluster/proxy.js';
import { activateKeepingStops } from '../../packages/host/src/activation.ts';
import { withLog } from '../../packages/host/src/log.ts';
import { prepareServices } from '../../packages/host/src/prepare.ts';
import { serviceInstance } from './service-instance.ts';

/**
 * The launcher's cluster without its processes. Each service still has its own folder, key, variables and caches, and
 * meets the others only on Kafka and in the store.
 * An instance can be killed once it has been made the built program.
 */
export async function createInProcessCluster({ config, data, store, brokers, counts, onLine }) {
  const admin = { config, data, store };
  const into = join(data, 'services');
  let environment;

  const instanceOf = (service, index) =>
    serviceInstance({
      name: `${service}-${index + 1}`,
      service,
      config,
      servicesFolder: into,
      describe: () => describeProcess(service, { config, servicesFolder: into, environment }),
      onLine,
    });

  const instances = Object.fromEntries(
    Object.entries(counts).map(([service, length]) => [
      service,
      Array.from({ length }, (_, index) => instanceOf(service, index)),
    ]),
  );
  const all = Object.values(instances).flat();
  const forAll = (act) => Promise.all(all.map(act));
  const proxy = await startProxy(0, (service) => instances[service]?.flatMap(({ url }) => url ?? []) ?? []);

  async function activate() {
    const configuration = await loadConfiguration(config);
    await withLog(
      admin,
      (log) =>
        activateKeepingStops(
          { reader: log.reader, names: log.names, journal: log.signer('admin').journal },
          configuration,
          { occasion: 'activate' },
        ),
      'create',
    );
  }
  const prepare = async () => {
    const { document } = await loadConfiguration(config);
    await prepareServices(admin, { into, document, environment });
  };
  /** The signal goes to the instances that are programs, and the others stop gracefully. */
  const stopAll = (signal?) => forAll((instance) => instance.stop(instance.pid && signal));

  return {
    url: proxy.url,
    instances,
    activate,
    prepare,
    async start(variables) {
      environment = {
        COUNTERSIGN_PUBLIC_URL: proxy.url,
        ...variables,
        COUNTERSIGN_KAFKA: brokers.join(),
        COUNTERSIGN_STORE: store,
      };
      await activate();
      await prepare();
      await forAll((instance) => instance.start());
    },
    async reload() {
      await forAll((instance) => instance.reload());
      await activate();
    },
    async stop(signal?) {
      if (signal && !all.some(({ pid }) => pid))
        throw new Error('Only the built program takes signals. Call `runAsProgram` first.');
      await stopAll(signal);
    },
    async close(signal?) {
      await stopAll(signal);
      proxy.close();
    },
  };
}
