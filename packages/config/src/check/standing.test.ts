import { expect, test } from 'vitest';
import { validateStanding } from './standing.ts';

test.for([
  ['on a rule that does not ask', { then: 'allow', standing: { max: '1h' } }, [['standing']]],
  [
    'with `same` and no words for it',
    { then: 'ask', standing: { max: '1h', same: 'args' } },
    [['standing', 'same']],
  ],
  [
    'with words that limit nothing',
    { then: 'ask', standing: { max: '1h', covers: 'this' } },
    [['standing', 'covers']],
  ],
])('an offer is refused %s', ([, rule, paths]) => {
  expect(validateStanding(rule).map(({ path }) => path)).toEqual(paths);
});
