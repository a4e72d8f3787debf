import { expect, test } from 'vitest';
import { describeDeciders } from '../operation/attribution.ts';
import { plainWordsFor } from '../operation/plain-words.ts';
import { describeStepProgress } from './progress-words.ts';

const DONE = { status: 'executed', final: true, outcome: 'done' };
const SKIPPED = { status: 'skipped', final: true, outcome: 'none' };
const PLANNED = { status: 'planned', final: false, outcome: 'none' };
const open = (status) => ({ status, final: false, outcome: 'unknown' });

test.each([
  [[DONE, DONE, SKIPPED, SKIPPED, SKIPPED], 'Steps 1 and 2 took effect. Steps 3 to 5 did not take effect.'],
  [[DONE, open('executing'), PLANNED], 'Step 1 took effect. Step 2 is under way. Step 3 has not run yet.'],
  [[open('unknown'), PLANNED], 'Step 1 may or may not have taken effect. Step 2 has not run yet.'],
  [
    [{ ...DONE, undo: { outcome: 'none' } }, { ...DONE, undo: { outcome: 'done' } }, SKIPPED],
    'Steps 1 and 2 took effect. Step 3 did not take effect. Step 2 has since been undone.',
  ],
])('every step is accounted for: %#', (steps, words) => expect(describeStepProgress(steps)).toBe(words));

test("a plan that ends with its step's code is not said to have been refused by a target, or resolved", () => {
  const plan = { status: 'failed', code: 'stale', facts: { agent: 'bot', plan: {} } };
  expect(plainWordsFor(plan).brief).toBe('a step did not run');
  expect(describeDeciders(plan)).toEqual(['Ended because a step did not run.']);
  expect(describeDeciders({ ...plan, status: 'partial', endedByName: 'ann' })).toEqual(['Withdrawn by ann.']);
});
