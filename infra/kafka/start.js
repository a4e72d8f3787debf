import { parseArgs } from 'node:util';
import { parsePort, runLauncher, waitForSignal } from '../launcher.js';
import { startKafka } from './broker.js';

const USAGE = `Usage: node infra/kafka/start.js [--port N] [--data DIR]

Runs one Kafka node on loopback until it is interrupted.
  --port N    the port for clients (default 9092)
  --data DIR  keeps topics there; without it they are removed on exit`;

async function main() {
  const { values } = parseArgs({
    options: {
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
  const interrupted = waitForSignal(['SIGINT', 'SIGTERM', 'SIGHUP']);

  console.error('Starting Kafka. The first run downloads it with Maven.');
  const kafka = await startKafka({ port, dataDir: values.data });
  console.log(`Kafka is ready on ${kafka.brokers.join()}. Its log is ${kafka.logFile}`);
  if ((await Promise.race([interrupted, kafka.exited()])) !== 'interrupted')
    throw new Error(`Kafka stopped by itself. See ${kafka.logFile}`);
  await kafka.stop();
}

await runLauncher(main);
