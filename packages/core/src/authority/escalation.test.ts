import { expect, test } from 'vitest';
import { escalate } from '../operation/escalation-commands.ts';
import { unmetBy } from './authorisation.ts';
import { requirementsKeptBy } from './edits.ts';
import { requirementsAfter, withoutEscalation } from './escalation.ts';
import { describeRequirement, refuseUnlessApprover } from './quorum.ts';
import { shortfallsOf } from './shortfalls.ts';
import { person, proposalAsking, rule } from './votes.fixture.ts';

const TO_MANAGER = [{ rule: 'r', role: 'manager' }];
const escalating = (more?) => rule({ escalate: { role: 'manager', afterMs: 100 }, ...more });
const pending = (...asked) => ({
  ...proposalAsking(...asked),
  id: 'p',
  status: 'pending',
  proposedAtMs: 1000,
  expiresAtMs: 2000,
});
const escalated = (asked) => pending(...requirementsAfter(pending(asked), TO_MANAGER, 1100));
const manager = (name = 'max') => person(name, ['manager']);
const isMet = (proposal, asked, ...voters) =>
  unmetBy({ by: 'votes', voters }, [asked], proposal).length === 0;
const eventsAt = (nowMs, more?, proposal = pending(escalating())) =>
  escalate(proposal, { type: 'Escalate', validVoters: [], configured: [escalating()], nowMs, ...more });

test('the other role counts once the escalation is recorded, and no clock is asked', () => {
  expect(isMet(pending(escalating()), escalating(), manager())).toBe(false);
  expect(refuseUnlessApprover(manager(), pending(escalating()))).toMatchObject({ code: 'role_required' });
  expect(isMet(escalated(escalating()), escalating(), manager())).toBe(true);
  expect(isMet(escalated(escalating()), escalating(), person('ann'))).toBe(true);
  expect(describeRequirement(escalated(escalating()).requirements[0])).toBe(
    'one person with the role finance or manager',
  );
});

test('an escalation keeps the quorum, the separation and the proof', () => {
  const [two, signed] = [escalating({ quorum: 2 }), escalating({ proof: 'passkey' })];
  expect(isMet(escalated(two), two, manager())).toBe(false);
  expect(isMet(escalated(two), two, person('both', ['finance', 'manager']))).toBe(false);
  expect(isMet(escalated(two), two, manager(), person('ann'))).toBe(true);
  expect(isMet(escalated(escalating()), escalating(), manager('olga'))).toBe(false);
  expect(isMet(escalated(signed), signed, manager())).toBe(false);
});

test.each([
  ['no longer escalates', rule()],
  ['escalates to another role', rule({ escalate: { role: 'board', afterMs: 100 } })],
  ['is another rule', escalating({ rule: 'other' })],
  ['must be met by its own role, as for a standing approval', withoutEscalation(escalating())],
])('a recorded escalation does nothing for a rule that %s', (_, asked) => {
  expect(isMet(escalated(escalating()), asked, person('max', ['manager', 'board']))).toBe(false);
});

test('a rule escalates once, at its time, while its votes are missing and the proposal is open', () => {
  expect(eventsAt(1100)).toEqual([
    { type: 'ApprovalEscalated', data: { proposalId: 'p', escalations: TO_MANAGER } },
  ]);
  expect(eventsAt(1099)).toEqual([]);
  expect(eventsAt(2000)).toEqual([]);
  expect(eventsAt(1100, { validVoters: [person('ann')] })).toEqual([]);
  expect(eventsAt(1200, {}, escalated(escalating()))).toEqual([]);
  expect(eventsAt(1100, {}, { ...pending(escalating()), askedAgain: { timeMs: 1050 } })).toEqual([]);
});

test('a change of the rules can put an escalation off or cancel it, but not bring it forward', () => {
  const after = (afterMs) => ({ configured: [rule({ escalate: { role: 'manager', afterMs } })] });
  expect(
    [eventsAt(1100, after(200)), eventsAt(1050, after(10)), eventsAt(1100, { configured: [] })].flat(),
  ).toEqual([]);
  expect(eventsAt(1200, after(200))).toHaveLength(1);
});

test('a record of an escalation that no rule provided for cannot be read', () => {
  const proposals = [
    pending(rule()),
    escalated(escalating()),
    { ...pending(escalating()), status: 'approved' },
  ];
  for (const proposal of proposals) expect(() => requirementsAfter(proposal, TO_MANAGER, 0)).toThrow();
  expect(() => requirementsAfter(pending(escalating()), [{ rule: 'r', role: 'board' }], 0)).toThrow();
});

test('an edit waits for its own escalation', () => {
  expect(requirementsKeptBy(person('olga'), escalated(escalating()))).toEqual([escalating()]);
});

test('a proposal that only the other role could approve is not called hopeless', () => {
  const staffing = { people: { olga: { roles: ['finance'] }, max: { roles: ['manager'] } }, groupRoles: [] };
  const { review } = pending().details;
  expect([rule(), escalating()].map((asked) => shortfallsOf([asked], staffing, review).length)).toEqual([
    1, 0,
  ]);
});
