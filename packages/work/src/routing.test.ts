import { TOPICS } from '@countersign/bus';
import { expect, test } from 'vitest';
import { messageFor } from './routing.ts';

const OPERATION_ID = 'a'.repeat(24);
const STREAM = `operation-${OPERATION_ID}`;
const route = (type, data?, stream = STREAM) =>
  messageFor({ type, stream, data: { proposalId: `${OPERATION_ID}-1`, ...data } });

test.each([
  ['proposals', ['ProposalMade']],
  ['approvals', ['ApprovalRequested', 'VoteCast']],
  ['executions', ['ProposalAllowed', 'ProposalApproved', 'ExecutionDeferred']],
  ['outcomes', ['ExecutionSucceeded', 'ProposalDenied', 'OutcomeBecameUnknown', 'IntakeAnswered']],
  ['events', ['ExecutionStarted', 'CallJoined', 'PayloadsErased', 'StopSet']],
])('the topic %s carries %j', (topic, types) => {
  expect(types.map((type) => route(type).topic)).toEqual(types.map(() => TOPICS[topic]));
});

test('an approved write is keyed by its lane, so writes to one target reach one executor', () => {
  expect(route('ProposalApproved', { lane: 'target-key' }).key).toBe('target-key');
});

test("the answer to a request has the key of its proposal's outcome, and a refusal that of its own stream", () => {
  expect([route('IntakeAnswered', {}, 'intake-1').key, route('ExecutionSucceeded').key]).toEqual([
    STREAM,
    STREAM,
  ]);
  expect(route('IntakeAnswered', { proposalId: null }, 'intake-1').key).toBe('intake-1');
});
