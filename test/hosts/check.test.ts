import { expect, test } from 'vitest';
import { pickerFor } from '../crash/choices.ts';
import { findViolations } from './check.ts';
import { FAULTS } from './faults.ts';
import { planRounds } from './schedule.ts';

const told = (status, atMs = 50) => ({ id: 'p', digest: 'd', status, final: status !== 'unknown', atMs });
const endedAs = (status, atMs?) => ({ told: [told(status, atMs)], last: told(status) });
const arrivalsAt = (...times) => times.map((atMs) => ({ job: 0, atMs }));

const EXECUTED = ['ProposalMade', 'ExecutionStarted', 'ExecutionSucceeded'];
const STOP = { id: 's', accounts: 'branch1-', setAtMs: 10, liftAskedAtMs: 30, isLifted: true };
const stoppedAfter = (...logged) => ({ stops: [STOP], logged: [...logged, 'StopSet', 'StopLifted'] });

const eventOf = (type) =>
  type.startsWith('Stop')
    ? { type, data: { stopId: 's' }, payload: { target: 'account/branch1-*' } }
    : { type, data: { proposalId: 'p' } };

/** The violations of one job that was proposed at 20, reached the bank at 40 and was executed, after `changes`. */
function violationsWith({
  logged = EXECUTED,
  more = [],
  stops = [],
  arrivals = arrivalsAt(40),
  effectCount = 1,
  ...changes
}) {
  const job = { number: 0, action: 'plain', account: 'branch1-0', proposedAtMs: 20, refusals: [] };
  const jobs = [{ ...job, ...endedAs('executed'), ...changes }];
  const events = [...logged.map(eventOf), ...more];
  return findViolations({ jobs, stops, arrivals, events, effects: new Map([[0, effectCount]]) });
}

test.each([
  ['one write', {}],
  [
    'a resend with a key',
    { action: 'keyed', arrivals: arrivalsAt(40, 45), logged: [...EXECUTED, 'ExecutionStarted'] },
  ],
  [
    'a write that left before a stop',
    { ...stoppedAfter(...EXECUTED), proposedAtMs: 5, arrivals: arrivalsAt(15) },
  ],
  [
    'a write approved after a stop was lifted',
    { stops: [STOP], logged: ['StopSet', 'StopLifted', ...EXECUTED] },
  ],
  ['a write beside a stop', { account: 'branch10-0', logged: ['StopSet', ...EXECUTED] }],
  [
    'a start under a stop that sent nothing',
    {
      ...endedAs('stopped'),
      logged: ['ProposalMade', 'StopSet', 'ExecutionStarted', 'ProposalStopped'],
      arrivals: [],
      effectCount: 0,
    },
  ],
])('the fault test accepts %s', (_, changes) => {
  expect(violationsWith(changes)).toEqual([]);
});

test.each([
  ['took effect 2 times', { effectCount: 2 }],
  [
    'was sent 2 times with no key',
    { arrivals: arrivalsAt(40, 45), logged: [...EXECUTED, 'ExecutionStarted'] },
  ],
  ['is executed with no effect', { effectCount: 0 }],
  ['lost its proposal', { logged: EXECUTED.slice(1) }],
  ['lost its vote', { plan: 'vote', isDecided: true }],
  ['lost its outcome', { logged: EXECUTED.slice(0, 2) }],
  ['The stop s was lost', { stops: [STOP], logged: [...EXECUTED, 'StopLifted'] }],
  ['The lifting of the stop s was lost', { stops: [STOP], logged: [...EXECUTED, 'StopSet'] }],
  ['without a start in the log', { logged: ['ProposalMade', 'ExecutionSucceeded'] }],
  ['by one under a stop', { logged: ['StopSet', ...EXECUTED, 'StopLifted'] }],
  ['reached the bank under a stop', { ...stoppedAfter(...EXECUTED), arrivals: arrivalsAt(25) }],
  [
    'reached the bank under a stop',
    { ...stoppedAfter(...EXECUTED), proposedAtMs: 5, votedAtMs: 20, arrivals: arrivalsAt(25) },
  ],
  ['was released when its stop was lifted', { ...stoppedAfter(...EXECUTED), ...endedAs('executed', 25) }],
  ['is still unknown', endedAs('unknown')],
  ['is still executing', { last: { ...told('executing'), final: false } }],
  ['was never acknowledged', { told: [] }],
  ['got 404 not_found', { refusals: ['404 not_found'] }],
  ['No client was told of the proposal q', { more: [{ type: 'ProposalMade', data: { proposalId: 'q' } }] }],
])('the fault test notices: %s', (violation, changes) => {
  expect(violationsWith(changes)).toContainEqual(expect.stringContaining(violation));
});

test('a seed deals every kind of fault equally often, and never takes all the hosts or two brokers at once', () => {
  const kinds = Object.keys(FAULTS);
  const plan = () => planRounds({ kinds, faultCount: 20 * kinds.length, pick: pickerFor(1, 'faults') });
  const most = (sort) =>
    Math.max(...plan().map((round) => round.filter(({ kind }) => FAULTS[kind].of === sort).length));
  expect(plan()).toEqual(plan());
  expect(
    plan()
      .flat()
      .map(({ kind }) => kind)
      .sort(),
  ).toEqual(kinds.flatMap((kind) => Array(20).fill(kind)).sort());
  expect(['host', 'store', 'broker'].map(most)).toEqual([2, 1, 1]);
});
