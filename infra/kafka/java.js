import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';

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

/**
 * Runs a Java program. `ready` resolves when it prints `readyLine` or, without one, when it exits cleanly.
 * @param {readonly string[]} args
 * @param {string} logFile
 * @param {string} [readyLine]
 */
export function runJava(args, logFile, readyLine) {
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
