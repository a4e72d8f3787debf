import { setImmediate as settle } from 'node:timers/promises';
import { TOPICS } from '@countersign/bus';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startWorker } from './worker.ts';

/** A queue whose work on each operation lasts until the test calls `finish` or `fail`. */
async function newQueue(agentOf = () => 'bot') {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const [started, revisions, running, logger] = [[], [], new Map(), { error: vi.fn() }];
  const statuses = new Map();
  const bus = { subscribe: vi.fn() };
  const remembered = ({ name }) => ({
    state: [
      { status: statuses.get(name) ?? 'approved', facts: { agent: agentOf(name), effect: 'reversible' } },
    ],
    end: { revision: 9 },
    size: 0,
  });
  const reader = { remembered, fold: () => Promise.reject(new Error('The store is down.')) };
  const queue = await startWorker(
    { bus, reader, logger, key: { signer: 'executor' } },
    TOPICS.executions,
    (id, revision) => {
      started.push(id);
      revisions.push(revision);
      return new Promise((resolve, reject) => running.set(id, { resolve, reject }));
    },
  );
  return {
    ...{ queue, started, revisions, statuses, logger, deliver: bus.subscribe.mock.calls[0][0].onMessage },
    finish: (id, again?) => (running.get(id).resolve(again), settle()),
    fail: (id) => (running.get(id).reject(new Error('Broken.')), settle()),
  };
}

test('a message wakes the operation of its stream, and one of another stream wakes nothing', async () => {
  const { deliver, started } = await newQueue();
  for (const stream of ['stops', `operation-${'a'.repeat(24)}`]) deliver({ key: stream, event: { stream } });
  expect(started).toEqual(['a'.repeat(24)]);
});

test('a lane runs one operation at a time, in order, and holds up no other lane', async () => {
  const { queue, started, finish } = await newQueue();
  for (const id of ['a', 'b', 'c']) queue.add(id, 'lane');
  queue.add('other', 'other lane');
  expect(started).toEqual(['a', 'other']);
  await finish('a');
  expect(started).toEqual(['a', 'other', 'b']);
});

test('wakes that come while an operation runs make it run once more', async () => {
  const { queue, started, finish } = await newQueue();
  for (let count = 0; count < 5; count++) queue.add('a', 'lane');
  await finish('a');
  await finish('a');
  expect(started).toEqual(['a', 'a']);
});

test('the handler is told the highest revision among the wakes, and none if one is a reminder', async () => {
  const { queue, revisions, finish } = await newQueue();
  for (const revision of [1, 4, 2]) queue.add('a', 'lane', revision);
  await finish('a');
  for (const revision of [5, undefined, 6]) queue.add('a', 'lane', revision);
  await finish('a');
  expect(revisions).toEqual([1, 4, undefined]);
});

test('a failure is logged, and its lane goes on', async () => {
  const { queue, started, fail, logger } = await newQueue();
  for (const id of ['a', 'b']) queue.add(id, 'lane');
  await fail('a');
  expect(started).toEqual(['a', 'b']);
  expect(logger.error.mock.calls).toMatchObject([[{ operationId: 'a' }, expect.any(String)]]);
});

test('an operation that must wait runs again after its pause', async () => {
  const { queue, started, finish } = await newQueue();
  queue.add('a', 'lane');
  await finish('a', { againInMs: 100 });
  vi.advanceTimersByTime(99);
  expect(started).toEqual(['a']);
  vi.advanceTimersByTime(1);
  expect(started).toEqual(['a', 'a']);
});

test('it runs sooner when the one that it waits for moves, and then not after the pause too', async () => {
  const { queue, started, finish } = await newQueue();
  queue.add('a', 'lane');
  await finish('a', { againInMs: 100, orAfter: 'holder' });
  queue.noteChange('stranger');
  expect(started).toEqual(['a']);
  queue.noteChange('holder');
  await finish('a');
  vi.advanceTimersByTime(100);
  expect(started).toEqual(['a', 'a']);
});

test('an operation that cannot be loaded is logged, and its lane goes on', async () => {
  const { queue, started, logger } = await newQueue();
  queue.add('a', 'lane', 10);
  queue.add('b', 'lane');
  await settle();
  expect([started, logger.error.mock.calls[0][0].operationId]).toEqual([['b'], 'a']);
});

test("an agent that has filled the queue loses its further wakes, and another agent's are kept", async () => {
  const { queue, started, finish } = await newQueue((stream) => (stream.endsWith('quiet') ? 'quiet' : 'bot'));
  for (let index = 0; index <= 50_000; index++) queue.add(`${index}`, 'crowded lane');
  for (const id of ['dropped', 'quiet']) queue.add(id, id);
  await finish('quiet');
  expect(started).toEqual(['0', 'quiet']);
});

test('stopping waits for what runs, and starts nothing more', async () => {
  const { queue, started, finish } = await newQueue();
  for (const id of ['a', 'b']) queue.add(id, 'lane');
  const stopped = queue.stop();
  queue.add('late', 'other lane');
  expect(await Promise.race([stopped, settle('still running')])).toBe('still running');
  await finish('a');
  await stopped;
  expect(started).toEqual(['a']);
});

test('a wake is dropped once memory shows that its operation has moved on since its event', async () => {
  const { deliver, started, statuses } = await newQueue();
  const stream = `operation-${'a'.repeat(24)}`;
  statuses.set(stream, 'executed');
  deliver({ key: stream, event: { stream, revision: 9 } });
  expect(started).toEqual([]);
  statuses.set(stream, 'approved');
  deliver({ key: stream, event: { stream, revision: 9 } });
  expect(started).toHaveLength(1);
});
