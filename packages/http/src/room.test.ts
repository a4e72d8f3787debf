import { expect, onTestFinished, test, vi } from 'vitest';
import { Room } from './room.ts';

const { signal } = new AbortController();
const newRoom = () => new Room({ each: 4, all: 6, maxWaitMs: 1000 });

test('one caller cannot take the room of the others', () => {
  const room = newRoom();
  expect(['greedy', 'greedy', 'greedy', 'quiet'].map((caller) => Boolean(room.takeNow(caller, 2)))).toEqual([
    true,
    true,
    false,
    true,
  ]);
});

test('room that is freed goes first to the caller that holds least, and to each caller in order', async () => {
  const room = newRoom();
  room.takeNow('busy', 1);
  const release = room.takeNow('other', 5);
  const order = [];
  const wait = (caller, name, amount) => room.take(caller, amount, signal).then(() => order.push(name));
  const all = Promise.all([wait('busy', 'first', 2), wait('busy', 'second', 1), wait('quiet', 'quiet', 2)]);
  release();
  release();
  await all;
  expect(order).toEqual(['quiet', 'first', 'second']);
  expect(room.takeNow('late', 1)).toBeUndefined();
});

test('a wait ends without room when its time is up or its caller leaves, and those behind it go on', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const room = newRoom();
  room.takeNow('agent', 3);
  const leaving = new AbortController();
  const waits = [
    room.take('agent', 4, leaving.signal),
    room.take('agent', 1, signal),
    room.take('agent', 1, signal),
  ];
  leaving.abort();
  vi.advanceTimersByTime(1000);
  expect((await Promise.all(waits)).map(Boolean)).toEqual([false, true, false]);
});
