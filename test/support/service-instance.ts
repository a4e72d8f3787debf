import { join } from 'node:path';
import { createLogger } from '@countersign/process';
import { Instance } from '../../infra/cluster/instance.js';
import { startSystem } from '../../packages/host/src/system.ts';

/**
 * One instance of a service. It runs in this process, unless it is made the built program, which lasts until it is
 * next stopped. `describe` gives the program's arguments and variables.
 */
export function serviceInstance({ name, service, config, servicesFolder, describe, onLine }) {
  const program = new Instance(name, describe, onLine);
  let system;
  let isProgram = false;

  const instance = {
    get url() {
      return isProgram ? program.url : system?.url;
    },
    get pid() {
      return isProgram ? program.pid : undefined;
    },
    async start() {
      const { env } = describe();
      const options = {
        config,
        data: join(servicesFolder, service),
        only: [service],
        host: '127.0.0.1',
        port: 0,
        publicUrl: env.COUNTERSIGN_PUBLIC_URL,
        store: env.COUNTERSIGN_STORE,
        kafka: env.COUNTERSIGN_KAFKA.split(','),
      };
      const logger = createLogger('info', { write: (line) => onLine(line.trimEnd(), name) });
      system = await startSystem(options, env, logger);
    },
    async runAsProgram() {
      if (isProgram) return;
      await instance.stop();
      isProgram = true;
      await program.start();
    },
    reload: () => (isProgram ? program : system)?.reload(),
    async stop(signal?) {
      if (signal && !isProgram)
        throw new Error('Only the built program takes signals. Call `runAsProgram` first.');
      const running = isProgram ? program : system;
      [system, isProgram] = [undefined, false];
      await running?.stop(signal);
    },
  };
  return instance;
}
