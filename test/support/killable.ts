import { embeddedTopology } from './embedded.ts';
import { inProcessTopology } from './in-process.ts';

const ALL_BUT_EXECUTORS = ['proposer', 'policy', 'approval', 'projector'];

/**
 * Servers in the test's process, the first of which a case can swap for the built program. That lasts until the
 * next stop, so what a kill leaves behind is taken up in this process again.
 */
export function killableTopology({ instances, ...options }) {
  const program = embeddedTopology({ ...options, instances: 1 });
  const [all, others] = [instances, instances - 1].map((count) =>
    inProcessTopology({ ...options, instances: count }),
  );
  let running = [];

  async function start(parts, env, only?) {
    running = parts;
    await Promise.all(parts.map((part) => part.start(env, only)));
  }

  const topology = {
    localArgs: program.localArgs,
    urls: () => running.flatMap((part) => part.urls()),
    logs: () => [all, others, program].map((part) => part.logs()).join(''),
    start: (env, only?) => start([all], env, only),
    async runAsProgram(env, { alone, withoutExecutors }) {
      const staysBesideOthers = !alone && !withoutExecutors;
      if (staysBesideOthers && running.includes(others)) return;
      await topology.stop();
      if (staysBesideOthers) await start([program, others], env);
      else await start([program], env, withoutExecutors ? ALL_BUT_EXECUTORS : undefined);
    },
    async stop(signal?) {
      if (signal && !running.includes(program))
        throw new Error('Only the built program takes signals. Call `runAsProgram` first.');
      await Promise.all(running.splice(0).map((part) => part.stop(part === program ? signal : undefined)));
    },
    async stopExecutors(env, signal?) {
      await topology.stop(signal);
      await topology.start(env, ALL_BUT_EXECUTORS);
    },
    async startExecutors(env) {
      await topology.stop();
      await topology.start(env);
    },
    async reload() {
      for (const part of running) await part.reload();
    },
    close: () => topology.stop(),
  };
  return topology;
}
