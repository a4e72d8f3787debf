import { spend, STEPS } from './budget.ts';
import { ExpressionError } from './errors.ts';
import { compare, operators } from './operators.ts';
import { sortedKeysOf } from './strings.ts';
import { asList, isList, isMap, kindOf, mismatch } from './values.ts';
import type { Implementation, Value, ValueMap } from './values.ts';

const STEPS_PER_ORDERING = 4;

/** Takes one list, or two values. */
const extreme =
  (usedBy: string, sign: 1 | -1): Implementation =>
  (...operands) => {
    const items = operands.length === 1 ? asList(operands[0] as Value, usedBy) : operands;
    if (items.length === 0) throw new ExpressionError(`${usedBy} needs a list that is not empty`);
    spend(items.length * STEPS_PER_ORDERING);
    return items.reduce((best, item) => {
      const order = compare(item, best);
      if (order === undefined)
        throw new ExpressionError(`${usedBy} cannot order ${kindOf(best)} and ${kindOf(item)}`);
      return order * sign > 0 ? item : best;
    }, items[0] as Value);
  };

function flatten(list: Value): Value {
  const items = asList(list, 'flatten()');
  spend(items.reduce<number>((count, item) => count + (isList(item) ? item.length : 1), 0) * STEPS.builtItem);
  return items.flatMap((item) => item);
}

function entriesOf(map: Value, usedBy: string): [string, Value][] {
  if (!isMap(map)) throw mismatch(usedBy, 'a map', map);
  const keys = sortedKeysOf(map);
  spend(keys.length * STEPS.builtEntry);
  return keys.map((key) => [key, map[key] as Value]);
}

function without(map: Value, keys: Value): ValueMap {
  const unwanted = typeof keys === 'string' ? [keys] : asList(keys, 'without()');
  return Object.fromEntries(entriesOf(map, 'without()').filter(([key]) => !operators.in(key, unwanted)));
}

const [min, max] = [extreme('min()', -1), extreme('max()', 1)];

export const collectionFunctions: Record<string, Implementation> = {
  'min/1': min,
  '.min/1': min,
  'min/2': min,
  'max/1': max,
  '.max/1': max,
  'max/2': max,
  'flatten/1': flatten,
  '.flatten/1': flatten,
  '.keys/1': (map) => entriesOf(map, 'keys()').map(([key]) => key),
  '.values/1': (map) => entriesOf(map, 'values()').map(([, value]) => value),
  '.without/2': without,
};
