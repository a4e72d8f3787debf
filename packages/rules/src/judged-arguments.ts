import { expressionOf, withLetsBehind, type Action, type Configuration } from '@countersign/config';
import { expressionsIn, type Reading } from '@countersign/expressions';

/** The action alone can be the cache's key, because each action object belongs to one configuration. */
const readings = new WeakMap<Action, Reading>();

function findReading({ document }: Configuration, action: Action): Reading {
  const limits = document.limits.filter(({ actions }) => actions.includes(action.name));
  const expressions = withLetsBehind(action, [
    ...document.policy.map(({ when }) => expressionOf(when)),
    ...action.checks.map(({ require }) => expressionOf(require)),
    ...expressionsIn([action.target, action.key ?? null]),
    ...limits.flatMap(({ per, sum }) => expressionsIn([per ?? null, sum ?? null])),
  ]);
  const references = expressions.flatMap((expression) => expression.references);
  return {
    paths: references.flatMap(([variable, ...fields]) => (variable === 'args' ? [fields] : [])),
    keys: [
      ...expressions.flatMap(({ otherKeys }) => otherKeys),
      ...references.flatMap(([variable = '', ...fields]) =>
        Object.hasOwn(action.let, variable) ? fields : [],
      ),
    ],
  };
}

/** What rules, checks, limits, the target and the key read of an action's arguments. */
export function judgedArgumentsOf(configuration: Configuration, action: Action): Reading {
  const reading = readings.get(action) ?? findReading(configuration, action);
  readings.set(action, reading);
  return reading;
}
