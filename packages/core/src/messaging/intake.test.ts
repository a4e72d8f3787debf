import { expect, test } from 'vitest';
import { fail, ok } from '../result.ts';
import { needOfRequest } from './intake.ts';

const NOW_MS = 100;
const answered = (expiresAtMs, requestHash = 'a') => ({ requestHash, expiresAtMs });

test.each([
  ['a new request is answered', undefined, 101, ok('answer')],
  ['a new request that has expired is a dead letter', undefined, 100, fail('it has expired')],
  ['a replay of the same bytes needs nothing', answered(200), 200, ok('nothing')],
  ['nor does an earlier copy, even once it has expired', answered(200), 50, ok('nothing')],
  ['a resend, which expires later, is answered again', answered(200), 201, ok('answer')],
  ['a resend that has expired is a dead letter', answered(50), 60, fail('it has expired')],
  ['a resend is recognised by any of its hashes', answered(200, 'former a'), 201, ok('answer')],
  [
    'another proposal under the id is a dead letter',
    answered(200, 'b'),
    200,
    fail('its id was used for another proposal'),
  ],
])('%s', (_, earlier, expiresAtMs, need) => {
  expect(needOfRequest(earlier, { requestHashes: ['a', 'former a'], expiresAtMs }, NOW_MS)).toEqual(need);
});
