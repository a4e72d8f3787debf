import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findKafkaFault } from '../../infra/kafka/broker.js';
import { titled } from './harness.ts';

const fault = findKafkaFault();
const launch = (args, env = process.env) =>
  spawnSync(process.execPath, [join(import.meta.dirname, '../../infra/kafka/start.js'), ...args], {
    encoding: 'utf8',
    env,
  });
const refusal = (text) => ({ status: 1, stderr: expect.stringContaining(text) });

test('without Java the launcher says what it needs', () => {
  expect(launch([], { PATH: import.meta.dirname })).toMatchObject(refusal('Kafka needs Java 17'));
});

test('a port that is no port is refused', () => {
  expect(launch(['--port', 'kafka'])).toMatchObject(refusal('--port takes a number'));
});

test('a number of brokers or an address that could not work is refused', () => {
  expect(launch(['--brokers', '2'])).toMatchObject(refusal('--brokers takes 1 or 3'));
  expect(launch(['--host', 'kafka'])).toMatchObject(refusal('--host takes one IPv4 address'));
});

test.skipIf(fault)(titled('a port that is taken is named', fault), async () => {
  const taken = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void taken.close());
  await once(taken, 'listening');
  const { port } = taken.address();
  expect(launch(['--port', `${port}`])).toMatchObject(refusal(`cannot listen on port ${port}`));
});
