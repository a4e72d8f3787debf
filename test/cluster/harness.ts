import { spawnSync } from 'node:child_process';
import { describe, inject } from 'vitest';
import { findKafkaFault } from '../../infra/kafka/broker.js';
import { titled } from '../kafka/harness.ts';

export function findMissingProgram(...names) {
  const missing = names.find((name) => spawnSync('sh', ['-c', 'command -v "$0"', name]).status !== 0);
  return missing && `${missing} is not on the PATH`;
}

/** A suite that needs Kafka and these programs, and says which is missing when it skips. */
export function describeOnKafka(title, programs, suite) {
  const fault = findKafkaFault() ?? findMissingProgram(...programs);
  describe.skipIf(fault)(titled(title, fault), suite);
}

export const sharedBrokers = () => inject('brokers');

/** What a process says of its readiness: `ready`, or the code of its problem. */
export async function readinessOf({ url }) {
  const { status, code } = await (await fetch(`${url}/readyz`)).json();
  return code ?? status;
}
