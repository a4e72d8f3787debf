import { expect, test } from 'vitest';
import { latestReminderMs, reminderSendableAtMs } from './reminders.ts';

test('only the latest reminder is due, however many were missed', () => {
  const dueAt = (nowMs) => latestReminderMs({ askedAtMs: 1000, everyMs: 100 }, nowMs);
  expect([500, 1099, 1100, 1199, 9950].map(dueAt)).toEqual([undefined, undefined, 1100, 1100, 9900]);
});

test.each([
  ['was never told', [], 1100],
  ['was told on time', [1001], 1100],
  ['was told just before', [1001, 1090], 1140],
  ['was told since it came due', [1150], undefined],
  ['was told by a clock that ran ahead', [99_000_000], 1100],
])('a reminder keeps half an interval from the last notice: the channel %s', (_, toldAtMs, sendableAtMs) => {
  expect(reminderSendableAtMs({ dueMs: 1100, everyMs: 100 }, toldAtMs, 1160)).toBe(sendableAtMs);
});
