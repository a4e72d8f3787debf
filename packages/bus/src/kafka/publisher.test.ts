import { expect, onTestFinished, test, vi } from 'vitest';
import { Publisher } from './publisher.ts';

/** Three brokers. Keys are partition numbers, and broker N leads partition N until `leaders` is changed. */
function cluster() {
  const state = {
    leaders: [0, 1, 2],
    known: [0, 1, 2],
    stored: [],
    sends: 0,
    faults: new Map(),
    answers: true,
  };
  async function sendBatch({ topicMessages }) {
    state.sends++;
    const records = topicMessages.flatMap(({ topic, messages }) =>
      messages.map((one) => ({ topic, ...one })),
    );
    for (const { topic, key } of records)
      await (state.faults.get(state.leaders[key]) ?? state.faults.get(topic))?.();
    state.stored.push(...records.map(({ value }) => `${value}`));
  }
  const clients = {
    producer: () => ({ connect: async () => undefined, disconnect: async () => undefined, sendBatch }),
    partitionOf: Number,
  };
  const topics = {
    leadersOf: () => state.known,
    async ensure() {
      if (!state.answers) throw new Error('no broker answers');
      state.known = [...state.leaders];
    },
  };
  const closing = new AbortController();
  onTestFinished(() => closing.abort());
  const publisher = new Publisher(clients, topics, closing.signal);
  const publish = (topic, ...values) =>
    publisher.publish(values.map((value) => ({ topic, key: value[0], value: Buffer.from(value) })));
  return Object.assign(state, { publish });
}

const refused = () => Promise.reject(new Error('ECONNREFUSED'));

test('a broker that hangs holds up only the partitions that it leads', async () => {
  const kafka = cluster();
  let wake;
  const woken = new Promise((resolve) => (wake = resolve));
  kafka.faults.set(0, () => woken);
  const held = kafka.publish('events', '0a', '1a');
  await kafka.publish('events', '1b', '2a');
  expect(kafka.stored.toSorted()).toEqual(['1a', '1b', '2a']);
  wake();
  await held;
  expect(kafka.stored.at(-1)).toBe('0a');
});

test("a dead broker's messages wait for the next leader and keep their order, and no call fails", async () => {
  const kafka = cluster();
  kafka.faults.set(0, refused);
  const waiting = [kafka.publish('events', '0a', '0b'), kafka.publish('events', '0c')];
  await kafka.publish('events', '1a');
  expect(kafka.stored).toEqual(['1a']);
  kafka.leaders[0] = 1;
  await Promise.all(waiting);
  expect(kafka.stored).toEqual(['1a', '0a', '0b', '0c']);
});

test('a topic that refuses messages fails in the end, and never fails the topics that shared its send', async () => {
  const kafka = cluster();
  kafka.faults.set('answers', () => Promise.reject(new Error('not authorized')));
  const [first, failing, sharing] = [
    ['events', '0a'],
    ['answers', '0x'],
    ['outcomes', '0b'],
  ].map((call) => kafka.publish(...call));
  await Promise.all([first, sharing]);
  const later = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 31_000);
  onTestFinished(() => later.mockRestore());
  await expect(failing).rejects.toThrow('Kafka did not take the messages: not authorized.');
  expect(kafka.stored).toEqual(['0a', '0b']);
});

test("when a send is given up, only that partition's later messages fail with it", async () => {
  const kafka = cluster();
  kafka.faults.set(0, refused);
  kafka.answers = false;
  const ends = await Promise.allSettled(['0a', '0b', '1a'].map((value) => kafka.publish('events', value)));
  expect(ends.map(({ status }) => status)).toEqual(['rejected', 'rejected', 'fulfilled']);
  kafka.faults.clear();
  await kafka.publish('events', '0a', '0b');
  expect(kafka.stored).toEqual(['1a', '0a', '0b']);
});

test('partitions with one leader share a send', async () => {
  const kafka = cluster();
  kafka.known = [0, 0, 0];
  await kafka.publish('events', '0a', '1a', '2a');
  expect(kafka.sends).toBe(1);
});
