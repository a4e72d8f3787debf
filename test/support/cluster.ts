import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { createCluster } from '../../infra/cluster/cluster.js';
import { eventStoreForTests } from '../eventstoredb/index.ts';
import { newNamespace } from '../kafka/harness.ts';
import { createInProcessCluster } from './in-process-cluster.ts';
import { startPostgres } from './postgres-server.ts';
import { newPostgresLog } from './postgres.ts';

/** Short, so that a killed member's partitions move on soon. */
const SESSION_TIMEOUT_MS = 3000;

async function postgresForTests() {
  const server = await startPostgres();
  await server.createRoles();
  return { url: await newPostgresLog(`${server.host}:${server.port}`), stop: server.stop };
}

const STORES = { eventstoredb: eventStoreForTests, postgres: postgresForTests, sqlite: () => undefined };

/**
 * What the launcher starts, on real Kafka, with the log in one of those stores. Each service
 * runs once, unless `counts` says otherwise. With `inProcess` or `killable`, services start in this process.
 */
export async function clusterTopology({
  folder,
  instances,
  inProcess,
  killable,
  store = 'eventstoredb',
  brokers = inject('brokers'),
  counts,
}) {
  const eventStore = await STORES[store]();
  const storeFile = join(folder, 'store.url');
  if (eventStore) writeFileSync(storeFile, eventStore.url);
  const namespace = newNamespace();
  const lines = [];
  const startsHere = inProcess || killable;
  const create = startsHere ? createInProcessCluster : createCluster;
  const cluster = await create({
    config: join(folder, 'countersign.yaml'),
    data: join(folder, '.countersign'),
    store: eventStore?.url,
    brokers,
    counts: { proposer: 1, policy: 1, approval: 1, executor: 1, projector: 1, ...counts },
    onLine: (line, name = '') => lines.push({ name, text: `${line}\n` }),
  });
  const settings = {
    PATH: process.env.PATH,
    COUNTERSIGN_KAFKA_NAMESPACE: namespace,
    COUNTERSIGN_KAFKA_PARTITIONS: '2',
    COUNTERSIGN_KAFKA_SESSION_TIMEOUT_MS: `${SESSION_TIMEOUT_MS}`,
  };
  const { executor: executors, ...others } = cluster.instances;
  const stopExecutors = (_env?, signal?) => Promise.all(executors.map((executor) => executor.stop(signal)));

  /**
   * A race needs one program among the instances of each service that has several. A kill in the middle of a write,
   * for which a single server runs `alone`, needs every executor to be one.
   */
  async function runAsProgram(_env, { alone, withoutExecutors }) {
    const rivals = Object.values(cluster.instances).flatMap(([first, second]) => (second ? [first] : []));
    if (withoutExecutors) await stopExecutors();
    const chosen = withoutExecutors ? Object.values(others).flat() : alone ? executors : rivals;
    await Promise.all(chosen.map((instance) => instance.runAsProgram()));
  }

  return {
    cluster,
    brokers,
    namespace,
    eventStore,
    localArgs: eventStore ? ['--store', `@${storeFile}`] : [],
    /** The one origin hands each request to the next instance. */
    urls: () => Array.from({ length: instances }, () => cluster.url),
    logs: (service = '') =>
      lines.flatMap(({ name, text }) => (name.startsWith(service) ? text : [])).join(''),
    start: (env) => cluster.start({ ...settings, ...env }),
    stop: cluster.stop,
    runAsProgram: startsHere ? runAsProgram : undefined,
    stopExecutors,
    async startExecutors() {
      await cluster.reload();
      await Promise.all(executors.map((executor) => executor.start()));
    },
    reload: cluster.reload,
    async close() {
      await cluster.close('SIGKILL');
      await eventStore?.stop();
    },
  };
}
