import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { apiClient } from './api-client.ts';
import { run } from './program.ts';
import { createTopology } from './topology.ts';

async function createTokens(names, cwd, flags) {
  const program = join(import.meta.dirname, 'create-tokens.js');
  const { stdout, stderr, exitCode } = await run([names.join(), ...flags], { cwd, program });
  if (exitCode !== 0) throw new Error(stderr);
  return stdout.trim().split('\n');
}

/** Starts the built program in a new folder, to be used through its public surface alone. */
export async function deploy({ config, env = {}, files = {}, instances = 1 }) {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-test-'));
  const write = (name, content) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  };
  for (const [name, content] of Object.entries({ ...files, 'countersign.yaml': config }))
    write(name, content);
  const topology = await createTopology({ folder, instances });
  await topology.start(env);

  const clients = new Map();
  const deployment = {
    folder,
    topology,
    write,
    get url() {
      return topology.urls()[0];
    },
    logs: topology.logs,

    /** Runs a command that works on the deployment's own files. */
    local: (...args) => run([...args, ...topology.localArgs], { cwd: folder }),
    /** Runs a command that calls the API with a client's token. */
    remote: ({ token }, args, input?) =>
      run(args, { input, cwd: folder, env: { COUNTERSIGN_URL: deployment.url, COUNTERSIGN_TOKEN: token } }),

    withToken: (token, instance = 0) => apiClient(() => topology.urls()[instance], token),
    async withNewToken(name, ...flags) {
      const { stdout, stderr, exitCode } = await deployment.local('token', 'create', name, ...flags);
      if (exitCode !== 0) throw new Error(stderr);
      return deployment.withToken(stdout.trim());
    },
    /** One client for each name. */
    as(...names) {
      const newNames = [...new Set(names)].filter((name) => !clients.has(name));
      const created = newNames.length > 0 && createTokens(newNames, folder, topology.localArgs);
      for (const [index, name] of newNames.entries())
        clients.set(
          name,
          created.then((tokens) => deployment.withToken(tokens[index])),
        );
      return Promise.all(names.map((name) => clients.get(name)));
    },

    /** Runs `work` while no executor does, so that it can act between an approval and its execution. */
    async whileExecutorsAreDown(work, signal?) {
      await topology.stopExecutors(env, signal);
      try {
        return await work();
      } finally {
        await topology.startExecutors(env);
      }
    },
    /** Kills every process, runs `meanwhile`, and starts again. */
    async crash(meanwhile?, nextEnv = env) {
      await topology.stop('SIGKILL');
      await meanwhile?.();
      await topology.start(nextEnv);
    },
    async reconfigure(text) {
      write('countersign.yaml', text);
      await topology.reload();
    },
    async close() {
      await topology.close();
      rmSync(folder, { recursive: true });
    },
  };
  return deployment;
}
