import { foldName, matchesPattern, scopeCoversPattern } from '../targets/target.ts';
import { DRILL_TRIGGER } from './drills.ts';
import type { Stop } from './stop-events.ts';
import { NAMED_FIELDS, type StopScope } from './stop-scope.ts';

export const isDrill = ({ trigger }: Pick<Stop, 'trigger'>): boolean => trigger === DRILL_TRIGGER;

const isPattern = ({ target, exact }: StopScope) => !exact && target?.includes('*') === true;

/** Roughly how much each field narrows a scope. A connection has many actions, and a task makes only a few writes. */
const NARROWING = { connection: 2, agent: 3, action: 4, task: 16 } as const;
const TARGET_NARROWING = { any: 1, pattern: 8, one: 32 } as const;

function targetNarrowingOf(scope: StopScope): number {
  if (scope.target === undefined) return 0;
  if (!isPattern(scope)) return TARGET_NARROWING.one;
  return scope.target === '**' ? TARGET_NARROWING.any : TARGET_NARROWING.pattern;
}

const narrownessOf = (scope: StopScope): number =>
  [...NAMED_FIELDS, 'task' as const].reduce(
    (sum, field) => sum + (scope[field] === undefined ? 0 : NARROWING[field]),
    targetNarrowingOf(scope),
  );

const orders = new WeakMap<readonly Stop[], readonly Stop[]>();

/**
 * A stop on everything comes first. Of two that are about as wide, the newer comes first. Drills are left out, since
 * they cover no write. Every page of the inbox asks, so each list is sorted once.
 */
export function widestFirst(stops: readonly Stop[]): readonly Stop[] {
  const ordered =
    orders.get(stops) ??
    stops
      .filter((stop) => !isDrill(stop))
      .map((stop) => ({ stop, narrowness: narrownessOf(stop.scope) }))
      .sort(
        (left, right) =>
          left.narrowness - right.narrowness || right.stop.origin.revision - left.stop.origin.revision,
      )
      .map(({ stop }) => stop);
  orders.set(stops, ordered);
  return ordered;
}

function containsTarget(wide: StopScope, narrow: StopScope): boolean {
  if (wide.target === undefined) return true;
  if (narrow.target === undefined) return false;
  if (isPattern(narrow)) return isPattern(wide) && scopeCoversPattern([[wide.target]], narrow.target);
  return isPattern(wide)
    ? matchesPattern(wide.target, narrow.target)
    : foldName(wide.target) === foldName(narrow.target);
}

/** Whether the scopes alone show that every write under the narrow one is under the wide one too. */
export const containsScope = (wide: StopScope, narrow: StopScope): boolean =>
  [...NAMED_FIELDS, 'task' as const].every(
    (field) => wide[field] === undefined || wide[field] === narrow[field],
  ) && containsTarget(wide, narrow);

/** Only names keep scopes apart. One write can have several targets, and can belong to several tasks. */
const mayShareWrites = (one: StopScope, other: StopScope): boolean =>
  NAMED_FIELDS.every(
    (field) => one[field] === undefined || other[field] === undefined || one[field] === other[field],
  );

/** The stops that hold back the writes of a scope, each list with the widest first. */
export interface StopsOver {
  /** Each of these covers all of those writes. */
  readonly whole: readonly Stop[];
  /** Each of these may cover some. */
  readonly partial: readonly Stop[];
}

/** What holds back a scope's writes. Given a stop, it is what would hold them back without that stop. */
export function stopsOver(
  active: readonly Stop[],
  { scope, stopId }: { readonly scope: StopScope; readonly stopId?: string },
): StopsOver {
  const others = widestFirst(active).filter(
    (stop) => stop.stopId !== stopId && mayShareWrites(stop.scope, scope),
  );
  const whole = new Set(others.filter((stop) => containsScope(stop.scope, scope)));
  return { whole: [...whole], partial: others.filter((stop) => !whole.has(stop)) };
}
