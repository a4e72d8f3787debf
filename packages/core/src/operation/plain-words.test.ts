import { expect, test } from 'vitest';
import { deferOrEnd } from '../execution/deferral.ts';
import { STALE } from '../execution/next-move.ts';
import { UNKNOWN_CAUSES } from '../execution/unknown-causes.ts';
import { endingOfRedefined } from './deadline.ts';
import { plainWordsFor } from './plain-words.ts';

const wordsFor = ({ status, code, ...explanation }) => plainWordsFor({ status, code, explanation });

test('a proposal that nothing has hindered needs no words', () => {
  for (const status of ['pending', 'approved', 'executed', 'superseded'])
    expect(plainWordsFor({ status })).toBeUndefined();
});

test('a stale proposal says whether the target or the action changed, without the advice to the agent', () => {
  const redefined = endingOfRedefined([{ path: 'action.definitionHash' }]);
  expect([wordsFor(STALE), wordsFor(redefined)]).toEqual([
    { kind: 'drift', brief: 'stale', sentence: 'Something that the proposal showed has changed since.' },
    { kind: 'drift', brief: 'action changed', sentence: expect.stringContaining("action's configuration") },
  ]);
});

test.for(Object.values(UNKNOWN_CAUSES))(
  'an outcome that is unknown as $code has a sentence of its own',
  (cause) => {
    expect(Object.keys(wordsFor({ status: 'unknown', ...cause }))).toEqual(['kind', 'brief', 'sentence']);
  },
);

test('what is put off, or ends because it cannot be, keeps its facts and loses its advice', () => {
  const obstacle = {
    status: 'failed',
    code: 'rate_limited',
    message: 'It answered 429.',
    retryAfterMs: 9000,
  };
  const lasting = (expiresAtMs) => ({ facts: {}, votes: [], proposedAtMs: 0, expiresAtMs });
  const [{ cause }, { ending }] = [60_000, 1000].map((ms) => deferOrEnd(lasting(ms), obstacle, 0));
  expect([wordsFor({ status: 'approved', ...cause }).particulars, wordsFor(ending).particulars]).toEqual([
    'It answered 429.',
    'It answered 429. It asked for a pause of 9 seconds.',
  ]);
});

test("a check's code is not taken for one of the target's, nor for a property of every object", () => {
  for (const code of ['not_found', 'amount_blocked', 'constructor'])
    expect(wordsFor({ status: 'denied', code, message: 'No.' })).toMatchObject({
      kind: 'check',
      particulars: 'No.',
    });
});

test("a person's words stay as they were typed", () => {
  const typed = 'It is outside your scope. Tell an operator.';
  expect(wordsFor({ status: 'rejected', code: 'rejected', message: typed }).particulars).toBe(typed);
  expect(wordsFor({ status: 'failed', code: 'resolved', detail: typed }).detail).toBe(typed);
});

test('a code inside a detail is spelt out', () => {
  expect(wordsFor({ status: 'unknown', code: 'no_answer', detail: 'Not sent again: stopped.' }).detail).toBe(
    'It was not sent again. A stop covered this write.',
  );
});
