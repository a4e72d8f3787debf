import { NAME_FOLDS } from '../targets/spelling.ts';
import { patternsOverlap } from '../targets/pattern-overlap.ts';
import { NAMED_FIELDS, type StopScope } from './stop-scope.ts';

/** One way in which a write can come about: an agent uses an action, or, if `agent` is null, an undo does. */
export interface Writer {
  readonly agent: string | null;
  readonly action: string;
  readonly connection: string;
  /** Patterns for all that the action can name as a target. */
  readonly targets: readonly string[];
  /** The patterns of the targets that the agent may touch. */
  readonly allowedTargets: readonly string[];
}

/**
 * The first field of a stop's scope that no write can match, given the fields before it. `choices` are the values
 * that would match.
 */
export interface UnmatchedField {
  readonly field: 'agent' | 'action' | 'connection' | 'target';
  readonly choices: readonly string[];
}

/** A stop matches a target under any spelling, so patterns are also compared with their spellings folded. */
const overlapInAnySpelling = (patterns: readonly string[]) =>
  patternsOverlap(patterns) || NAME_FOLDS.some((fold) => patternsOverlap(patterns.map(fold)));

/** An undo has no agent, and an action that its agent performs may have no connection. */
const distinct = (items: readonly (string | null)[]) =>
  [...new Set(items)].filter((item): item is string => Boolean(item));

/** Pairs each target pattern of an action with each pattern of an agent, keeping the pairs that some name matches. */
function targetPairsOf(writers: readonly Writer[]): (readonly [string, string])[] {
  const pairs = writers.flatMap(({ targets, allowedTargets }) =>
    targets.flatMap((named) => allowedTargets.map((allowed) => [named, allowed] as const)),
  );
  return [...new Map(pairs.map((pair) => [pair.join('\n'), pair])).values()].filter(overlapInAnySpelling);
}

/**
 * A leading `**` with its slash may match nothing. Here it stands for an expression, which always gives some text, so
 * the slash must be matched.
 */
const keepingFirstSlash = (pattern: string) => pattern.replace(/^\*\*\//, '***/');

const moreSpecificOf = (left: string, right: string) =>
  left.replaceAll('*', '').length >= right.replaceAll('*', '').length ? left : right;

/** An undo belongs to no task. */
const writersForTask = ({ task }: StopScope, all: readonly Writer[]) =>
  task === undefined ? all : all.filter(({ agent }) => agent !== null);

const mayName = (target: string, [named, allowed]: readonly [string, string]) =>
  overlapInAnySpelling([target, keepingFirstSlash(named), allowed]);

/** The names that the writes under a stop can have. */
export interface CoveredNames {
  readonly agents: readonly string[];
  readonly actions: readonly string[];
  readonly connections: readonly string[];
  readonly includesUndos: boolean;
}

/** What a stop would cover. All of it is empty exactly when `findUnmatchedField` finds a field. */
export function namesCoveredBy(scope: StopScope, all: readonly Writer[]): CoveredNames {
  const { target } = scope;
  const named = writersForTask(scope, all).filter((writer) =>
    NAMED_FIELDS.every((field) => scope[field] === undefined || scope[field] === writer[field]),
  );
  // Many writers share their patterns, and comparing patterns is the costly part.
  const meeting = new Set(
    targetPairsOf(named).flatMap((pair) =>
      target !== undefined && mayName(target, pair) ? pair.join('\n') : [],
    ),
  );
  const writers = named.filter(
    ({ targets, allowedTargets }) =>
      target === undefined ||
      targets.some((one) => allowedTargets.some((other) => meeting.has(`${one}\n${other}`))),
  );
  return {
    agents: distinct(writers.map(({ agent }) => agent)),
    actions: distinct(writers.map(({ action }) => action)),
    connections: distinct(writers.map(({ connection }) => connection)),
    includesUndos: writers.some(({ agent }) => agent === null),
  };
}

/** Says which field keeps a stop from ever covering a write. Undefined if some write could match its scope. */
export function findUnmatchedField(scope: StopScope, all: readonly Writer[]): UnmatchedField | undefined {
  let writers = writersForTask(scope, all);
  for (const field of NAMED_FIELDS) {
    if (scope[field] === undefined) continue;
    const meeting = writers.filter((writer) => writer[field] === scope[field]);
    if (meeting.length === 0) return { field, choices: distinct(writers.map((writer) => writer[field])) };
    writers = meeting;
  }
  const { target } = scope;
  if (target === undefined) return undefined;
  const pairs = targetPairsOf(writers);
  return pairs.some((pair) => mayName(target, pair))
    ? undefined
    : { field: 'target', choices: distinct(pairs.map((pair) => moreSpecificOf(...pair))) };
}
