import { expect, test } from 'vitest';
import { wordingOf } from './status.ts';

test.for([
  ['approved', undefined, 'approved', /then it runs/],
  ['approved', 'rate_limited', 'to be tried again', /no effect so far/],
  ['unknown', 'manual', 'to do by hand', /by hand/],
  ['unknown', 'no_answer', 'unknown', /not known/],
  ['denied', 'accepted', 'denied', /Nothing was done/],
])('%s with the code %s reads as "%s"', ([status, code, label, meaning]) => {
  expect(wordingOf({ status, code })).toEqual([label, expect.stringMatching(meaning)]);
});
