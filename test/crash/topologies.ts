import { randomBytes } from 'node:crypto';
import { createCluster } from '../../infra/cluster/cluster.js';
import { Instance } from '../../infra/cluster/instance.js';

/** The shortest allowed. A killed member keeps its partitions for this long. */
const SESSION_TIMEOUT_MS = 2000;

/** Each process signs its writes, so that a kill can be aimed at the one whose write the bank holds. */
const senderOf = ({ name }) => `sender-${name}`;

async function embedded({ config, data, env, onLine }) {
  const args = ['serve', '--config', config, '--data', data, '--port', '0'];
  const server = new Instance('serve', () => ({ args, env: { ...env, SENDER: senderOf(server) } }), onLine);
  return {
    instances: [server],
    originOf: () => server.url,
    start: () => server.start(),
    close: () => server.stop('SIGKILL'),
  };
}

async function kafka({ config, data, env, onLine, brokers }) {
  const counts = { proposer: 1, policy: 1, approval: 1, executor: 2, projector: 1 };
  const cluster = await createCluster({ config, data, brokers, counts, onLine });
  for (const executor of cluster.instances.executor) {
    const { describe } = executor;
    executor.describe = () => {
      const { args, env: own } = describe();
      return { args, env: { ...own, SENDER: senderOf(executor) } };
    };
  }
  return {
    instances: Object.values(cluster.instances).flat(),
    originOf: () => cluster.url,
    start: () =>
      cluster.start({
        ...env,
        COUNTERSIGN_KAFKA_NAMESPACE: `crash-${randomBytes(4).toString('hex')}`,
        COUNTERSIGN_KAFKA_PARTITIONS: '2',
        COUNTERSIGN_KAFKA_SESSION_TIMEOUT_MS: `${SESSION_TIMEOUT_MS}`,
      }),
    close: () => cluster.close('SIGKILL'),
  };
}

export const TOPOLOGIES = { embedded, kafka };

export const findSender = ({ instances }, sender) =>
  instances.find((instance) => senderOf(instance) === sender);
