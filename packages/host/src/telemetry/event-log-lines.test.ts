import { expect, test, vi } from 'vitest';
import { logAppends } from './event-log-lines.ts';

test('a shadow breaker that would trip is logged as a warning, under its name', () => {
  const warn = vi.fn();
  logAppends({ warn })({
    type: 'BreakerWouldTrip',
    stream: 'breaker-1',
    data: { breaker: 'trial', hits: [] },
  });
  expect(warn).toHaveBeenCalledWith({ stream: 'breaker-1', breaker: 'trial' }, 'BreakerWouldTrip');
});
