import { expect, test } from 'vitest';
import { readReply, replyVariables } from './conditions.ts';

const http = (status) => ({ status, headers: {} });
const CARELESS = { done_when: 'has(result.id) || !has(result.error)', failed_when: 'has(result.error)' };

test.each([
  [CARELESS, { outcome: 'done', http: http(200), result: { error: 'no' } }, 'failed'],
  [CARELESS, { outcome: 'unknown', http: http(502), result: { error: 'no' } }, 'nothing'],
  [CARELESS, { outcome: 'unknown', http: http(502), result: {} }, 'nothing'],
  [CARELESS, { outcome: 'failed', result: { sqlstate: '23505' } }, 'nothing'],
  [CARELESS, { outcome: 'unknown', result: { exit_code: 1 } }, 'nothing'],
  [CARELESS, { outcome: 'unknown', result: { isError: true, content: [] } }, 'nothing'],
  [CARELESS, { outcome: 'unknown', result: { id: 1, success: false } }, 'done'],
  [{ failed_when: 'result.exit_code == 3' }, { outcome: 'done', result: { stdout: '' } }, 'nothing'],
  [
    { done_when: 'result.exit_code < 2 && result.ok' },
    { outcome: 'done', result: { ok: false } },
    'not_done',
  ],
  [{ failed_when: 'status == 503' }, { outcome: 'unknown', http: http(503), result: null }, 'failed'],
  [{ done_when: 'result.exit_code == 3' }, { outcome: 'unknown', result: { exit_code: 3 } }, 'done'],
  [{ done_when: 'result.exit_code == 0' }, { outcome: 'done', result: { exit_code: 1 } }, 'not_done'],
])(
  'a condition is asked about an error only if it names what marks one: %j of %j says %s',
  (step, reply, says) => {
    expect(readReply(step, reply, () => replyVariables(reply)).says).toBe(says);
  },
);
