import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { sourceOfLog, verify } from '@countersign/audit';
import { loadConfiguration } from '@countersign/config';
import { withLog } from '../../packages/host/src/log.ts';
import { createSignInLink, createToken, revokeTokens } from '../../packages/host/src/tokens.ts';
import { apiClient } from './api-client.ts';
import { runCommand } from './command.ts';
import { createTopology } from './topology.ts';

let lastLoaded;

/** Loading is most of what a token costs, and deployments of one file mostly have the same text. */
async function configurationForTokens(file) {
  const text = readFileSync(file, 'utf8');
  if (lastLoaded?.text !== text) lastLoaded = { text, configuration: await loadConfiguration(file) };
  return lastLoaded.configuration;
}

/** The same topology, which also remembers whether all of it runs with the environment `env`. */
function tracked(topology, env) {
  const noting =
    (name, isAsDeployed) =>
    async (...args) => {
      tracking.isAsDeployed = false;
      await topology[name](...args);
      tracking.isAsDeployed = isAsDeployed(...args);
    };
  const tracking = Object.assign(Object.create(topology), {
    start: noting('start', (given, only) => given === env && !only),
    startExecutors: noting('startExecutors', (given) => given === env),
    stop: noting('stop', () => false),
    stopExecutors: noting('stopExecutors', () => false),
    runAsProgram:
      topology.runAsProgram &&
      noting('runAsProgram', (_env, { alone, withoutExecutors }) => !alone && !withoutExecutors),
  });
  return tracking;
}

/**
 * Starts Countersign in a new folder: the built program, or with `inProcess` its source in this process, which costs
 * far less. With `killable` it runs in this process until a case calls `runAsProgram`.
 */
export async function deploy({ config, env = {}, files = {}, instances = 1, inProcess = false, ...more }) {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-test-'));
  const configFile = join(folder, 'countersign.yaml');
  const write = (name, content) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  };
  for (const [name, content] of Object.entries({ ...files, 'countersign.yaml': config }))
    write(name, content);
  const topology = tracked(await createTopology({ folder, instances, inProcess, ...more }), env);
  await topology.start(env);

  const [, store] = topology.localArgs;
  const inLog = (work, purpose?) => withLog({ config: configFile, store }, work, purpose);
  const asAdmin = async (work) => {
    const configuration = await configurationForTokens(configFile);
    return inLog((log) => work(log, configuration));
  };
  const withNewTokens = (names) =>
    asAdmin((log, configuration) =>
      Promise.all(
        names.map(async (name) => deployment.withToken((await createToken(log, configuration, name)).token)),
      ),
    );
  const restartAfter =
    (signal?) =>
    async (meanwhile?, nextEnv = env) => {
      await topology.stop(signal);
      await meanwhile?.();
      await topology.start(nextEnv);
    };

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
    local: (...args) => runCommand([...args, ...topology.localArgs], { cwd: folder }),
    /** Runs a command that calls the API with a client's token. */
    remote: ({ token }, args, input?) =>
      runCommand(args, {
        input,
        cwd: folder,
        env: { COUNTERSIGN_URL: deployment.url, COUNTERSIGN_TOKEN: token },
      }),

    // These do what the local commands do, for tests that are about something else.
    inLog,
    verify: () => inLog(({ reader }) => verify(sourceOfLog(reader)), 'read'),
    revoke: (tokenOrName) => inLog((log) => revokeTokens(log, tokenOrName)),
    signInLink: (name) =>
      asAdmin(async (log, configuration) => {
        const request = { name, origin: deployment.url, ttl: '10m' };
        return (await createSignInLink(log, configuration, request)).url;
      }),

    withToken: (token, instance = 0) => apiClient(() => topology.urls()[instance], token),
    withNewToken: async (name) => (await withNewTokens([name]))[0],
    /** One client for each name. */
    as(...names) {
      const newNames = [...new Set(names)].filter((name) => !clients.has(name));
      const created = newNames.length > 0 && withNewTokens(newNames);
      for (const [index, name] of newNames.entries())
        clients.set(
          name,
          created.then((all) => all[index]),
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
    /**
     * Makes the first instance of a `killable` deployment the built program, until it next stops. The others stay in
     * this process, unless it is to run `alone` or `withoutExecutors`.
     */
    async runAsProgram({ alone = false, withoutExecutors = false } = {}) {
      if (topology.runAsProgram) await topology.runAsProgram(env, { alone, withoutExecutors });
      else if (withoutExecutors) await topology.stopExecutors(env);
    },
    /** Kills every process, runs `meanwhile`, and starts again, perhaps with another environment. */
    crash: restartAfter('SIGKILL'),
    /** As `crash`, but it stops gracefully. */
    restart: restartAfter(),
    async reconfigure(text) {
      write('countersign.yaml', text);
      await topology.reload();
    },
    /** Brings back the configuration, the environment and the services that it was deployed with. */
    async reset() {
      if (!topology.isAsDeployed) await deployment.restart(() => write('countersign.yaml', config));
      else if (readFileSync(configFile, 'utf8') !== config) await deployment.reconfigure(config);
    },
    async close() {
      await topology.close();
      rmSync(folder, { recursive: true });
    },
  };
  return deployment;
}
