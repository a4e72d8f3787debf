import { expect } from 'vitest';
import { startServing } from './program.ts';

/** `countersign serve` with no broker, on SQLite unless `store` is given. Further instances share its data folder. */
export function embeddedTopology({ folder, instances, store }) {
  let processes = [];
  const outputs = [];
  const reloadsOf = ({ output }) =>
    output.stderr.match(/Loaded the configuration|The reload failed/g)?.length ?? 0;

  const topology = {
    /** What a local command needs in order to reach this deployment's keys and log. */
    localArgs: store ? ['--store', store] : [],
    /** Origins that serve the whole API. With several, each reaches another instance. */
    urls: () => processes.map(({ url }) => url),
    logs: () => outputs.map(({ stderr }) => stderr).join(''),

    async start(env, only?) {
      const args = ['serve', '--port', '0', ...topology.localArgs, ...(only ? ['--only', only.join()] : [])];
      const start = () => startServing(args, { cwd: folder, env });
      processes = await Promise.all(Array.from({ length: instances }, start));
      outputs.push(...processes.map(({ output }) => output));
    },
    async stop(signal) {
      await Promise.all(processes.splice(0).map((running) => running.stop(signal)));
    },
    /** Everything but the executors runs afterwards. */
    async stopExecutors(env, signal) {
      await topology.stop(signal);
      await topology.start(env, ['proposer', 'policy', 'approval', 'projector']);
    },
    /** The executors, like everything else, then hold the configuration file as it is now. */
    async startExecutors(env) {
      await topology.stop();
      await topology.start(env);
    },
    async reload() {
      for (const running of processes) {
        // The line about the first load may still be on its way.
        await expect.poll(() => reloadsOf(running)).toBeGreaterThan(0);
        const before = reloadsOf(running);
        running.signal('SIGHUP');
        await expect.poll(() => reloadsOf(running)).toBeGreaterThan(before);
      }
    },
    close: () => topology.stop(),
  };
  return topology;
}
