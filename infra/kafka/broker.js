import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { listen, LOOPBACK } from '../launcher.js';
import { findKafkaFault, resolveClasspath } from './classpath.js';

export { findKafkaFault };

/** @typedef {Readonly<Record<string, string | number | boolean>>} KafkaProperties */

const START_TIMEOUT_MS = 100_000;
const STOP_TIMEOUT_MS = 20_000;
const KEPT_OUTPUT_CHARACTERS = 4000;
const JAVA_OPTIONS = [
  '-Xmx384m',
  '-XX:+UseSerialGC',
  '-XX:TieredStopAtLevel=1',
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.showDateTime=true',
  // This logger prints the line that says that the node is ready.
  '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
];

/** Confirms that a loopback port is free. Without an argument, picks one that is. */
export async function findFreePort(wanted = 0) {
  const server = createServer();
  const port = await listen(server, wanted, (code) => `Kafka cannot listen on port ${wanted}: ${code}.`);
  await once(server.close(), 'close');
  return port;
}

/** @param {{ port: number, controllerPort: number, logDir: string, properties: KafkaProperties }} node */
function formatServerProperties({ port, controllerPort, logDir, properties }) {
  const { listeners: moreListeners, ...overrides } = properties;
  const listeners = [
    `PLAINTEXT://${LOOPBACK}:${port}`,
    `CONTROLLER://${LOOPBACK}:${controllerPort}`,
    moreListeners,
  ]
    .filter(Boolean)
    .join();
  return Object.entries({
    'process.roles': 'broker,controller',
    'node.id': 1,
    'log.dirs': logDir,
    listeners,
    'advertised.listeners': listeners,
    // A static quorum is not written to disk, so the controller may take another port on the next start.
    'controller.quorum.voters': `1@${LOOPBACK}:${controllerPort}`,
    'controller.listener.names': 'CONTROLLER',
    'inter.broker.listener.name': 'PLAINTEXT',
    'listener.security.protocol.map':
      'CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL,SASL_PLAINTEXT:SASL_PLAINTEXT',
    'offsets.topic.replication.factor': 1,
    'offsets.topic.num.partitions': 1,
    'transaction.state.log.replication.factor': 1,
    'transaction.state.log.min.isr': 1,
    'transaction.state.log.num.partitions': 1,
    'share.coordinator.state.topic.replication.factor': 1,
    'share.coordinator.state.topic.min.isr': 1,
    'group.initial.rebalance.delay.ms': 0,
    'group.min.session.timeout.ms': 1000,
    'log.cleaner.dedupe.buffer.size': 8 * 1024 * 1024,
    ...overrides,
  })
    .map(([name, value]) => `${name}=${String(value).replaceAll('\\', '\\\\')}\n`)
    .join('');
}

/**
 * Runs a Java program. `ready` resolves when it prints `readyLine` or, without one, when it exits cleanly.
 * @param {readonly string[]} args
 * @param {string} logFile
 * @param {string} [readyLine]
 */
function runJava(args, logFile, readyLine) {
  const child = spawn('java', [...JAVA_OPTIONS, ...args], { stdio: ['ignore', 'pipe', 'pipe'] });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const exited = once(child, 'close').finally(() => process.off('exit', kill));
  const startTimer = setTimeout(kill, START_TIMEOUT_MS);
  let output = '';
  /** @type {Promise<void>} */
  const ready = new Promise((resolve, reject) => {
    /** @param {Buffer} chunk */
    const record = (chunk) => {
      appendFileSync(logFile, chunk);
      output += chunk.toString();
      if (readyLine && output.includes(readyLine)) resolve();
      output = output.slice(-KEPT_OUTPUT_CHARACTERS);
    };
    child.stdout.on('data', record);
    child.stderr.on('data', record);
    exited.then(() => {
      if (child.exitCode === 0 && !readyLine) resolve();
      else reject(new Error(`Kafka did not start. Its last output was:\n${output}`));
    }, reject);
  });

  /** @param {NodeJS.Signals} signal */
  async function end(signal) {
    const killTimer = setTimeout(kill, STOP_TIMEOUT_MS);
    child.kill(signal);
    await exited;
    clearTimeout(killTimer);
  }
  return { ready: ready.finally(() => clearTimeout(startTimer)), exited, end };
}

/**
 * @typedef {object} KafkaOptions
 * @property {number} [port] The port for clients. By default a free one is picked.
 * @property {string} [dataDir] Where topics are kept. Without it they go to a temporary folder that `stop` removes.
 * @property {KafkaProperties} [properties] Override the node's settings. Only `listeners` adds to them instead.
 * @property {readonly string[]} [javaOptions] More flags for the JVM.
 * @property {readonly string[]} [formatArguments] For Kafka's storage tool, which also creates SCRAM accounts.
 */

/**
 * Starts one KRaft node on loopback.
 * @param {KafkaOptions} options
 */
export async function startKafka({
  port: wantedPort,
  dataDir,
  properties = {},
  javaOptions = [],
  formatArguments = [],
} = {}) {
  const fault = findKafkaFault();
  if (fault) throw new Error(`${fault}.`);
  const classpath = await resolveClasspath();
  const [port, controllerPort] = await Promise.all([findFreePort(wantedPort), findFreePort()]);
  const folder = dataDir ? resolve(dataDir) : mkdtempSync(join(tmpdir(), 'countersign-kafka-'));
  const logDir = join(folder, 'data');
  const config = join(folder, 'server.properties');
  const logFile = join(folder, 'kafka.log');
  /**
   * @param {readonly string[]} args
   * @param {string} [readyLine]
   */
  const java = (args, readyLine) => runJava([...javaOptions, '-cp', classpath, ...args], logFile, readyLine);
  /** @type {ReturnType<typeof runJava> | undefined} */
  let node;

  async function start() {
    node = java(['kafka.Kafka', config], 'Kafka Server started');
    await node.ready;
  }

  async function stop() {
    await node?.end(dataDir ? 'SIGTERM' : 'SIGKILL');
    if (!dataDir) rmSync(folder, { recursive: true, force: true });
  }

  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(config, formatServerProperties({ port, controllerPort, logDir, properties }), {
      mode: 0o600,
    });
    if (!existsSync(join(logDir, 'meta.properties'))) {
      const clusterId = Buffer.from(randomUUID().replaceAll('-', ''), 'hex').toString('base64url');
      await java([
        'kafka.tools.StorageTool',
        'format',
        `--cluster-id=${clusterId}`,
        '--config',
        config,
        ...formatArguments,
      ]).ready;
    }
    await start();
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    brokers: [`${LOOPBACK}:${port}`],
    logFile,
    stop,
    /**
     * Stops the node, runs `whileDown`, and starts the node again with the same port and data.
     * @param {() => unknown} [whileDown]
     */
    async restart(whileDown) {
      await node?.end('SIGTERM');
      try {
        await whileDown?.();
      } finally {
        await start();
      }
    },
    /** Resolves when the node that is running now ends, for whatever reason. */
    async exited() {
      await node?.exited;
    },
  };
}
