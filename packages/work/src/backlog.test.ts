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
  ['while it executes', 1, ['ProposalAllowed', 'ExecutionStarted']],
  ['once it is put off', 1, ['ProposalAllowed', 'ExecutionStarted', 'ExecutionDeferred']],
  ['while its outcome is unknown', 0, ['ProposalAllowed', 'ExecutionStarted', 'OutcomeBecameUnknown']],
  ['once it has ended', 0, ['ProposalDenied']],
])('%s, a proposal counts as %i', (_, count, types) => {
  expect(backlogAfter(['ProposalMade', ...types]).largest).toBe(count);
});

test('a process that starts counts the open proposals before it, as later events leave them', async () => {
  const event = (proposalId, type) => ({ type, data: { proposalId, agent: 'bot', effect: 'reversible' } });
  const earlier = Object.entries({
    executing: ['ProposalAllowed', 'ExecutionStarted'],
    ended: ['ProposalDenied'],
    pending: ['ApprovalRequested'],
    endsMeanwhile: ['ProposalAllowed'],
  }).flatMap(([id, types]) => ['ProposalMade', ...types].map((type) => ({ event: event(id, type) })));
  const backlog = backlogAfter([]);
  const recalling = backlog.recall({ readAllBefore: async () => earlier.toReversed() }, { aborted: false });
  backlog.note(event('endsMeanwhile', 'ProposalCancelled'));
  await recalling;
  expect(backlog.largest).toBe(1);
  backlog.note(event('pending', 'ProposalApproved'));
  expect(backlog.largest).toBe(2);
});

test('it looks back over 20,000 events, however long the log is', async () => {
  let count = 0;
  const readAllBefore = async (_, limit) => (
    (count += limit),
    Array(limit).fill({ event: { type: 'StopSet' } })
  );
  await backlogAfter([]).recall({ readAllBefore }, { aborted: false });
  expect(count).toBe(20_000);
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
