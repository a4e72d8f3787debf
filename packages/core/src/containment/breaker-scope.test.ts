import { expect, test } from 'vitest';
import { countedScopeOf, hasTripped, isExcused, stoppedScopeOf } from './breaker-scope.ts';
import { taskOf } from './tasks.ts';

const FACTS = { agent: 'bot', action: 'pay', connection: 'bank', effect: 'irreversible' };
const trouble = (trigger, task?, more?) => ({
  trigger,
  task,
  proposal: { id: 'p-2', facts: FACTS, ...more },
});
const APPROVED = { approval: {} };
const stop = (trigger, scope) => ({ by: null, trigger, scope });

test('a task is the first handoff of its chain, whoever edited the proposal', () => {
  const [first, second] = ['handoff_aaaaaaaaaaaa', 'handoff_bbbbbbbbbbbb'];
  expect(taskOf({ facts: { tokenIds: [second, first, 'token_1', 'token_2'] } })).toBe(first);
  expect(taskOf({ facts: { tokenIds: ['token_1'] } })).toBeUndefined();
});

test("an agent's mistakes are counted for each task, and a target's trouble across tasks", () => {
  const counted = (...given) => countedScopeOf('narrowest', trouble(...given));
  expect(counted('authorization_error', 'a')).toEqual({ agent: 'bot', task: 'a' });
  expect(counted('authorization_error')).toEqual({ agent: 'bot' });
  expect(counted('version_mismatch', 'a', APPROVED)).toEqual({ agent: 'bot', task: 'a' });
  expect(counted('authorization_error', 'a', APPROVED)).toEqual({ agent: 'bot', action: 'pay' });
  const read = { ...APPROVED, facts: { ...FACTS, effect: 'read' } };
  expect(counted('authorization_error', 'a', read)).toEqual({ agent: 'bot', task: 'a' });
});

test("a target's trouble stops one task if it all came from there, and the action once it spreads", () => {
  const warning = trouble('platform_warning', 'a', APPROVED);
  const stopped = (tasks, active = []) =>
    stoppedScopeOf(
      'narrowest',
      warning,
      tasks.map((task) => ({ task })),
      active,
    );
  expect(stopped(['a', 'a'])).toEqual({ agent: 'bot', task: 'a' });
  expect(stopped(['b', 'a'])).toEqual({ agent: 'bot', action: 'pay' });
  const earlier = stop('platform_warning', { agent: 'bot', task: 'b' });
  expect(stopped(['a', 'a'], [earlier])).toEqual({ agent: 'bot', action: 'pay' });
});

test('a configured scope is kept, with or without tasks', () => {
  const warning = trouble('platform_warning', 'a', {
    ...APPROVED,
    details: { review: { targets: ['x/**'] } },
  });
  const stopped = (scope) => stoppedScopeOf(scope, warning, [{ task: 'a' }], []);
  expect(['agent', 'all', 'task', ['connection', 'target']].map(stopped)).toEqual([
    { agent: 'bot' },
    {},
    { agent: 'bot', task: 'a' },
    { connection: 'bank', target: 'x/**', exact: true },
  ]);
});

test('a breaker has tripped only for its own trigger and scope', () => {
  const active = [stop('platform_warning', { agent: 'bot', task: 'a' })];
  const tripped = (trigger, task, scope = 'narrowest') =>
    hasTripped(scope, trouble(trigger, task, APPROVED), active);
  expect(tripped('platform_warning', 'a')).toBe(true);
  expect(tripped('platform_warning', 'b')).toBe(false);
  expect(tripped('missing_rollback', 'a')).toBe(false);
  expect(tripped('platform_warning', 'a', 'agent')).toBe(false);
});

test.each([
  [{ status: 'denied', code: 'amount_blocked' }, true],
  [{ status: 'denied', code: 'limit_exceeded' }, true],
  [{ status: 'stopped' }, true],
  [{ status: 'expired' }, true],
  [{ status: 'failed', code: 'rate_limited' }, true],
  [{ status: 'stale', explanation: { drift: [{ path: 'action.definitionHash' }] } }, true],
  [{ status: 'stale', explanation: { drift: [{ path: 'observed.action' }] } }, false],
  [{ status: 'failed', code: 'target_rejected' }, false],
  [{ status: 'rejected' }, false],
  [{ status: 'superseded' }, false],
])('proposing again after %j is excused: %s', (earlier, excused) => {
  const retry = trouble('too_many_retries');
  expect(isExcused(retry, [{ id: 'p-1', ...earlier }, retry.proposal])).toBe(excused);
});

test('a failed check is excused, and neither malformed arguments nor a resend is', () => {
  const failing = (code) => isExcused(trouble('validation_failure', undefined, { code }), []);
  expect([failing('amount_blocked'), failing('invalid_arguments')]).toEqual([true, false]);
  const resend = trouble('too_many_retries', undefined, APPROVED);
  expect(isExcused(resend, [{ id: 'p-1', status: 'denied' }, resend.proposal])).toBe(false);
});
