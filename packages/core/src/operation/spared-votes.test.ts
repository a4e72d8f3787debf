import { expect, test } from 'vitest';
import { fewestVotesFor, sparedVotesOf, sparingOf } from './spared-votes.ts';

const staff = (quorum, role = 'finance') => ({ role, quorum, byRequester: false });
const CUSTOMER = { role: null, quorum: 1, byRequester: true };

const write = (by, requirements, more = {}) => ({
  status: 'executed',
  approval: { by },
  requirements,
  ...more,
});
const step = (id, names, requirements, more?) => write({ kind: 'plan', id, names }, requirements, more);
const spared = (...writes) => sparedVotesOf(writes.flatMap((one) => sparingOf(one) ?? []));
const NONE = { plans: 0, standingApprovals: 0, limits: 0 };

test('one person may meet several rules, but the requester is one more', () => {
  const cases = [[], [staff(1), staff(2, 'release')], [CUSTOMER, CUSTOMER], [CUSTOMER, staff(2)]];
  expect(cases.map(fewestVotesFor)).toEqual([0, 2, 1, 3]);
});

test('a plan spares what its steps that ran would have needed, less its own votes', () => {
  const steps = [[staff(1)], [staff(2)], [staff(1)], []].map((asked) => step('a', ['ann', 'bob'], asked));
  expect(spared(...steps)).toEqual({ ...NONE, plans: 2 });
});

test('a plan that stopped early spares nothing, and takes nothing from another', () => {
  const stopped = [
    step('a', ['ann', 'bob'], [staff(1)]),
    step('a', ['ann', 'bob'], [staff(2)], { status: 'stale' }),
  ];
  expect(spared(...stopped)).toEqual(NONE);
  expect(spared(...stopped, step('b', ['ann'], [staff(1)]), step('b', ['ann'], [staff(1)])).plans).toBe(1);
});

test('a write counts once, under the reason that it was not asked about', () => {
  const withinBudgets = [staff(1)];
  expect(
    spared(
      write({ kind: 'standing' }, [staff(2)], { withinBudgets }),
      write({ kind: 'policy' }, [], { withinBudgets }),
      step('a', [], [], { withinBudgets }),
    ),
  ).toEqual({ plans: 0, standingApprovals: 2, limits: 2 });
});

test('nothing is spared by a plain rule, by a write that people voted on, or by one that did not take effect', () => {
  expect(
    spared(
      write({ kind: 'policy' }, []),
      write({ kind: 'people' }, [staff(1)], { withinBudgets: [staff(1)] }),
      ...['approved', 'unknown', 'failed'].map((status) =>
        write({ kind: 'standing' }, [staff(1)], { status }),
      ),
    ),
  ).toEqual(NONE);
});
