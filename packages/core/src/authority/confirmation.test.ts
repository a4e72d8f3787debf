import { Set as PersistentSet } from 'immutable';
import { expect, test } from 'vitest';
import { STATUSES } from '../operation/proposal.ts';
import { confirmationOf, customerAskedBy, declineThroughLink } from './confirmation.ts';
import { person, rule } from './votes.fixture.ts';

const [TASK, SUBTASK] = ['handoff_00000000000a', 'handoff_00000000000b'];
const CONFIRM = rule({ role: null, byRequester: true });

const proposalWith = ({ onBehalfOf = 'kim', tokenIds = [SUBTASK, TASK, 'starter'], ...changes } = {}) => ({
  ...{ id: 'p-1', status: 'pending', expiresAtMs: 1000, requirements: [CONFIRM, rule()], votes: [] },
  facts: { tokenIds },
  details: { review: { agent: { owner: 'olga', onBehalfOf }, editors: [] } },
  ...changes,
});
const customer = customerAskedBy(proposalWith(), 'requester-token');
const factsWith = ({ revoked = [], validVoters = [], nowMs = 0 } = {}) => ({
  tokens: { revoked: PersistentSet(revoked) },
  validVoters,
  nowMs,
});
const standing = (changes?, facts?) => confirmationOf(proposalWith(changes), customer, factsWith(facts));

test("the customer is the one of the task's first handoff, however often the agent has handed off since", () => {
  expect(customerAskedBy(proposalWith())).toEqual({
    ...{ name: `requester of ${TASK}`, roles: [], groups: [] },
    ...{ tokenId: TASK, handoffId: TASK },
  });
});

test.each([
  ['has no handoff', { tokenIds: ['token'] }],
  ['has a handoff that names nobody, such as one that the model made', { onBehalfOf: null }],
  ['asks the requester for a passkey', { requirements: [CONFIRM, { ...CONFIRM, proof: 'passkey' }] }],
  ['asks only staff', { requirements: [rule()] }],
  ['asks a requester who holds a role', { requirements: [rule({ byRequester: true })] }],
])('a proposal that %s asks no customer', (_, changes) => {
  expect(customerAskedBy(proposalWith(changes))).toBeUndefined();
});

test('a link is open only while the proposal is pending, and until its deadline', () => {
  expect(STATUSES.filter((status) => standing({ status }).stage === 'open')).toEqual(['pending']);
  expect([999, 1000].map((nowMs) => standing({}, { nowMs }).stage)).toEqual(['open', 'expired']);
});

test.each(['requester-token', SUBTASK, TASK, 'starter'])(
  'revoking %s ends a link, which tells no more',
  (id) => {
    for (const status of ['pending', 'executed']) {
      const facts = { revoked: [id], validVoters: [customer] };
      expect(standing({ status }, facts)).toEqual({ stage: 'revoked', answer: undefined });
    }
  },
);

test('a vote uses up every link of that customer, and a vote of staff uses up none', () => {
  const elsewhere = { ...customer, tokenId: 'another' };
  expect(standing({}, { validVoters: [elsewhere] })).toEqual({
    stage: 'waiting_for_staff',
    answer: 'confirm',
  });
  expect(standing({}, { validVoters: [person('rita')] })).toEqual({ stage: 'open', answer: undefined });
});

test('a link is closed once the requester has confirmed with an account of their own', () => {
  expect(standing({}, { validVoters: [person('kim', [])] }).stage).toBe('waiting_for_staff');
});

test('a customer is said to have declined only if it was they who rejected', () => {
  const rejectedBy = (name) =>
    standing({ status: 'rejected', endedByName: name }, { validVoters: [customer] });
  expect(rejectedBy(customer.name)).toEqual({ stage: 'declined', answer: 'decline' });
  expect(rejectedBy('rita')).toEqual({ stage: 'not_done', answer: 'confirm' });
});

test('a write whose outcome is unknown is said to be neither done nor not done', () => {
  const stages = ['executing', 'unknown', 'executed', 'failed'].map((status) => standing({ status }).stage);
  expect(stages).toEqual(['under_way', 'uncertain', 'done', 'not_done']);
});

test('a link declines only if it has not confirmed', () => {
  const decline = (facts?) => declineThroughLink([proposalWith()], 'p-1', customer, () => factsWith(facts));
  expect(decline().value).toMatchObject([{ type: 'ProposalRejected', data: { by: [customer.name] } }]);
  expect(decline({ validVoters: [customer] }).reason).toMatchObject({ code: 'not_pending' });
});
