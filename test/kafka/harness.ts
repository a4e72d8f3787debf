import { execFile, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DEAD_LETTER_TOPIC, kafkaTopicName, openKafkaBus } from '@countersign/bus';
import { onTestFinished } from 'vitest';
import { loadKafkaJs } from '../../packages/bus/src/kafka/kafkajs.ts';

const KCAT_TIMEOUT_MS = 30_000;

export const findKcatFault = () => (spawnSync('kcat', ['-V']).error ? 'kcat is not on the PATH' : undefined);

export const titled = (title, fault) => (fault ? `${title} (skipped: ${fault})` : title);

export const newNamespace = () => `test-${randomUUID().slice(0, 8)}`;

export function recordingLogger() {
  const lines = [];
  const at = (level) => (fields, text) => lines.push({ level, text, ...fields });
  return { lines, debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

/** A bus in a namespace of its own, closed after the test, with ways to reach its topics from outside. */
export async function openScene(brokers, options = {}) {
  const logger = recordingLogger();
  const settings = { brokers, logger, namespace: newNamespace(), partitions: 1, ...options };
  const bus = await openKafkaBus(settings);
  onTestFinished(() => bus.close());
  const nameOf = (topic) => kafkaTopicName(topic, settings.namespace);

  const kcat = (args) =>
    new Promise<Buffer>((resolve, reject) => {
      const limits = { encoding: 'buffer', timeout: KCAT_TIMEOUT_MS } as const;
      execFile('kcat', ['-b', brokers.join(), ...args], limits, (error, output) =>
        error ? reject(error) : resolve(output),
      );
    });

  async function connect(role, roleOptions = {}) {
    const { Kafka, logLevel } = await loadKafkaJs();
    const client = new Kafka({ brokers, logLevel: logLevel.NOTHING })[role](roleOptions);
    await client.connect();
    onTestFinished(() => client.disconnect());
    return client;
  }

  return {
    bus,
    settings,
    logger,
    nameOf,
    kcat,
    connect,
    async listen(topic, group = 'listener') {
      const received = [];
      await bus.subscribe({ topic, group, onMessage: (message) => received.push(message) });
      return received;
    },
    /** Sends the values with kcat, as one batch if they fit. They go in files, since kcat splits a long input slowly. */
    produce(topic, values, ...args) {
      const folder = mkdtempSync(join(tmpdir(), 'countersign-test-'));
      onTestFinished(() => rmSync(folder, { recursive: true }));
      const files = values.map((_, index) => join(folder, `${index}`));
      for (const [index, value] of values.entries()) writeFileSync(files[index], value);
      return kcat(['-P', '-t', nameOf(topic), '-X', 'linger.ms=50', ...args, ...files]);
    },
    /** Waits for that many dead letters. */
    async deadLetters(count) {
      const output = await kcat(['-C', '-t', nameOf(DEAD_LETTER_TOPIC), '-o', 'beginning', '-c', `${count}`]);
      return output
        .toString()
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    },
  };
}
