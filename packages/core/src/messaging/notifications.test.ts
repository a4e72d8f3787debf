import { expect, test } from 'vitest';
import { channelAt, endAttempt, startDelivery } from './notifications.ts';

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

const DAY_MS = 86_400_000;

test('a wait that was recorded while the clock ran ahead is over, and any other is kept', () => {
  const retryInADay = { ...first, nextAtMs: 2 * DAY_MS, recordedAtMs: DAY_MS };
  expect(start(retryInADay, DAY_MS - 1000).reason).toEqual({ nextAtMs: 2 * DAY_MS });
  expect(start(retryInADay, 0).value).toMatchObject([{ data: { attempt: 2, nextAtMs: 20 } }]);
  expect(endAttempt(retryInADay, failure)[0].data).not.toHaveProperty('recordedAtMs');

  const paused = { channel: 'team', sinceMs: DAY_MS, pausedUntilMs: DAY_MS + 5000, goneEndpoint: null };
  expect(channelAt({ ...paused, recordedAtMs: DAY_MS }, DAY_MS - 1000)).toEqual(paused);
  expect(channelAt({ ...paused, recordedAtMs: DAY_MS }, 0)).toEqual({
    ...paused,
    sinceMs: 0,
    pausedUntilMs: 0,
  });
});

test('a posted message is sent again for each new version, one at a time, and an update never posts', () => {
  const claim = (delivery, version, isOnlyUpdate = true) =>
    startDelivery(delivery, NAME, { nowMs: 0, leaseMs: 20, version, isOnlyUpdate });
  const message = { channel: 'C1', ts: '1.2', postedAtMs: 0 };
  const [{ data: posting }] = claim(undefined, 'open', false).value;
  const success = { ...failure, answer: '200', isDelivered: true, shown: { version: 'open', message } };
  const [{ data: posted }] = endAttempt(posting, success);
  expect([claim(undefined, 'ended').reason, claim(posted, 'open').reason]).toEqual(
    Array(2).fill({ nextAtMs: null }),
  );
  expect(claim(posting, 'ended').reason).toEqual({ nextAtMs: 20 });
  expect(claim(posted, 'ended').value).toMatchObject([{ data: { attempt: 1, version: 'ended', message } }]);
});
