import { NAME_FOLDS } from '../targets/spelling.ts';
import { patternsOverlap } from '../targets/pattern-overlap.ts';
import type { StopScope } from './stops.ts';

/** One action as one agent may use it, or as an undo if `agent` is null. */
export interface Writer {
  readonly agent: string | null;
  readonly action: string;
  readonly connection: string;
  /** Patterns for all that the action can name as a target. */
  readonly targets: readonly string[];
  /** The patterns to which the agent is held. */
  readonly allowedTargets: readonly string[];
}

/** The first field of a stop that no write can meet along with those before it, and the values that one could. */
export interface UnmatchedField {
  readonly field: 'agent' | 'action' | 'connection' | 'target';
  readonly choices: readonly string[];
}

/** A stop finds a target under any spelling. */
const overlapInAnySpelling = (patterns: readonly string[]) =>
  patternsOverlap(patterns) || NAME_FOLDS.some((fold) => patternsOverlap(patterns.map(fold)));

const setOf = (items: readonly (string | null)[]) => [...new Set(items)].filter((item) => item !== null);

/** Each target pattern of an action with each pattern of an agent, where they have a name in common. */
function targetPairsOf(writers: readonly Writer[]): (readonly [string, string])[] {
  const pairs = writers.flatMap(({ targets, allowedTargets }) =>
    targets.flatMap((named) => allowedTargets.map((allowed) => [named, allowed] as const)),
  );
  return [...new Map(pairs.map((pair) => [pair.join('\n'), pair])).values()].filter(overlapInAnySpelling);
}

/** An expression at the start of a target gives a name, so the slash after it is really there. */
const keepingFirstSlash = (pattern: string) => pattern.replace(/^\*\*\//, '***/');

const spellsOutMore = (left: string, right: string) =>
  left.replaceAll('*', '').length >= right.replaceAll('*', '').length ? left : right;

/** Nothing, if some write could meet the scope. */
export function findUnmatchedField(scope: StopScope, all: readonly Writer[]): UnmatchedField | undefined {
  let writers = scope.task === undefined ? all : all.filter(({ agent }) => agent !== null);
  for (const field of ['agent', 'action', 'connection'] as const) {
    if (scope[field] === undefined) continue;
    const meeting = writers.filter((writer) => writer[field] === scope[field]);
    if (meeting.length === 0) return { field, choices: setOf(writers.map((writer) => writer[field])) };
    writers = meeting;
  }
  const { target } = scope;
  if (target === undefined) return undefined;
  const pairs = targetPairsOf(writers);
  return pairs.some(([named, allowed]) => overlapInAnySpelling([target, keepingFirstSlash(named), allowed]))
    ? undefined
    : { field: 'target', choices: setOf(pairs.map((pair) => spellsOutMore(...pair))) };
}
