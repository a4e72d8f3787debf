import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { createLogger } from '@countersign/process';
import { describeProcess } from '../../infra/cluster/cluster.js';
import { startProxy } from '../../infra/cluster/proxy.js';
import { activateKeepingStops } from '../../packages/host/src/activation.ts';
import { withLog } from '../../packages/host/src/log.ts';
import { prepareServices } from '../../packages/host/src/prepare.ts';
import { startSystem } from '../../packages/host/src/system.ts';

/**
 * The launcher's cluster without its processes. Each service still has its own folder, key, variables and caches, and
 * meets the others only on Kafka and in the store. It cannot be killed.
 */
export async function createInProcessCluster({ config, data, store, brokers, counts, onLine }) {
  const admin = { config, data, store };
  const into = join(data, 'services');
  let environment;

  function instanceOf(service) {
    let system;
    return {
      get url() {
        return system?.url;
      },
      async start() {
        const folder = join(into, service);
        const { env } = describeProcess(service, { config, servicesFolder: into, environment });
        const listening = { host: '127.0.0.1', port: 0, publicUrl: proxy.url };
        const own = { config, data: folder, store: env.COUNTERSIGN_STORE, only: [service], kafka: brokers };
        system = await startSystem(
          { ...listening, ...own },
          env,
          createLogger('info', { write: (line) => onLine(line.trimEnd(), service) }),
        );
      },
      reload: () => system?.reload(),
      async stop(signal?) {
        if (signal) throw new Error('Only the built program takes signals. Deploy without `inProcess`.');
        const running = system;
        system = undefined;
        await running?.stop();
      },
    };
  }

  const instances = Object.fromEntries(
    Object.entries(counts).map(([service, length]) => [
      service,
      Array.from({ length }, () => instanceOf(service)),
    ]),
  );
  const forAll = (act) => Promise.all(Object.values(instances).flat().map(act));
  const proxy = await startProxy(0, (service) => instances[service]?.flatMap(({ url }) => url ?? []) ?? []);

  async function activate() {
    const configuration = await loadConfiguration(config);
    await withLog(
      admin,
      (log) => activateKeepingStops(log.reader, log.signer('admin').journal, configuration),
      'create',
    );
  }
  const prepare = async () => {
    const { document } = await loadConfiguration(config);
    await prepareServices(admin, { into, document, environment });
  };
  const stop = (signal?) => forAll((instance) => instance.stop(signal));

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
    stop,
    async close(signal?) {
      await stop(signal);
      proxy.close();
    },
  };
}
