import { expect, test } from 'vitest';
import { unmetBy } from '../authority/authorisation.ts';
import { reserveShares, settleLedger } from '../containment/limits.ts';
import { takeTarget } from '../execution/holds.ts';
import { askAgain, MAX_ROUNDS } from './asking-again.ts';
import { endingOrDeadlineOf } from './deadline.ts';
import { recordEffect, startExecution } from './execution-commands.ts';

const BUDGET = {
  rule: 'daily',
  role: 'finance',
  quorum: 1,
  byRequester: false,
  limit: { max: 3, window: '1h' },
};
const approved = (more?) => ({
  ...{ id: 'a-1', status: 'approved', facts: { effect: 'irreversible' }, votes: [], requirements: [] },
  ...{ proposedAtMs: 0, expiresAtMs: 900, ...more },
});
const inRound = (count, more?) => approved({ askedAgain: { count, timeMs: 500 }, ...more });
const ask = (proposal, more?) =>
  askAgain(proposal, {
    attempt: 0,
    round: 0,
    cause: 'limit',
    requirements: [BUDGET],
    expiresInMs: 7000,
    nowMs: 500,
    ...more,
  });

test('people get their whole time to answer, but a vote that was cast lives no longer', () => {
  const asked = (expiresAtMs) => [
    { type: 'ApprovalRequestedAgain', data: { expiresAtMs, rules: ['daily'] } },
  ];
  expect(ask(approved()).value).toMatchObject(asked(7500));
  expect(ask(approved({ votes: [{}] })).value).toMatchObject(asked(900));
  expect(endingOrDeadlineOf(inRound(1, { expiresAtMs: 7500 }), 600, 7000)).toEqual({ deadlineMs: 7500 });
});

test('asking again revives nothing that is overdue, and does not go on for ever', () => {
  expect(ask(approved(), { nowMs: 900 }).value).toMatchObject([{ type: 'ProposalExpired' }]);
  expect(ask(inRound(MAX_ROUNDS), { round: MAX_ROUNDS }).value).toMatchObject([{ type: 'ProposalDenied' }]);
});

test('an executor that checked an earlier round, or a write that has started since, can neither ask nor start', () => {
  const overtaken = { reason: { code: 'overtaken' } };
  expect(ask(inRound(1))).toMatchObject(overtaken);
  expect(ask(approved({ status: 'executing' }))).toMatchObject(overtaken);
  const proposal = inRound(1);
  const start = (round) =>
    startExecution(proposal, { attempt: 0, isResend: false, nowMs: 600, round }, [proposal]);
  expect(start(0)).toMatchObject(overtaken);
  expect(start(1).value).toMatchObject([{ type: 'ExecutionStarted' }]);
});

test('a success that is heard after a write went back to people needs a stop first', () => {
  const pending = inRound(1, { status: 'pending', execution: { attempt: 1, noEffectAttempts: 1 } });
  expect(recordEffect(pending, { explanation: {} })).toMatchObject({ reason: { code: 'late_effect' } });
});

test('a reservation of an earlier round is given back, and the next round makes its own', () => {
  const own = { spent: [], reserved: [{ proposalId: 'a-1', amount: 2 }] };
  expect(settleLedger(own, [inRound(1, { status: 'pending' })], 1000, 0).reserved).toEqual([]);
  const anew = { proposalId: 'a-1', amount: 2, round: 1 };
  const { events } = reserveShares({ asks: [anew], limit: { name: 'daily', max: 2 }, own, inherited: [] });
  expect(events.map(({ payload }) => payload.reserved)).toEqual([[anew]]);
  expect(settleLedger(events[0].payload, [inRound(1)], 1000, 0).reserved).toEqual([anew]);
});

test('a reservation that passes its budget says so in public', () => {
  const asks = [3, 1].map((amount) => ({ proposalId: `${amount}-1`, amount }));
  const request = { limit: { name: 'daily', max: Infinity }, budget: BUDGET, inherited: [] };
  const { events } = reserveShares({ ...request, asks, own: { spent: [], reserved: [] } });
  expect(events.map(({ data }) => data.overBudgetInRound)).toEqual([undefined, 0]);
});

test('a hold of an earlier round is taken anew, so that a write which found it free loses its race', () => {
  const taker = { proposalId: 'a-1', conditional: false, round: 1 };
  const { events } = takeTarget([{ proposalId: 'a-1', conditional: false, status: 'cancelled' }], taker);
  expect(events).toMatchObject([{ data: { holders: [taker] } }]);
});

test('no rule lets through a write that was found to pass a budget', () => {
  const whenProposed = approved({ details: { review: { overBudget: [BUDGET] } } });
  for (const proposal of [whenProposed, inRound(1, { requirements: [BUDGET] })])
    expect(unmetBy({ by: 'rule' }, [], proposal)).toEqual([BUDGET]);
});
