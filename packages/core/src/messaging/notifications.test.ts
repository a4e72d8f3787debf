import { expect, test } from 'vitest';
import { endAttempt, startDelivery } from './notifications.ts';

const NAME = { channel: 'team', notice: 'stop.set', subject: 'stop_1' };
const start = (delivery, nowMs) => startDelivery(delivery, NAME, { nowMs, leaseMs: 20 });
const [{ data: first }] = start(undefined, 0).value;
const failure = { attempt: 1, answer: '500', isDelivered: false, retryAtMs: 100 };

test('the claim of an instance that died passes on when its lease ends', () => {
  expect(start(first, 19)).toEqual({ ok: false, reason: { nextAtMs: 20 } });
  expect(start(first, 20).value).toMatchObject([{ data: { attempt: 2 } }]);
});

test('an attempt that was overtaken can still record a success, but no failure', () => {
  const [{ data: second }] = start(first, 20).value;
  expect(endAttempt(second, failure)).toEqual([]);
  expect(endAttempt(second, { ...failure, isDelivered: true })).toMatchObject([
    { type: 'DeliverySucceeded' },
  ]);
});

test('a delivery that was given up is never started again', () => {
  const [{ type, data }] = endAttempt(first, { ...failure, retryAtMs: null });
  expect([type, start(data, Infinity).reason]).toEqual(['DeliveryAbandoned', { nextAtMs: null }]);
});
