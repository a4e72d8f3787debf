import { isJsonObject, sameJson, weightOf, type Json, type JsonObject } from '@countersign/core';
import { markup, type Content } from '../markup.ts';
import { code } from '../parts/text.ts';
import type { StandIns } from '../parts/values.ts';

/** A smaller value is quicker to read again than to look up. */
const MIN_WEIGHT = 1000;
const MAX_ARGUMENTS_SOUGHT = 8;
/** A request's template puts arguments near its top, as in `body.orders`. */
const MAX_DEPTH = 3;

const sameAs = (name: string | undefined) =>
  markup`<em class="stand-in">Exactly ${name === undefined ? 'the arguments' : ['the argument ', code(name)]}, as shown above</em>`;

/** The large parts of a request that are just what the agent sent, so that a page need not draw them twice. */
export function repeatsOfArguments(request: JsonObject, args: JsonObject): StandIns {
  const sought = [[undefined, args] as const, ...Object.entries(args)]
    .map(([name, value]) => ({ name, value, weight: weightOf(value) }))
    .filter(({ weight }) => weight >= MIN_WEIGHT)
    .sort((one, other) => other.weight - one.weight)
    .slice(0, MAX_ARGUMENTS_SOUGHT);
  const repeats = new Map<Json, Content>();
  function search(object: JsonObject, depth: number): void {
    for (const value of Object.values(object)) {
      const weight = weightOf(value);
      const argument = sought.find((one) => one.weight === weight && sameJson(one.value, value));
      if (argument) repeats.set(value, sameAs(argument.name));
      else if (isJsonObject(value) && depth < MAX_DEPTH) search(value, depth + 1);
    }
  }
  if (sought.length > 0) search(request, 1);
  return repeats;
}
