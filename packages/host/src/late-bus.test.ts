import { BusUnavailableError } from '@countersign/bus';
import { InputError } from '@countersign/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openNowOrLater } from './late-bus.ts';

const logger = { warn: vi.fn(), error: vi.fn() };

test('a bus that cannot be opened yet says why, and makes its subscriptions once it can', async () => {
  const calls = [];
  const noting = (name) => async (first) => void calls.push([name, first]);
  const broker = {
    ...Object.fromEntries(
      ['publish', 'subscribe', 'consumeIntake', 'close'].map((name) => [name, noting(name)]),
    ),
    reasonUnavailable: async () => undefined,
  };
  const open = vi
    .fn()
    .mockRejectedValueOnce(new BusUnavailableError('It is away.'))
    .mockResolvedValue(broker);
  const bus = await openNowOrLater(open, logger);
  onTestFinished(bus.close);
  await bus.subscribe('approvals');
  await bus.consumeIntake('proposer');
  await expect(bus.publish('early')).rejects.toThrow(BusUnavailableError);
  expect(await bus.reasonUnavailable()).toBe('It is away.');

  await expect.poll(bus.reasonUnavailable).toBeUndefined();
  await bus.publish('late');
  expect(calls).toEqual([
    ['subscribe', 'approvals'],
    ['consumeIntake', 'proposer'],
    ['publish', 'late'],
  ]);
});

test('a broker that refuses the process still ends its start', async () => {
  const refuse = () => Promise.reject(new InputError('Wrong password.'));
  await expect(openNowOrLater(refuse, logger)).rejects.toThrow('Wrong password.');
});
