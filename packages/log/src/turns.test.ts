import { setImmediate as settle } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Turns } from './turns.ts';

test('work under one name runs in order, one piece at a time, and holds up no other name', async () => {
  const [turns, started, finish] = [new Turns(), [], {}];
  const take = (name, piece) =>
    turns.take(name, () => {
      started.push(piece);
      return new Promise((resolve) => (finish[piece] = resolve));
    });
  const first = take('a', 'first');
  take('a', 'second');
  take('b', 'other');
  await settle();
  expect(started).toEqual(['first', 'other']);

  finish.first('its value');
  await settle();
  take('a', 'third');
  await settle();
  expect([await first, started]).toEqual(['its value', ['first', 'other', 'second']]);
});

test('work that fails takes no later work with it', async () => {
  const turns = new Turns();
  const failing = turns.take('a', () => Promise.reject(new Error('Broken.')));
  const next = turns.take('a', async () => 'ran');
  await expect(failing).rejects.toThrow('Broken.');
  expect(await next).toBe('ran');
});
