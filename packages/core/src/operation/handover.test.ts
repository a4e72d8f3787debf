import { expect, test } from 'vitest';
import { commandForReport, commandForSilence } from '../execution/reports.ts';
import { decide } from './decide.ts';
import { evolveOperation } from './evolve.ts';
import { isGrantedTo } from './handover-commands.ts';
import { awaitsAgent, openReportOf } from './handover.ts';

const facts = { performedBy: 'agent', effect: 'irreversible', digest: 'd', targetKeys: ['t'] };
const APPROVED = [{ id: 'p', status: 'approved', facts, votes: [], expiresAtMs: 100_000 }];

const request = { type: 'RequestStart', claimHash: 'mine', untilMs: 100, tokenIds: [] };
const leave = { type: 'EndStartRequest', requestNumber: 1, cause: 'caller_left' };
const start = { type: 'StartExecution', attempt: 0, isResend: false, leaseUntilMs: 500, requestNumber: 1 };
const grant = { type: 'GrantStart', attempt: 1, leaseMs: 1000 };
const report = (outcome) => ({ type: 'ReportOutcome', outcome, result: 'private' });
const settle = (proposal) => commandForReport(proposal, proposal.handover.report);
const silence = (proposal) => commandForSilence(proposal, 2000);
const ruleOut = { type: 'ResolveOutcome', outcome: 'none', by: 'opal' };
const restore = { type: 'MarkUnknownAfterRestore' };
const GRANTED = [request, start, grant];

/** The proposal after the commands, or the code of the last one's refusal. */
function after(...commands) {
  let operation = APPROVED;
  for (const [index, step] of commands.entries()) {
    const command = typeof step === 'function' ? step(operation[0]) : step;
    const decided = decide(operation, { proposalId: 'p', nowMs: 10, ...command });
    if (!decided.ok && index === commands.length - 1) return decided.reason.code;
    operation = decided.value.reduce(
      (state, event) => evolveOperation(state, { timeMs: 10, ...event }),
      operation,
    );
  }
  return operation[0];
}

test.each([
  ['with no request', [start]],
  ['after its caller has left', [request, leave, start]],
  ['for another request than the one that was checked', [request, leave, request, start]],
])('nothing starts %s', (_, commands) => {
  expect(after(...commands)).toBe('overtaken');
});

test.each([
  ['whose caller has left', [request, start, leave, grant]],
  ['whose request has run out', [request, start, { ...grant, nowMs: 100 }, leave]],
  ['whose executor fell silent', [request, start, silence, leave]],
])('a start %s is given back, and the approval is not used up', (_, commands) => {
  expect(awaitsAgent(after(...commands))).toBe(true);
});

test('a grant holds for one claim, until its lease ends or a report comes', () => {
  const granted = after(...GRANTED, leave, { ...request, claimHash: 'other', nowMs: 200 });
  expect(isGrantedTo(granted, 'mine', 1009)).toBe(true);
  expect(isGrantedTo(granted, 'mine', 1010)).toBe(false);
  expect(isGrantedTo(granted, 'other', 10)).toBe(false);
  expect(isGrantedTo(after(...GRANTED, report('none')), 'mine', 10)).toBe(false);
});

test('no executor can say of a granted write that it had no effect', () => {
  const ending = { status: 'expired', code: 'expired' };
  expect(after(...GRANTED, { type: 'EndWithoutEffect', attempt: 1, ending })).toBe('overtaken');
  expect(after(...GRANTED, { type: 'DeferExecution', attempt: 1, cause: {} })).toBe('overtaken');
});

test('a report that is recorded is not lost to the end of the lease, an operator or a restore', () => {
  expect(after(...GRANTED, report('done'), silence)).toBe('overtaken');
  expect(after(...GRANTED, silence, report('done'), ruleOut)).toBe('just_reported');
  expect(after(...GRANTED, report('done'), restore, settle)).toMatchObject({ status: 'executed' });
});

test('after a restore that lost the grant, nothing starts and only an operator can say what happened', () => {
  expect(after(request, restore, start)).toBe('overtaken');
  expect(after(request, restore, report('none'))).toBe('not_started');
});

test('a result is kept in one place once its report is settled', () => {
  const done = after(...GRANTED, report('unknown'), settle, report('done'), settle);
  expect(done).toMatchObject({ status: 'executed', explanation: { result: 'private' } });
  expect(JSON.stringify(done.handover)).not.toContain('private');
  expect(openReportOf(done)).toBeUndefined();
});

test('requests to start are bounded', () => {
  const again = (number) => ({ ...request, nowMs: 100 + number });
  expect(after(...Array.from({ length: 1001 }, (_, number) => again(number)))).toBe('too_many_starts');
});
