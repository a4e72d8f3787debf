import { expect, test } from 'vitest';
import { authorisationOf, unmetBy } from './authorisation.ts';
import { person, proposalAsking, rule } from './votes.fixture.ts';

const [ann, bob] = [person('ann'), person('bob')];
const [one, two] = [rule(), rule({ quorum: 2 })];

/** `cast` have voted, the votes of `valid` still count, and today's policy asks `requirements`. */
function unmet({ cast, valid = cast, requirements }) {
  const proposal = { ...proposalAsking(), votes: cast.map((voter) => ({ voter })) };
  return unmetBy(authorisationOf(proposal, valid), requirements, proposal);
}

test('a write that a rule allowed may run only while policy asks nobody', () => {
  expect(unmet({ cast: [], requirements: [] })).toEqual([]);
  expect(unmet({ cast: [], requirements: [one] })).toEqual([one]);
});

test('a write that people approved may run if their votes meet all that policy asks now', () => {
  expect(unmet({ cast: [ann, bob], requirements: [one, two] })).toEqual([]);
  expect(unmet({ cast: [ann], requirements: [one, two] })).toEqual([two]);
});

test('a vote that no longer counts authorises nothing', () => {
  expect(unmet({ cast: [ann, bob], valid: [ann], requirements: [one, two] })).toEqual([two]);
  expect(unmet({ cast: [ann], valid: [], requirements: [one] })).toEqual([one]);
});
