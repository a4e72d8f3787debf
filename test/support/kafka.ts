import { findKafkaFault, startKafka } from '../../infra/kafka/broker.js';

/** One broker for the whole run, whichever projects ask for it. Each deployment has a namespace on it. */
export async function setup({ vitest }) {
  const root = vitest.getRootProject();
  if (findKafkaFault() || root.getProvidedContext().brokers) return undefined;
  const kafka = await startKafka();
  root.provide('brokers', kafka.brokers);
  return () => kafka.stop();
}
