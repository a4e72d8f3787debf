// Draws one condition around what people approved, and leaves out what they objected to.
import { literalOf, type Feature, type Value } from './features.ts';

/** A text is named in a rule only if it came up for this many subjects. Otherwise it may be one customer's. */
export const MIN_SUBJECTS = 3;
const MAX_NAMED_VALUES = 8;

export interface Example {
  /** One for each feature. */
  readonly values: readonly Value[];
  /** Whom or what it was about: the requester, or else the target. */
  readonly subject: string;
  readonly votes: number;
}

type Named = Exclude<Value, null | undefined>;

/** What a condition admits of one feature. */
interface Bound {
  readonly mayBeMissing: boolean;
  readonly present: 'any' | { readonly min: number; readonly max: number } | readonly Named[];
}

export interface Drawing {
  readonly covered: readonly Example[];
  readonly conditions: readonly string[];
  /** The arguments that may have any value. */
  readonly free: readonly string[];
}

const votesOf = (examples: readonly Example[]) => examples.reduce((sum, { votes }) => sum + votes, 0);

export const subjectCountOf = (examples: readonly Example[]): number =>
  new Set(examples.map(({ subject }) => subject)).size;

/** The commonest values that a rule may name. */
function nameableValues({ kind }: Feature, index: number, examples: readonly Example[]): Set<Value> {
  const byValue = new Map<Value, Example[]>();
  for (const example of kind === 'choice' || kind === 'text' ? examples : []) {
    const value = example.values[index];
    if (value === null || value === undefined) continue;
    if (!byValue.has(value)) byValue.set(value, []);
    byValue.get(value)?.push(example);
  }
  const nameable = [...byValue]
    .filter(([, having]) => kind === 'choice' || subjectCountOf(having) >= MIN_SUBJECTS)
    .sort(([, left], [, right]) => right.length - left.length);
  return new Set(nameable.slice(0, kind === 'choice' ? undefined : MAX_NAMED_VALUES).map(([value]) => value));
}

function boundOf({ kind }: Feature, values: readonly Value[], nameable: ReadonlySet<Value>): Bound {
  const present = values.filter((value) => value !== null);
  const mayBeMissing = present.length < values.length;
  if (present.every((value) => nameable.has(value)))
    return { mayBeMissing, present: [...new Set(present as Named[])] };
  if (kind !== 'amount' || present.includes(undefined)) return { mayBeMissing, present: 'any' };
  return {
    mayBeMissing,
    present: { min: Math.min(...(present as number[])), max: Math.max(...(present as number[])) },
  };
}

function admits({ mayBeMissing, present }: Bound, value: Value): boolean {
  if (value === null) return mayBeMissing;
  if (present === 'any') return true;
  if ('min' in present) return typeof value === 'number' && value >= present.min && value <= present.max;
  return value !== undefined && present.includes(value);
}

function conditionOf({ expression, presence }: Feature, { mayBeMissing, present }: Bound): string[] {
  const onlyIfThere = presence !== undefined && !mayBeMissing ? [presence] : [];
  if (present === 'any') return onlyIfThere;
  const values = 'min' in present ? [] : present.map(literalOf).sort();
  if (!('min' in present) && values.length === 0) return [`!(${presence ?? 'true'})`];
  const test =
    'min' in present
      ? present.min === present.max
        ? `${expression} == ${present.min}`
        : `${expression} >= ${present.min} && ${expression} <= ${present.max}`
      : values.length === 1
        ? `${expression} == ${values.join('')}`
        : `${expression} in [${values.join(', ')}]`;
  return presence !== undefined && mayBeMissing ? [`(!(${presence}) || ${test})`] : [...onlyIfThere, test];
}

/**
 * The values of one feature that may stay if an objection is to be left out by it. Of amounts only the smaller ones do:
 * that a person refused 55 is no reason to allow 60 to 5,000.
 */
function staysWithout(
  { kind }: Feature,
  objected: Value,
  nameable: ReadonlySet<Value>,
): (value: Value) => boolean {
  if (objected === null) return (value) => value !== null;
  if (kind !== 'amount') return (value) => value === null || (nameable.has(value) && value !== objected);
  const size = typeof objected === 'number' ? Math.abs(objected) : Infinity;
  return (value) => value === null || (typeof value === 'number' && Math.abs(value) < size);
}

/** It gives up the fewest votes for each objection in turn, and then says no more than the remaining approvals show. */
export function draw(
  features: readonly Feature[],
  approved: readonly Example[],
  objected: readonly Pick<Example, 'values'>[],
): Drawing {
  const columns = features.map((feature, index) => ({
    feature,
    index,
    nameable: nameableValues(feature, index, approved),
  }));
  let covered = approved;
  const keeping = (index: number, stays: (value: Value) => boolean) =>
    covered.filter(({ values }) => stays(values[index]));
  const boundsNow = () =>
    columns.map(({ feature, index, nameable }) =>
      boundOf(
        feature,
        covered.map(({ values }) => values[index]),
        nameable,
      ),
    );

  // Where most approvals share a few values, a handful of odd ones must not leave the argument free.
  for (const { feature, index, nameable } of columns) {
    const usual = keeping(index, (value) =>
      feature.kind === 'amount' ? value !== undefined : value === null || nameable.has(value),
    );
    if (2 * votesOf(usual) >= votesOf(covered)) covered = usual;
  }
  let bounds = boundsNow();
  // Leaving approvals out only narrows the bounds, so an objection that is outside them stays outside.
  for (const { values } of objected) {
    if (covered.length === 0 || !bounds.every((bound, index) => admits(bound, values[index]))) continue;
    covered = columns
      .map(({ feature, index, nameable }) => keeping(index, staysWithout(feature, values[index], nameable)))
      .reduce((best, one) => (votesOf(one) > votesOf(best) ? one : best), []);
    bounds = boundsNow();
  }
  return {
    covered,
    conditions: [
      ...new Set(features.flatMap((feature, index) => conditionOf(feature, bounds[index] as Bound))),
    ],
    free: features.flatMap(({ argument }, index) => (bounds[index]?.present === 'any' && argument) || []),
  };
}
