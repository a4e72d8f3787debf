import { expect, test } from 'vitest';
import { decide } from '../operation/decide.ts';
import { showProposalTo, STAFF } from './visibility.ts';

const CONFIRM = { rule: 'confirm', role: null, quorum: 1, byRequester: true };
const FINANCE = { rule: 'large', role: 'finance', quorum: 1, byRequester: false };
const voter = (name, handoffId = null) => ({
  name,
  roles: ['finance'],
  groups: [],
  tokenId: name,
  handoffId,
});

const customer = { kind: 'customer', handoffId: 'task' };
const caller = { originHashes: ['mine'], actions: ['refund'], scope: [['order/*']] };
const agent = { kind: 'agent', caller, exposed: ['summary', 'observed'] };

const proposalWith = ({ facts = {}, ...changes } = {}) => ({
  ...{ id: 'p-1', status: 'pending', proposedAtMs: 0, updatedAtMs: 1, expiresAtMs: 1000, code: 'a_code' },
  facts: {
    ...{ agent: 'bot', action: 'refund', digest: 'v1:d', originHash: 'mine', undoes: null },
    ...{ tokenIds: ['subtask', 'task', 'starter'], ...facts },
  },
  details: {
    action: 'refund',
    review: {
      ...{ args: { cents: 5 }, summary: 'Refund 5', diff: { before: 0, after: 5 }, targets: ['order/1'] },
      ...{ observed: { risk: 'high' }, request: { url: 'inside' }, context: { tier: 'low' }, editors: [] },
      agent: { owner: 'olga', onBehalfOf: 'anna' },
    },
  },
  requirements: [CONFIRM, FINANCE],
  votes: [{ voter: voter('rita'), timeMs: 1, comment: 'Watch them.' }],
  explanation: { message: 'Said.', result: { ledger: 1 }, reference: 're_1', notices: ['Deprecated.'] },
  ...changes,
});

test('a customer sees the question that is put to them, and nothing else', () => {
  expect(showProposalTo(customer, proposalWith({ status: 'executed' }))).toEqual({
    ...{ id: 'p-1', status: 'executed', final: true, outcome: 'done', digest: 'v1:d', action: 'refund' },
    performedBy: 'executor',
    ...{ args: { cents: 5 }, summary: 'Refund 5', diff: { before: 0, after: 5 } },
    proposedAt: '1970-01-01T00:00:00.000Z',
    updatedAt: '1970-01-01T00:00:00.001Z',
    expiresAt: '1970-01-01T00:00:01.000Z',
  });
});

test.for([
  ['has not been judged', { status: 'proposed', requirements: [] }],
  ['was denied', { status: 'denied', requirements: [] }],
  ['ran by rule', { status: 'executed', requirements: [] }],
  ['asks only staff', { requirements: [FINANCE] }],
  ['asks a requester who has a role', { requirements: [{ ...CONFIRM, role: 'finance' }] }],
  ["is of another customer's task", { facts: { tokenIds: ['other-task', 'starter'] } }],
])('a customer sees nothing of a proposal that %s', ([, changes]) => {
  expect(showProposalTo(customer, proposalWith(changes))).toBeUndefined();
});

test('an agent sees what its action exposes only of a proposal that checks and rules let through', () => {
  const observedIn = (changes) => showProposalTo(agent, proposalWith(changes)).observed;
  expect(observedIn({})).toEqual({ risk: 'high' });
  expect(observedIn({ status: 'executed', requirements: [], approval: { by: { kind: 'policy' } } })).toEqual({
    risk: 'high',
  });
  for (const status of ['proposed', 'denied', 'cancelled', 'expired'])
    expect(observedIn({ status, requirements: [] }), status).toBeUndefined();
  expect(JSON.stringify(showProposalTo(agent, proposalWith()))).not.toMatch(
    /rita|Watch|inside|tier|Deprecated/,
  );
});

test('what moved is not exposed if the new state fails a check', () => {
  const drift = [{ path: 'observed.owner', before: 'anna', after: 'bo' }];
  const driftIn = (explanation) =>
    showProposalTo({ ...agent, exposed: ['drift'] }, proposalWith({ status: 'stale', explanation })).drift;
  expect([driftIn({ drift }), driftIn({ drift, detail: 'Not yours.' })]).toEqual([drift, undefined]);
});

test("an agent sees neither another origin's proposal nor the undo of its own", () => {
  for (const facts of [{ originHash: 'theirs' }, { action: 'delete' }, { undoes: 'p-0' }])
    expect(showProposalTo(agent, proposalWith({ facts }))).toBeUndefined();
  expect(showProposalTo(STAFF, proposalWith({ facts: { undoes: 'p-0' } }))).toMatchObject({
    undoes: 'p-0',
    notices: ['Deprecated.'],
    votes: [{ by: 'rita', comment: 'Watch them.' }],
  });
});

test('a command that comes too late names those who decided to staff alone', () => {
  const approval = { by: { kind: 'people', names: ['rita'] } };
  const tooLate = (command) =>
    decide([proposalWith({ status: 'executed', approval })], { proposalId: 'p-1', nowMs: 2, ...command })
      .reason;
  const approve = { type: 'ApproveProposal', digest: 'v1:d', validVoters: [] };
  for (const command of [
    { ...approve, voter: voter('requester of task', 'task') },
    { type: 'RejectProposal', voter: voter('requester of task', 'task') },
    { type: 'CancelProposal', by: 'bot' },
  ]) {
    const facts = { proposalStatus: 'executed' };
    const message = expect.stringMatching(/not recorded, because the proposal has already taken effect\.$/);
    expect(tooLate(command)).toEqual({ code: 'not_pending', message, facts });
  }
  for (const command of [
    { ...approve, voter: voter('sam') },
    { type: 'CancelProposal', by: 'oncall' },
  ])
    expect(tooLate(command).facts.decidedBy).toEqual(['rita']);
});
