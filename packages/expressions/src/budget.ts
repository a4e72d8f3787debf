// Work is counted in steps, and never by the clock, so every service and every replay reaches the same verdict.
// Evaluation is synchronous, which lets one counter serve whatever is running.
import { ExpressionError } from './errors.ts';

/** A step is about ten nanoseconds. What is built is charged for its memory too, which this also bounds. */
export const MAX_STEPS = 40_000_000;

/** The steps that common kinds of work cost. */
export const STEPS = {
  /** For each character that the engine compares or hashes. */
  comparedChar: 1 / 32,
  /** For each character that a loop of ours reads, or that is searched. */
  readChar: 1 / 2,
  builtChar: 1,
  builtItem: 8,
  builtEntry: 30,
};

export class OverBudgetError extends ExpressionError {
  constructor() {
    super(
      `this takes more than ${MAX_STEPS.toLocaleString('en')} steps, since its values are too large for it`,
    );
  }
}

const budget = { stepsLeft: Infinity, kept: undefined as Map<unknown, unknown> | undefined };

/** Once the budget has run out, every later call throws too. So no `||` can forgive the error. */
export function spend(steps: number): void {
  if ((budget.stepsLeft -= steps) < 0) throw new OverBudgetError();
}

/** Runs synchronous work on one budget. Inside other such work, it shares that budget. */
export function withinBudget<Value>(work: () => Value): Value {
  if (budget.stepsLeft !== Infinity) return work();
  budget.stepsLeft = MAX_STEPS;
  try {
    return work();
  } finally {
    budget.stepsLeft = Infinity;
    budget.kept = undefined;
  }
}

/**
 * Makes a value once for each budget. Work that a longer-lived cache may spare is charged in `make`, so that the
 * charge does not depend on what this process has done before.
 */
export function oncePerBudget<Value>(key: unknown, make: () => Value): Value {
  if (budget.stepsLeft === Infinity) return make();
  const kept = (budget.kept ??= new Map());
  if (!kept.has(key)) kept.set(key, make());
  return kept.get(key) as Value;
}

const MAX_KEYS_IN_SMALL_MAP = 100;

/** The engine keeps a large map as a hash table, and has to sort it to list its keys. */
export function keysOf(map: object): string[] {
  const keys = Object.keys(map);
  spend(2 + keys.length * (keys.length > MAX_KEYS_IN_SMALL_MAP ? 40 : 4));
  return keys;
}
