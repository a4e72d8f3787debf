import { join } from 'node:path';
import { startSystem } from '../../packages/host/src/system.ts';

/**
 * The whole server in the test's own process, which saves starting and warming up another. It logs nothing, cannot
 * be killed, lacks the inbox's script and styles, and uses `env` only for the configuration's variables. A test of
 * any of those needs the built program.
 */
export function inProcessTopology({ folder, instances, data = undefined }) {
  const options = {
    config: join(folder, 'countersign.yaml'),
    data,
    host: '127.0.0.1',
    port: 0,
    logLevel: 'silent',
  };
  const systems = [];
  // Each server's logger listens for the exit.
  process.setMaxListeners(0);

  const topology = {
    localArgs: [],
    urls: () => systems.map(({ url }) => url),
    logs() {
      throw new Error('Only the built program logs. Deploy without `inProcess`.');
    },
    async start(env, only?) {
      for (let count = 0; count < instances; count++)
        systems.push(await startSystem({ ...options, only }, env));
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
