import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { run, startServing } from '../support/program.ts';
import { KAFKA_SETTINGS } from './brokers.ts';
import { storeUrlFor } from './database.ts';
import { ADDRESSES } from './network.ts';

const PORT = 7411;
const PROBE_TIMEOUT_MS = 5000;

/**
 * The crash test's actions, less `settles_within`. That is a promise about the target, and ours cannot keep it: TCP
 * delivers a request whenever a partition heals.
 */
function writeConfiguration(folder) {
  const source = readFileSync(join(import.meta.dirname, '../crash/countersign.yaml'), 'utf8');
  const configuration = parse(source, { merge: true });
  delete configuration.actions.plain_findable.settles_within;
  writeFileSync(join(folder, 'countersign.yaml'), JSON.stringify(configuration));
}

function createHost(address, name, launch) {
  const origin = `http://${address}:${PORT}`;
  const outputs = [];
  let running;
  return {
    name,
    address,
    origin,
    /** Whether a fault is aimed at it now. */
    isVictim: false,
    /** How many of the clients' requests it has failed, or left unanswered. */
    failures: 0,
    /** How many it has answered with 404 while a deposed primary ran. */
    staleAnswers: 0,
    logs: () => outputs.map(({ stderr }) => stderr).join(''),
    async start() {
      running = await launch();
      outputs.push(running.output);
    },
    signal: (signal) => running.signal(signal),
    async kill() {
      const exitCode = await running.stop('SIGKILL');
      if (exitCode !== null) throw new Error(`${name} had ended by itself, with ${exitCode}.`);
    },
    /** `ready`, `degraded`, `unready` or `silent`. */
    readiness: () =>
      fetch(`${origin}/readyz`, { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) })
        .then(async (response) => {
          const { status } = await response.json();
          return response.ok ? status : 'unready';
        })
        .catch(() => 'silent'),
  };
}

/** Sets up three hosts as the manual says to. They share the database, and have a copy each of the keys. */
export async function prepareHosts({ folder, program, network, bank }) {
  writeConfiguration(folder);
  const names = ADDRESSES.hosts.map((_, index) => `host${index + 1}`);
  const optionsFor = (role, env?) => ({
    cwd: folder,
    program,
    env: { COUNTERSIGN_STORE: storeUrlFor(role), ...env },
  });
  async function command(line, role = 'service') {
    const { stdout, stderr, exitCode } = await run(
      [...line.split(' '), '--data', names[0]],
      optionsFor(role),
    );
    if (exitCode !== 0) throw new Error(`${line} failed:\n${stdout}${stderr}`);
    return stdout.trim();
  }

  await command('cluster prepare-store --for service', 'owner');
  await command('activate');
  const tokenFor = async (name) => [name, await command(`token create ${name}`)];
  const tokens = Object.fromEntries(await Promise.all(['bot', 'reviewer', 'oncall'].map(tokenFor)));

  function start(brokers) {
    const kafka = brokers && { ...KAFKA_SETTINGS, COUNTERSIGN_KAFKA: brokers.addresses.join() };
    const starting = ADDRESSES.hosts.map(async (address, index) => {
      const name = names[index];
      if (index > 0) cpSync(join(folder, names[0], 'keys'), join(folder, name, 'keys'), { recursive: true });
      const args = `serve --data ${name} --host ${address} --port ${PORT} --log-level warn`.split(' ');
      const options = optionsFor('service', {
        ...kafka,
        NODE_OPTIONS: '--trace-warnings',
        BANK_URL: bank.url,
        SENDER: `sender-${name}`,
      });
      const host = createHost(address, name, () =>
        startServing(args, { ...options, prefix: network.prefixOf(address) }),
      );
      await host.start();
      return host;
    });
    return Promise.all(starting);
  }
  return { command, tokens, start };
}
