import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { loadConfiguration } from '@countersign/config';
import { startProxy } from '../../infra/cluster/proxy.js';
import { activateKeepingStops } from '../../packages/host/src/activation.ts';
import { withLog } from '../../packages/host/src/log.ts';
import { prepareServices } from '../../packages/host/src/prepare.ts';
import { startSystem } from '../../packages/host/src/system.ts';

/**
 * The launcher's cluster without its processes. Each service still has its own folder, key, variables and caches, and
 * meets the others only on Kafka and in the store. It logs nothing and cannot be killed.
 */
export async function createInProcessCluster({ config, data, store, brokers, counts }) {
  const admin = { config, data, store };
  const into = join(data, 'services');
  // Each service's logger listens for the exit.
  process.setMaxListeners(0);

  function instanceOf(service) {
    let system;
    return {
      get url() {
        return system?.url;
      },
      async start() {
        const folder = join(into, service);
        const env = parseEnv(readFileSync(join(folder, 'service.env'), 'utf8'));
        const listening = { host: '127.0.0.1', port: 0, publicUrl: proxy.url, logLevel: 'silent' };
        const own = { config, data: folder, store: env.COUNTERSIGN_STORE, only: [service], kafka: brokers };
        system = await startSystem({ ...listening, ...own }, env);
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
    return configuration;
  }
  const stop = (signal?) => forAll((instance) => instance.stop(signal));

  return {
    url: proxy.url,
    instances,
    async start(environment) {
      const { document } = await activate();
      await prepareServices(admin, { into, document, environment });
      await forAll((instance) => instance.start());
    },
    async reload() {
      await forAll((instance) => instance.reload());
      await activate();
    },
    stop,
    async close() {
      await stop();
      proxy.close();
    },
  };
}
