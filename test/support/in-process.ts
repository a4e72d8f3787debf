import { join } from 'node:path';
import { createLogger } from '@countersign/process';
import { startSystem } from '../../packages/host/src/system.ts';

/**
 * The whole server in the test's own process, which saves starting and warming up another. It cannot be
 * killed, and `env` sets none of the options of `serve`. A test of those needs the built program.
 */
export function inProcessTopology({ folder, instances, store, data = undefined }) {
  const options = {
    config: join(folder, 'countersign.yaml'),
    data,
    store,
    host: '127.0.0.1',
    port: 0,
  };
  const systems = [];
  const lines = [];
  const logger = createLogger('info', { write: (line) => lines.push(line) });

  const topology = {
    localArgs: store ? ['--store', store] : [],
    urls: () => systems.map(({ url }) => url),
    logs: () => lines.join(''),
    async start(env, only?) {
      for (let count = 0; count < instances; count++)
        systems.push(await startSystem({ ...options, only }, env, logger));
    },
    async stop(signal?) {
      if (signal) throw new Error('Only the built program takes signals. Deploy without `inProcess`.');
      await Promise.all(systems.splice(0).map((system) => system.stop()));
    },
    async stopExecutors(env, signal?) {
      await topology.stop(signal);
      await topology.start(env, ['proposer', 'policy', 'approval', 'projector']);
    },
    async startExecutors(env) {
      await topology.stop();
      await topology.start(env);
    },
    async reload() {
      for (const system of systems) await system.reload();
    },
    close: () => topology.stop(),
  };
  return topology;
}
