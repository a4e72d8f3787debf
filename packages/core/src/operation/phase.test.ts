import { expect, test } from 'vitest';
import { outcomeOf, phaseOf } from './phase.ts';
import { isFinal, NO_EFFECT_STATUSES } from './proposal.ts';

test.each([
  ['proposed', 'none', 'waiting'],
  ['pending', 'none', 'needs_approval'],
  ['approved', 'none', 'approved'],
  ['executing', 'unknown', 'running'],
  ['unknown', 'unknown', 'unknown'],
  ['executed', 'done', 'done'],
  ...NO_EFFECT_STATUSES.map((status) => [status, 'none', 'no_effect']),
])('%s has the outcome %s, and a model is told %s', (status, outcome, phase) => {
  expect(outcomeOf(status)).toBe(outcome);
  expect(phaseOf({ status, outcome, final: isFinal(status) })).toBe(phase);
});

test.each([
  ['none', false, 'waiting'],
  ['none', true, 'no_effect'],
  ['unknown', false, 'running'],
  ['done', true, 'done'],
])(
  'a superseded proposal whose revision has the outcome %s (final: %s) is told as %s',
  (outcome, final, phase) => {
    expect(phaseOf({ status: 'superseded', outcome, final })).toBe(phase);
  },
);
