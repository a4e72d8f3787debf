import { findKafkaFault, startKafka } from '../../infra/kafka/broker.js';

/** Most of a short-lived broker's work is loading classes and idling, so these options cut both. */
const SHORT_LIFE = {
  javaOptions: [
    '-XX:+UnlockDiagnosticVMOptions',
    '-XX:-BytecodeVerificationRemote',
    '-XX:MetaspaceSize=128m',
  ],
  properties: {
    'num.network.threads': 1,
    'num.io.threads': 2,
    'background.threads': 2,
    'metadata.max.idle.interval.ms': 0,
    'metric.reporters': '',
    'log.index.size.max.bytes': 64 * 1024,
  },
};

/** For a suite that restarts its broker or changes its listeners. All others use the shared one. */
export const startOwnKafka = ({ properties, ...options } = {}) =>
  startKafka({ ...SHORT_LIFE, ...options, properties: { ...SHORT_LIFE.properties, ...properties } });

/** One broker for the whole run. Each deployment has a namespace on it. */
export async function setup(project) {
  if (findKafkaFault()) return undefined;
  const kafka = await startOwnKafka();
  project.provide('brokers', kafka.brokers);
  return () => kafka.stop();
}
