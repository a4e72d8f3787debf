import { parseArgs } from 'node:util';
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
  if (values.help) return console.log(USAGE);
  if (!/^\d{1,5}$/.test(values.port) || Number(values.port) > 65_535) {
    throw new Error('--port takes a number from 0 to 65535.');
  }

  let isInterrupted = false;
  const interrupted = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  }).then(() => (isInterrupted = true));

  console.error('Starting Kafka. The first run downloads it with Maven.');
  const kafka = await startKafka({ port: Number(values.port), dataDir: values.data });
  console.log(`Kafka is ready on ${kafka.brokers[0]}. Its log is ${kafka.logFile}`);
  await Promise.race([interrupted, kafka.exited()]);
  if (!isInterrupted) throw new Error(`Kafka stopped by itself. See ${kafka.logFile}`);
  await kafka.stop();
}

await main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
