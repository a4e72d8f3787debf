import { ExpressionError, expressionsIn } from '@countersign/expressions';
import type { Action, Configuration } from './configuration.ts';
import { lookUp } from './faults.ts';
import type { Rule } from './schema/policy.ts';
import { conditionOf, expressionOf, withLetsBehind } from './variables.ts';

/** Which of `now` and `earlier` an action's checks and rules may reach. */
interface MomentReading {
  readonly now: boolean;
  readonly earlier: boolean;
}

/** True of `action.name == 'refund' && …` for every other action, which then pays nothing for the rest of the rule. */
function isSettledByAction({ when }: Rule, { name, effect, connection, environment }: Action): boolean {
  try {
    for (const isUndo of [false, true])
      conditionOf(when).test({ action: { name, effect, connection, environment, isUndo } });
    return true;
  } catch (error) {
    if (error instanceof ExpressionError) return false;
    throw error;
  }
}

/** What an action's checks reach, with their messages, and with the conditions of these rules. */
export function readingOfChecks(action: Action, rules: readonly Rule[] = []): MomentReading {
  const expressions = [
    ...action.checks.flatMap(({ require, message = '' }) => [
      expressionOf(require),
      ...expressionsIn(message),
    ]),
    ...rules.map(({ when }) => expressionOf(when)),
  ];
  const references = withLetsBehind(action, expressions).flatMap((one) => one.references);
  const reads = (name: string) =>
    lookUp(action.let, name) === undefined && references.some(([variable]) => variable === name);
  return { now: reads('now'), earlier: reads('earlier') };
}

/** By policy too, since a plan's step is also judged under some of the rules alone. */
const readingsByPolicy = new WeakMap<readonly Rule[], Map<Action, MomentReading>>();

export function momentReadingOf({ document }: Configuration, action: Action): MomentReading {
  const readings = readingsByPolicy.get(document.policy) ?? new Map<Action, MomentReading>();
  const reading =
    readings.get(action) ??
    readingOfChecks(
      action,
      document.policy.filter((rule) => !isSettledByAction(rule, action)),
    );
  readingsByPolicy.set(document.policy, readings.set(action, reading));
  return reading;
}

export function readsMoment(configuration: Configuration, action: Action): boolean {
  const { now, earlier } = momentReadingOf(configuration, action);
  return now || earlier;
}

/** Whether a task that begins now must keep a list of its writes. */
export const readsEarlier = (configuration: Configuration): boolean =>
  [...configuration.actions.values()].some((action) => momentReadingOf(configuration, action).earlier);
