import { expect, test } from 'vitest';
import { dueMsOf, dueWorkOf, nextWorkIn } from './next-work.ts';
import { isFinal, STATUSES } from './proposal.ts';

const proposal = (status) => ({ status, updatedAtMs: 10, expiresAtMs: 100, execution: { leaseUntilMs: 50 } });

test('a proposal has work until it ends, and none after', () => {
  expect(STATUSES.filter((status) => !nextWorkIn(status))).toEqual(STATUSES.filter(isFinal));
});

test.each([
  ['proposed', 'policy', 'judge'],
  ['approved', 'executor', 'execute'],
  ['unknown', 'executor', 'recover'],
])('one that is %s is for %s to %s at once, also on a clock that is behind', (status, service, name) => {
  const work = nextWorkIn(status);
  expect([work.service, dueMsOf(work, proposal(status))]).toEqual([service, 10]);
  expect(dueWorkOf(proposal(status), 0)).toBe(name);
});

test.each([
  ['pending', 'approval', 'expire', 'its deadline', 100],
  ['executing', 'executor', 'recover', 'the end of its lease', 50],
])('one that is %s is for %s to %s at %s, and no sooner', (status, service, name, _, dueMs) => {
  expect(nextWorkIn(status).service).toBe(service);
  expect([dueMs - 1, dueMs].map((nowMs) => dueWorkOf(proposal(status), nowMs))).toEqual([undefined, name]);
});
