import { expect, test } from 'vitest';
import { unmetBy } from './authorisation.ts';
import { requirementsKeptBy } from './edits.ts';
import { person, proposalAsking, rule } from './votes.fixture.ts';

const [finance, requester] = [rule(), rule({ rule: 'own', role: null, byRequester: true })];

test('an edit by someone who is involved keeps what the proposal asked of others', () => {
  for (const name of ['olga', 'kim', 'ed'])
    expect(requirementsKeptBy(person(name), proposalAsking(finance, requester))).toEqual([finance]);
  expect(requirementsKeptBy(person('kim'), proposalAsking(requester))).toEqual([]);
  expect(requirementsKeptBy(person('ann'), proposalAsking(finance))).toEqual([]);
});

test("neither a rule nor the requester's own vote authorises such an edit", () => {
  const edit = proposalAsking();
  const votesOf = (...names) => ({ by: 'votes', voters: names.map((name) => person(name)) });
  expect(unmetBy({ by: 'rule' }, [], edit)).toEqual([]);
  edit.details.review.keptRequirements = [finance];
  expect(unmetBy({ by: 'rule' }, [], edit)).toEqual([finance]);
  expect(unmetBy(votesOf('kim'), [requester], edit)).toEqual([finance]);
  expect(unmetBy(votesOf('kim', 'ann'), [requester], edit)).toEqual([]);
});

test('a rule that asks others about the edit takes the place of what was kept', () => {
  const edit = proposalAsking();
  edit.details.review.keptRequirements = [rule({ quorum: 2 })];
  expect(unmetBy({ by: 'votes', voters: [person('ann')] }, [finance], edit)).toEqual([]);
});
