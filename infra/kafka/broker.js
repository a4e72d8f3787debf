import { hash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { listen, LOOPBACK } from '../launcher.js';
import { findKafkaFault, resolveClasspath } from './classpath.js';
import { runJava } from './java.js';

export { findKafkaFault };

/** @typedef {Readonly<Record<string, string | number | boolean>>} KafkaProperties */

/**
 * @typedef {object} KafkaOptions
 * @property {1 | 3} [brokerCount] Three brokers carry on when any one of them is lost. By default there is one.
 * @property {string} [host] The IPv4 address that brokers listen on and advertise. By default loopback.
 * @property {number} [port] The first broker's port, and the others take the next. By default free ones are picked.
 * @property {string} [dataDir] Where topics are kept. Without it they go to a temporary folder that `stop` removes.
 * @property {KafkaProperties} [properties] Override each node's settings. Only `listeners` adds to them instead.
 * @property {readonly string[]} [javaOptions] More flags for the JVM.
 * @property {readonly string[]} [formatArguments] For Kafka's storage tool, which also creates SCRAM accounts.
 */

/** @typedef {{ id: number, address: string, controller: string, folder: string }} Place */

/** So that three nodes fit on a small machine. */
const FEW_THREADS = { 'num.network.threads': 1, 'num.io.threads': 2, 'background.threads': 2 };

/** Confirms that a port is free. Without an argument, picks one that is. */
export async function findFreePort(wanted = 0, host = LOOPBACK) {
  const server = createServer();
  const describe = (/** @type {string} */ code) =>
    `Kafka cannot listen on port ${wanted} of ${host}: ${code}.`;
  const port = await listen(server, wanted, describe, host);
  await once(server.close(), 'close');
  return port;
}

/**
 * @param {Place} place
 * @param {readonly Place[]} all
 * @param {KafkaProperties} properties
 */
function formatServerProperties({ id, address, controller, folder }, all, properties) {
  const { listeners: moreListeners, ...overrides } = properties;
  const listeners = [`PLAINTEXT://${address}`, `CONTROLLER://${controller}`, moreListeners]
    .filter(Boolean)
    .join();
  const replicas = all.length;
  const inSync = Math.min(replicas, 2);
  return Object.entries({
    'process.roles': 'broker,controller',
    'node.id': id,
    'log.dirs': join(folder, 'data'),
    listeners,
    'advertised.listeners': listeners,
    // A static quorum is not written to disk, so a controller may take another port on the next start.
    'controller.quorum.voters': all.map((voter) => `${voter.id}@${voter.controller}`).join(),
    'controller.listener.names': 'CONTROLLER',
    'inter.broker.listener.name': 'PLAINTEXT',
    'listener.security.protocol.map':
      'CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL,SASL_PLAINTEXT:SASL_PLAINTEXT',
    'offsets.topic.replication.factor': replicas,
    'offsets.topic.num.partitions': replicas,
    'transaction.state.log.replication.factor': replicas,
    'transaction.state.log.min.isr': inSync,
    'transaction.state.log.num.partitions': 1,
    'share.coordinator.state.topic.replication.factor': replicas,
    'share.coordinator.state.topic.min.isr': inSync,
    'group.initial.rebalance.delay.ms': 0,
    'group.min.session.timeout.ms': 1000,
    'log.cleaner.dedupe.buffer.size': 8 * 1024 * 1024,
    ...(replicas > 1 && FEW_THREADS),
    ...overrides,
  })
    .map(([name, value]) => `${name}=${String(value).replaceAll('\\', '\\\\')}\n`)
    .join('');
}

/**
 * One KRaft node, which is both a broker and a controller. It keeps its address and its data from start to start.
 * @param {Place} place
 * @param {readonly Place[]} all
 * @param {KafkaOptions & { classpath: string, clusterId: string }} options
 */
function createNode(
  place,
  all,
  { classpath, clusterId, properties = {}, javaOptions = [], formatArguments = [] },
) {
  const { id, address, folder } = place;
  const config = join(folder, 'server.properties');
  const logFile = join(folder, 'kafka.log');
  /**
   * @param {readonly string[]} args
   * @param {string} [readyLine]
   */
  const java = (args, readyLine) => runJava([...javaOptions, '-cp', classpath, ...args], logFile, readyLine);
  /** @type {ReturnType<typeof runJava> | undefined} */
  let running;

  return {
    id,
    address,
    logFile,
    async format() {
      mkdirSync(folder, { recursive: true });
      writeFileSync(config, formatServerProperties(place, all, properties), { mode: 0o600 });
      if (existsSync(join(folder, 'data', 'meta.properties'))) return;
      const format = ['format', `--cluster-id=${clusterId}`, '--config', config, ...formatArguments];
      running = java(['kafka.tools.StorageTool', ...format]);
      await running.ready;
    },
    /** Resolves once the broker takes requests, for which most of the nodes must be running. */
    async start() {
      running = java(['kafka.Kafka', config], 'Kafka Server started');
      await running.ready;
    },
    /** @param {NodeJS.Signals} [signal] */
    async kill(signal = 'SIGKILL') {
      await running?.end(signal);
    },
    /** Resolves when the process that is running now ends, for whatever reason. */
    async exited() {
      await running?.exited;
    },
  };
}

/**
 * Starts Kafka. Each of the `nodes` can then be killed and started again.
 * @param {KafkaOptions} options
 */
export async function startKafka(options = {}) {
  const { brokerCount = 1, host = LOOPBACK, port, dataDir } = options;
  const fault = findKafkaFault();
  if (fault) throw new Error(`${fault}.`);
  const classpath = await resolveClasspath();
  const addresses = await Promise.all(
    Array.from({ length: brokerCount }, async (_, index) => {
      const ports = await Promise.all([findFreePort(port && port + index, host), findFreePort()]);
      // Only the nodes themselves talk to a controller, and they are all on this machine.
      return { id: index + 1, address: `${host}:${ports[0]}`, controller: `${LOOPBACK}:${ports[1]}` };
    }),
  );
  const root = dataDir ? resolve(dataDir) : mkdtempSync(join(tmpdir(), 'countersign-kafka-'));
  const places = addresses.map((node) => ({
    ...node,
    folder: brokerCount === 1 ? root : join(root, `broker-${node.id}`),
  }));
  // Not random, so that a start which formatted only some of the nodes can be repeated.
  const clusterId = hash('sha256', root, 'buffer').subarray(0, 16).toString('base64url');
  const nodes = places.map((place) => createNode(place, places, { ...options, classpath, clusterId }));
  /** @param {(node: (typeof nodes)[number]) => Promise<void>} act */
  const forAll = (act) => Promise.all(nodes.map(act));

  async function stop() {
    await forAll((node) => node.kill(dataDir ? 'SIGTERM' : 'SIGKILL'));
    if (!dataDir) rmSync(root, { recursive: true, force: true });
  }

  try {
    await forAll((node) => node.format());
    await forAll((node) => node.start());
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    brokers: nodes.map(({ address }) => address),
    nodes,
    logFile: join(root, brokerCount === 1 ? '' : 'broker-*', 'kafka.log'),
    stop,
    /**
     * Stops every node, runs `whileDown`, and starts them again.
     * @param {() => unknown} [whileDown]
     */
    async restart(whileDown) {
      await forAll((node) => node.kill('SIGTERM'));
      try {
        await whileDown?.();
      } finally {
        await forAll((node) => node.start());
      }
    },
    /** Resolves when all the nodes that are running now have ended. */
    async exited() {
      await forAll((node) => node.exited());
    },
  };
}
