import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { TOPICS } from '@countersign/bus';
import { build } from 'esbuild';
import { describe, expect, onTestFinished, test } from 'vitest';
import { message } from '../../packages/bus/src/bus.contract.ts';
import { openScene } from './harness.ts';

const numbered = (from, count) =>
  Array.from({ length: count }, (_, index) => message(TOPICS.events, `key-${from + index}`, from + index));
const distinct = (received) => new Set(received.map(({ event }) => event.revision)).size;

/** A member in a process of its own, bundled as the product is, which closes its bus on SIGTERM. */
async function spawnMember({ logger, ...settings }) {
  const outfile = join(import.meta.dirname, `../../node_modules/.cache/kafka/member-${randomUUID()}.mjs`);
  const contents = `
    import { openKafkaBus } from '../../packages/bus/src/index.ts';
    const logger = { debug() {}, info() {}, warn() {}, error() {} };
    const bus = await openKafkaBus({ ...${JSON.stringify(settings)}, logger });
    await bus.subscribe({ topic: '${TOPICS.events}', group: 'listener', onMessage() {} });
    process.once('SIGTERM', () => bus.close());
    console.log('joined');`;
  const stdin = { contents, resolveDir: import.meta.dirname };
  await build({
    stdin,
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    external: ['kafkajs', 'avsc'],
  });
  const child = spawn(process.execPath, [outfile], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => {
    child.kill('SIGKILL');
    rmSync(outfile);
  });
  await once(child.stdout, 'data');
  return child;
}

export function describeRecovery(given) {
  const open = (options?) =>
    openScene(given().brokers, { partitions: 4, sessionTimeoutMs: 3000, ...options });

  describe('recovery', () => {
    test('the partitions of a killed member pass to the one that is left', async () => {
      const { bus, listen, settings } = await open();
      const received = await listen(TOPICS.events);
      const member = await spawnMember(settings);
      member.kill('SIGKILL');
      await once(member, 'exit');
      await bus.publish(numbered(0, 40));
      await expect.poll(() => distinct(received)).toBe(40);
    });

    test('closing leaves the group at once, and nothing keeps the process alive', async () => {
      // A member that had not left would keep its partitions for longer than this test may run.
      const { bus, listen, settings } = await open({ sessionTimeoutMs: 120_000 });
      const member = await spawnMember(settings);
      member.kill('SIGTERM');
      expect(await once(member, 'exit')).toEqual([0, null]);
      const received = await listen(TOPICS.events);
      await bus.publish(numbered(0, 40));
      await expect.poll(() => distinct(received)).toBe(40);
    });

    test('a group goes on from where it stopped', async () => {
      const first = await open();
      await first.listen(TOPICS.events);
      await first.bus.publish(numbered(0, 10));
      await expect
        .poll(() => first.bus.lag())
        .toEqual([{ topic: TOPICS.events, group: 'listener', messages: 0 }]);
      await first.bus.close();
      const second = await open(first.settings);
      await second.bus.publish(numbered(10, 10));
      const received = await second.listen(TOPICS.events);
      await expect
        .poll(() => received.map(({ event }) => event.revision - 10).sort())
        .toEqual([...Array(10).keys()]);
    });

    test('a deleted topic is made again, whether a consumer or a publisher misses it', async () => {
      const { bus, listen, connect, nameOf } = await open();
      const received = await listen(TOPICS.events);
      await bus.publish([...numbered(0, 20), message(TOPICS.outcomes, 'key', 0)]);
      await expect.poll(() => distinct(received)).toBe(20);
      const admin = await connect('admin');
      const offsets = (topic) =>
        admin.fetchTopicOffsets(nameOf(topic)).then((all) => all.map(({ high }) => high));

      await admin.deleteTopics({ topics: [nameOf(TOPICS.events)] });
      await expect.poll(() => offsets(TOPICS.events)).toEqual(['0', '0', '0', '0']);
      await bus.publish(numbered(20, 40));
      await expect.poll(() => distinct(received)).toBe(60);

      await admin.deleteTopics({ topics: [nameOf(TOPICS.outcomes)] });
      await expect.poll(() => admin.listTopics()).not.toContain(nameOf(TOPICS.outcomes));
      await bus.publish([message(TOPICS.outcomes, 'key', 1)]);
      const outcomes = await listen(TOPICS.outcomes);
      await expect.poll(() => outcomes.map(({ event }) => event.revision)).toEqual([1]);
    });

    test('while the broker is down the bus says so, and afterwards it carries on', async () => {
      const [{ bus, listen }, leaving] = [await open(), await open()];
      const received = await listen(TOPICS.events);
      await leaving.listen(TOPICS.events);
      await bus.publish(numbered(0, 20));
      await given().restart(async () => {
        expect(await bus.reasonUnavailable()).toMatch(/^Kafka/);
        await expect(bus.publish(numbered(20, 20))).rejects.toThrow('Kafka did not take the messages');
        await leaving.bus.close();
      });
      await expect.poll(() => bus.reasonUnavailable()).toBeUndefined();
      await bus.publish(numbered(20, 20));
      await expect.poll(() => distinct(received)).toBe(40);
    }, 120_000);
  });
}
