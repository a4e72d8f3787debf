import { checkBudgets } from './budgets.ts';
import { checkEffects } from './effects.ts';
import { checkKeys } from './keys.ts';
import { checkObstacles } from './obstacles.ts';
import { checkPlans } from './plans.ts';
import { checkRecord } from './record.ts';
import { checkRepeats } from './repeats.ts';
import { checkStanding } from './standing.ts';
import { checkStarts } from './starts.ts';
import { checkTruth } from './truth.ts';
import { checkUndos } from './undo.ts';
import { checkWrites } from './writes.ts';

/** The first two note on each write and effect what the others go on from. */
const CHECKS = [
  checkWrites,
  checkTruth,
  checkEffects,
  checkBudgets,
  checkStanding,
  checkPlans,
  checkStarts,
  checkRepeats,
  checkUndos,
  checkObstacles,
  checkKeys,
  checkRecord,
];

export function checkRun(run) {
  for (const check of CHECKS) check(run);
}
