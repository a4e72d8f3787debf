import { isIPv4 } from 'node:net';
import { parseArgs } from 'node:util';
import { LOOPBACK, parsePort, runLauncher, waitForSignal } from '../launcher.js';
import { startKafka } from './broker.js';

const USAGE = `Usage: node infra/kafka/start.js [--brokers 1|3] [--host ADDRESS] [--port N] [--data DIR]

Runs Kafka until it is interrupted. It has no accounts, so whoever can reach it can use it.
  --brokers 1|3   how many brokers to run (default 1)
  --host ADDRESS  the IPv4 address that they listen on and advertise (default ${LOOPBACK})
  --port N        the first broker's port, and the others take the next (default 9092)
  --data DIR      keeps topics there; without it they are removed on exit`;

async function main() {
  const { values } = parseArgs({
    options: {
      brokers: { type: 'string', default: '1' },
      host: { type: 'string', default: LOOPBACK },
      port: { type: 'string', default: '9092' },
      data: { type: 'string' },
      help: { type: 'boolean' },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return;
  }
  const port = parsePort(values.port);
  const { host } = values;
  const brokerCount = Number(values.brokers);
  if (brokerCount !== 1 && brokerCount !== 3) throw new Error('--brokers takes 1 or 3.');
  if (!isIPv4(host) || host === '0.0.0.0')
    throw new Error(
      '--host takes one IPv4 address of this machine, since clients are told to connect to it.',
    );
  const interrupted = waitForSignal(['SIGINT', 'SIGTERM', 'SIGHUP']);

  console.error('Starting Kafka. The first run downloads it with Maven.');
  const kafka = await startKafka({ brokerCount, host, port, dataDir: values.data });
  console.log(`Kafka is ready on ${kafka.brokers.join()}. Its log is ${kafka.logFile}`);
  if ((await Promise.race([interrupted, kafka.exited()])) !== 'interrupted')
    throw new Error(`Kafka stopped by itself. See ${kafka.logFile}`);
  await kafka.stop();
}

await runLauncher(main);
