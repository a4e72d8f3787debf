import { expect, test } from 'vitest';
import { interpretAnswer } from './replies.ts';

const JOB = {
  action: {
    let: {},
    apply: {
      done_when: "result.state == 'paid'",
      failed_when: "has(result.error) || headers['x-refused'] == 'yes'",
    },
  },
  proposal: {},
  review: { agent: {}, action: {}, args: {}, targets: ['order/1'], request: { method: 'POST' } },
  connections: { scrub: (value) => value },
};
const NOT_REFUSED = { 'x-refused': 'no' };

test.each([
  [{ state: 'paid', success: false }, NOT_REFUSED, { outcome: 'done' }],
  [{ state: 'held' }, NOT_REFUSED, { outcome: 'accepted' }],
  [{ shape: 'new' }, NOT_REFUSED, { outcome: 'accepted' }],
  [{ error: 'Card closed.' }, {}, { outcome: 'failed', code: 'target_refused' }],
  [{ state: 'paid' }, { 'x-refused': 'yes' }, { outcome: 'failed', code: 'target_refused' }],
])(
  "by an action's conditions, a 200 with %j and %j is %j, and its body is kept",
  (result, headers, expected) => {
    const { answer, kept } = interpretAnswer(JOB, {
      outcome: 'done',
      result,
      http: { status: 200, headers },
    });
    expect(answer).toMatchObject(expected);
    expect(kept.result).toEqual(result);
  },
);
