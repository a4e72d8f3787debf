import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { TOPICS } from './port.ts';

export const message = (topic, key, revision) => ({
  topic,
  key,
  event: {
    format: 1,
    logId: 'contract',
    stream: 'operation-0123456789abcdef01234567',
    revision,
    id: randomUUID(),
    type: 'Tested',
    timeMs: 1_700_000_000_000,
    keyId: 'key',
    previousHash: revision === 0 ? null : 'previous',
    data: { text: 'Zoë ☃', fraction: 0.1, nested: { list: [1, null] } },
    payloadHash: null,
    signature: 'signature',
  },
});

/** What every bus must do. Topics may hold older messages, so each test looks only at its own keys. */
export function describeBusContract(name, connect) {
  async function open() {
    const bus = await connect();
    onTestFinished(() => bus.close());
    const prefix = randomUUID();
    const listen = async (topic, group, react?) => {
      const received = [];
      const onMessage = (delivered) => {
        // Kafka repeats a whole send if one of its partitions was not ready. No other bus has a reason to.
        const isRepeat =
          bus.kind === 'kafka' && received.some((earlier) => isDeepStrictEqual(earlier, delivered));
        if (!delivered.key.startsWith(prefix) || isRepeat) return;
        received.push(delivered);
        react?.(delivered);
      };
      await bus.subscribe({ topic, group: `${group}-${prefix}`, onMessage });
      return received;
    };
    const numbered = (topic, count, keys) =>
      Array.from({ length: count }, (_, index) => message(topic, `${prefix}-${index % keys}`, index));
    return { bus, listen, numbered };
  }

  describe(`${name} keeps the bus contract`, () => {
    test('each group gets each message of its topic whole, and no other', async () => {
      const { bus, listen, numbered } = await open();
      const groups = [await listen(TOPICS.proposals, 'first'), await listen(TOPICS.proposals, 'second')];
      const wanted = numbered(TOPICS.proposals, 2, 1);
      await bus.publish([...numbered(TOPICS.events, 1, 1), ...wanted]);
      await expect.poll(() => groups).toEqual([wanted, wanted]);
      expect(await bus.reasonUnavailable()).toBeUndefined();
    });

    test('messages with one key arrive in order', async () => {
      const { bus, listen, numbered } = await open();
      const received = await listen(TOPICS.executions, 'ordered');
      const sent = numbered(TOPICS.executions, 200, 4);
      await bus.publish(sent.slice(0, 100));
      await bus.publish(sent.slice(100));
      await expect.poll(() => received.length).toBe(200);
      const byKey = (messages) => messages.toSorted((left, right) => left.key.localeCompare(right.key));
      expect(byKey(received)).toEqual(byKey(sent));
    });

    test('members of one group share the messages', async () => {
      const { bus, listen, numbered } = await open();
      const members = [await listen(TOPICS.executions, 'shared'), await listen(TOPICS.executions, 'shared')];
      await bus.publish(numbered(TOPICS.executions, 100, 100));
      await expect.poll(() => new Set(members.flat().map(({ key }) => key)).size).toBe(100);
      expect(members.map((received) => received.length > 0 && received.length < 100)).toEqual([true, true]);
    });

    test('a handler that throws still gets later messages', async () => {
      const { bus, listen, numbered } = await open();
      const received = await listen(TOPICS.approvals, 'faulty', () => {
        throw new TypeError('a bug in a handler');
      });
      await bus.publish(numbered(TOPICS.approvals, 3, 1));
      await expect.poll(() => received.map(({ event }) => event.revision)).toEqual([0, 1, 2]);
    });
  });
}
