import { expect, test } from 'vitest';
import { describeShortfall, shortfallsOf } from './shortfalls.ts';
import { rule } from './votes.fixture.ts';

const people = { olga: { roles: ['finance'] }, ann: { roles: ['finance'] }, opal: { roles: ['operator'] } };

const wordsFor = (requirement, { owner = null, onBehalfOf = null, editors = [], groupRoles = [] } = {}) =>
  shortfallsOf([requirement], { people, groupRoles }, { agent: { owner, onBehalfOf }, editors }).map(
    describeShortfall,
  );

test('the people who are involved in a proposal do not count towards its quorum', () => {
  const two = rule({ quorum: 2 });
  expect(wordsFor(two)).toEqual([]);
  for (const involved of [{ owner: 'olga' }, { onBehalfOf: 'Olga' }, { editors: ['olga'] }]) {
    expect(wordsFor(two, involved)).toEqual([
      'The rule r asks 2 people with the role finance, but olga is involved in the proposal, so only ann could approve it.',
    ]);
  }
  expect(wordsFor(rule(), { owner: 'olga' })).toEqual([]);
  expect(wordsFor(rule(), { owner: 'olga', editors: ['ann'] })[0]).toContain('so nobody could approve it.');
});

test('a role that too few people hold falls short, unless a group grants it', () => {
  expect(wordsFor(rule({ rule: '(default)', role: 'approver' }))).toEqual([
    'Policy asks one person with the role approver, but nobody could approve it.',
  ]);
  expect(wordsFor(rule({ quorum: 9 }), { owner: 'olga', groupRoles: ['finance'] })).toEqual([]);
});

test('the requester counts although they are involved, and needs the role if the rule names one', () => {
  const [anyRole, finance] = [rule({ byRequester: true, role: null }), rule({ byRequester: true })];
  expect(wordsFor(anyRole, { owner: 'opal', editors: ['opal'] })).toEqual([]);
  expect(wordsFor(anyRole, { onBehalfOf: 'a customer' })).toEqual([]);
  expect(wordsFor(finance, { owner: 'olga' })).toEqual([]);
  expect(wordsFor(finance, { owner: 'olga', onBehalfOf: 'opal' })).toHaveLength(1);
});
