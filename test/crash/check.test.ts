import { expect, test } from 'vitest';
import { findFaults } from './check.ts';

const proposalThat = (status, more?) => ({
  id: 'p',
  digest: 'd',
  status,
  final: status !== 'unknown',
  ...more,
});
const endedAs = (status) => ({ told: [proposalThat(status)], last: proposalThat(status) });

/** The faults of one approved and executed job, after `changes`. */
function faultsWith({ effectCount = 1, logged = ['ProposalMade', 'VoteCast'], ...changes }) {
  const job = { number: 0, plan: 'vote', isDecided: true, refusals: [], ...endedAs('executed'), ...changes };
  const events = logged.map((type) => ({ type, data: { proposalId: 'p' } }));
  return findFaults({ jobs: [job], effects: new Map([[0, effectCount]]), events });
}

test('the crash test accepts one effect of an executed job, and either for an unknown one', () => {
  const sound = [{}, endedAs('unknown'), { ...endedAs('unknown'), effectCount: 0 }];
  expect(sound.flatMap(faultsWith)).toEqual([]);
});

test.each([
  ['took effect 2 times', { effectCount: 2 }],
  ['is executed with no effect', { effectCount: 0 }],
  ['is failed with an effect', endedAs('failed')],
  ['is stale with an effect', endedAs('stale')],
  ['took effect despite its stop', { plan: 'stop', stopId: 's' }],
  ['is still executing', { told: [], last: proposalThat('executing', { final: false }) }],
  ['was reported as failed, but is executed', { told: [proposalThat('failed')] }],
  ['became another proposal', { told: [proposalThat('executed', { digest: 'other' })] }],
  ['lost its proposal', { logged: [] }],
  ['lost its vote', { logged: ['ProposalMade'] }],
  ['lost its stop', { stopId: 's' }],
  ['lost the lifting of its stop', { stopId: 's', isResumed: true }],
  ["lost the operator's finding", { resolvedAs: 'done' }],
  ['got 500 internal_error', { refusals: ['500 internal_error'] }],
])('the crash test notices a job that %s', (fault, changes) => {
  expect(faultsWith(changes)).toContainEqual(expect.stringContaining(fault));
});
