import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadMessageCodec, TOPICS } from '@countersign/bus';
import { startKafka } from '../../infra/kafka/broker.js';
import { followTopic } from '../cluster/outside-agent.ts';
import { apiClient } from '../support/api-client.ts';
import { run, startServing } from '../support/program.ts';
import { startTarget } from '../support/target.ts';
import { makeHistory } from './history.ts';

const NAMESPACE = 'frozen';
const MAX_WAIT_MS = 60_000;

/** An executor signs the roster with its host's name, which must not be frozen. */
const RENAME_HOST = `import os from 'node:os';
  import { syncBuiltinESMExports } from 'node:module';
  os.hostname = () => 'example';
  syncBuiltinESMExports();`;

async function until(isTrue) {
  for (const startMs = performance.now(); !(await isTrue()); await sleep(50))
    if (performance.now() - startMs > MAX_WAIT_MS) throw new Error(`Gave up waiting for ${isTrue}.`);
}

/** The real program on real Kafka, with a copy of everything that appears on its topics. */
async function openStage(config, folder, { brokers }, target) {
  const data = join(folder, 'data');
  const place = ['--config', config, '--data', data];
  const env = {
    ...target.env,
    NODE_OPTIONS: `--import=data:text/javascript;base64,${btoa(RENAME_HOST)}`,
    COUNTERSIGN_KAFKA: brokers.join(),
    COUNTERSIGN_KAFKA_NAMESPACE: NAMESPACE,
    COUNTERSIGN_KAFKA_PARTITIONS: '1',
  };
  const serve = () => startServing(['serve', '--port', '0', ...place], { env });
  let server = await serve();
  const topology = { brokers, namespace: NAMESPACE };
  const [intake, ...topics] = ['intake', ...Object.keys(TOPICS)].map((name) => followTopic(topology, name));
  const { decodeEvent } = await loadMessageCodec();
  const messagesByType = () =>
    new Map(topics.flatMap(({ values }) => values).map((bytes) => [decodeEvent(bytes).type, bytes]));

  return {
    ...{ folder, data, topology, target, intake, messagesByType },
    url: () => server.url,
    clientOf: (token) => apiClient(() => server.url, token),
    untilPublished: (...types) => until(() => types.every((type) => messagesByType().has(type))),
    async local(...args) {
      const { stdout, stderr, exitCode } = await run([...args, ...place]);
      if (exitCode !== 0) throw new Error(stderr);
      return stdout;
    },
    async restart(meanwhile) {
      await server.stop();
      await meanwhile();
      server = await serve();
    },
    async close() {
      await server.stop();
      for (const topic of [intake, ...topics]) topic.stop();
    },
  };
}

export async function freeze(into) {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-freeze-'));
  const [kafka, target] = await Promise.all([startKafka(), startTarget()]);
  try {
    const stage = await openStage(join(into, 'countersign.yaml'), folder, kafka, target);
    const expected = await makeHistory(stage).finally(stage.close);
    const write = (name, lines) => writeFileSync(join(into, name), `${lines.join('\n')}\n`);
    const base64Of = (messages) => [...messages].map((bytes) => bytes.toString('base64'));

    writeFileSync(join(into, 'export.jsonl'), await stage.local('audit', 'export'));
    for (const name of ['log.db', 'keys'])
      cpSync(join(stage.data, name), join(into, 'data', name), { recursive: true });
    write('data/keys/THROW-AWAY.txt', ['These keys are public test data. Never use them for anything else.']);
    write('expected.json', [JSON.stringify(expected, null, 1)]);
    mkdirSync(join(into, 'avro'));
    write('avro/signed-event.v1.base64', base64Of(stage.messagesByType().values()));
    write('avro/intake-request.v1.base64', base64Of(stage.intake.values));
  } finally {
    target.close();
    await kafka.stop();
    rmSync(folder, { recursive: true });
  }
}
