import { expect, test } from 'vitest';
import { digestOf } from '../operation/review.ts';
import { slackReviewOf } from './slack-review.ts';

const reviewWith = (more) => ({
  proposalId: 'p',
  agent: { name: 'bot', owner: null, onBehalfOf: 'kim' },
  action: { name: 'refund', effect: 'irreversible', connection: 'shop', environment: 'production' },
  ...{ context: {}, source: null, editors: [], undoes: null, diff: null, targets: ['order/1'] },
  ...{ args: { cents: 5 }, request: { post: '/refunds' }, observed: { order: { state: 'paid' } } },
  ...more,
});
function shown(more?) {
  const review = reviewWith(more);
  return slackReviewOf({ details: { nonce: 'n', review }, facts: { digest: digestOf('n', review) } });
}
const planOf = (...steps) => ({
  plan: { onFailure: 'undo', steps },
  request: undefined,
  observed: undefined,
});
const step = (more?, rest?) => ({ action: 'refund', review: reviewWith(more), ...rest });

test('every field of a review is shown, even one that has no label', () => {
  const text = shown({ novel: 'field', source: { reference: 'mail 7' } }).value.join('\n');
  for (const part of [
    'order/1',
    '"cents": 5',
    '/refunds',
    '"state": "paid"',
    'kim',
    'mail 7',
    'novel: "field"',
  ])
    expect(text).toContain(part);
});

test('a value cannot pose as another field, and a backslash is no hidden character', () => {
  const { value } = shown({ summary: 'C:\\users\nTargets: "order/2"' });
  expect(value[0].split('\n')).toHaveLength(1);
});

test.each([
  [{ diff: { before: 'a', after: 'b' } }, 'diff'],
  [{ args: { note: 'x'.repeat(3000) } }, 'too large'],
  [{ args: { note: '語'.repeat(1000) } }, 'too large'],
  [
    { args: { note: 'x'.repeat(2800) }, request: { a: 'x'.repeat(2800) }, summary: 'x'.repeat(2800) },
    'too large',
  ],
  [{ args: { note: 'a\u202eb' } }, 'hidden'],
  [{ args: { 'a\u200b': 1 } }, 'hidden'],
  [{ observed: { note: 'a\u001bb' } }, 'hidden'],
  [{ args: { to: 'p\u0430ypal' } }, 'pass for others'],
  [{ args: { note: 'a &lt; b' } }, 'other characters'],
  [planOf(step(), step({ diff: { before: 1, after: 2 } })), 'diff'],
  [planOf(step(), step({ args: { note: '\u2066' } })), 'hidden'],
  [planOf(...Array.from({ length: 20 }, () => step({ summary: 'x'.repeat(300) }))), 'too large'],
])('what Slack cannot show whole is not shown at all: %#', (more, reason) => {
  expect(shown(more)).toEqual({ ok: false, reason: expect.stringContaining(reason) });
});

test('a review that is not the one that the digest covers is not shown', () => {
  expect(
    slackReviewOf({ details: { nonce: 'n', review: reviewWith({}) }, facts: { digest: 'v1:0' } }).ok,
  ).toBe(false);
});

test('a plan shows each step, and says which values come from earlier ones', () => {
  const references = [{ arg: 'id', step: 0, path: 'id' }];
  const { value } = shown(planOf(step(), step({ args: { id: '__step0.id__' } }, { references })));
  expect(value.at(-3)).toContain('proposes undoing');
  expect(value.at(-2)).toMatch(/^Step 1 of 2: refund, irreversible, shop, production\n.*\/refunds/s);
  expect(value.at(-1)).toMatch(
    /__step0.id__ stands for id in the result of step 1.*Step 1 changes it first/s,
  );
});
