import { expect, test } from 'vitest';
import { Backlog } from './backlog.ts';

function backlogAfter(types, onRefusal = () => undefined) {
  const backlog = new Backlog(onRefusal);
  const data = { proposalId: 'p', agent: 'bot', effect: 'reversible' };
  for (const type of types) backlog.note({ type, data });
  return backlog;
}

test.each([
  ['while it waits for policy', 1, []],
  ['while it waits for an executor', 1, ['ProposalAllowed']],
  ['while it waits for people', 0, ['ApprovalRequested', 'VoteCast']],
  ['once they have approved it', 1, ['ApprovalRequested', 'ProposalApproved']],
  ['once it has started', 0, ['ProposalAllowed', 'ExecutionStarted']],
  ['once it has ended', 0, ['ProposalDenied']],
])('%s, a proposal counts as %i', (_, count, types) => {
  expect(backlogAfter(['ProposalMade', ...types]).largest).toBe(count);
});

test('a proposal from before this process started is not counted', () => {
  expect(backlogAfter(['ProposalApproved']).largest).toBe(0);
});

test("a full backlog refuses that agent's writes, and neither its reads nor another agent", () => {
  const refusals = [];
  const backlog = backlogAfter(['ProposalMade'], (code) => refusals.push(code));
  expect(backlog.refuseAt(1, 'bot', 'irreversible')).toMatchObject({ code: 'backlog_full' });
  expect(backlog.refuseAt(2, 'bot', 'irreversible')).toBeUndefined();
  expect(backlog.refuseAt(1, 'bot', 'read')).toBeUndefined();
  expect(backlog.refuseAt(1, 'other', 'irreversible')).toBeUndefined();
  expect(refusals).toEqual(['backlog_full']);
});
