import { canonicalTarget, foldCase, MAX_TARGET_LENGTH } from '@countersign/core';
import type { Json, JsonObject, Moment, ReviewedAgent } from '@countersign/core';
import {
  compileExpression,
  createRenderer,
  expressionsIn,
  LOOSE_NAMES,
  LooseNames,
  oncePerBudget,
  spend,
} from '@countersign/expressions';
import {
  ExpressionError,
  renderNames,
  type Piece,
  solveFor,
  stringsIn,
  valueAt,
  type Expression,
  type Scope,
} from '@countersign/expressions';
import type { Action } from './configuration.ts';
import { addMomentVariables } from './moment-variables.ts';

/** Where a bare expression is expected, one wrapped in `{{ }}` reads the same. */
export const expressionOf = (source: string | boolean): Expression =>
  compileExpression(/^\s*\{\{(.*)\}\}\s*$/s.exec(String(source))?.[1] ?? String(source));

/** For rules and checks. Targets are in Unicode's composed form, so a name in a condition is read in it too. */
export const conditionOf = (source: string | boolean): Expression =>
  expressionOf(String(source).normalize('NFC'));

export interface Situation {
  readonly agent: ReviewedAgent;
  readonly context: JsonObject;
  readonly args: JsonObject;
  readonly targets?: readonly string[];
  readonly observed?: JsonObject;
  readonly undoes?: string | null;
  /** Without it, a check or a rule that reaches `now` or `earlier` denies. */
  readonly moment?: Moment;
}

/**
 * What an action's expressions see. A `let` value is worked out only when it is reached, so a check can
 * guard one that would throw.
 */
export function variablesFor(action: Action, situation: Situation, more?: Scope): Scope {
  const { name, effect, connection, environment } = action;
  const { agent, context, args, targets, observed } = situation;
  const scope: Scope = {
    args,
    context,
    agent: { ...agent },
    action: { name, effect, connection, environment, isUndo: Boolean(situation.undoes) },
    target: targets?.[0],
    targets,
    observed,
    ...more,
  };
  if (situation.moment) addMomentVariables(scope, situation.moment);
  for (const [variable, source] of Object.entries(action.let)) {
    let value: Json | undefined;
    const evaluate = () =>
      typeof source === 'string' ? expressionOf(source).evaluate(scope) : createRenderer(scope).value(source);
    Object.defineProperty(scope, variable, { enumerable: true, get: () => (value ??= evaluate()) });
  }
  return scope;
}

/** These expressions, and those of every `let` value that they use, directly or through another. */
export function withLetsBehind(action: Action, expressions: readonly Expression[]): Expression[] {
  const found = new Set(expressions);
  for (const { references } of found) {
    for (const [variable = ''] of references) {
      const source = valueAt(action.let, [variable]) ?? null;
      for (const used of typeof source === 'string' ? [expressionOf(source)] : expressionsIn(source))
        found.add(used);
    }
  }
  return [...found];
}

const namingPaths = new WeakMap<Action, (readonly string[])[]>();

/** The arguments that the action's targets are made of, each as the fields after `args`. */
export function namingPathsOf(action: Action): readonly (readonly string[])[] {
  const paths =
    namingPaths.get(action) ??
    withLetsBehind(action, expressionsIn(action.target))
      .flatMap(({ references }) => references)
      .flatMap(([variable, ...fields]) => (variable === 'args' ? [fields] : []));
  namingPaths.set(action, paths);
  return paths;
}

/** As `variablesFor`, but each target, and each argument in its name, equals any other spelling of itself. */
export function looseVariablesFor(action: Action, situation: Situation, more?: Scope): Scope {
  const { targets = [], args } = situation;
  const folded = targets.map(foldCase);
  const targetChars = folded.reduce((sum, target) => sum + target.length, 0);
  // The arguments may be a long list, and each target's case asks for this.
  const ids = oncePerBudget(situation, () =>
    [...new Set(namingPathsOf(action).flatMap((path) => stringsIn(valueAt(args, path))))].filter((text) => {
      if (text.length > MAX_TARGET_LENGTH) return false;
      spend(targets.length + targetChars / 8);
      const id = foldCase(text).replace(/^\/|\/$/g, '');
      return folded.some((target) => target.includes(id));
    }),
  );
  return variablesFor(action, situation, { [LOOSE_NAMES]: new LooseNames([...targets, ...ids]), ...more });
}

/** Undefined if the action was changed so that these arguments give no target. Such a call never runs. */
function tryRenderTargets(action: Action, situation: Situation): Piece[][] | undefined {
  const variables = variablesFor(action, situation);
  try {
    return [action.target].flat().flatMap((template) => renderNames(template, variables));
  } catch (error) {
    if (error instanceof ExpressionError) return undefined;
    throw error;
  }
}

export interface JudgedCase {
  readonly target: string;
  readonly situation: Situation;
  /** Whether a link led to this target. */
  readonly isLinked: boolean;
}

/**
 * One case for each target. A target that was reached through a link gets the arguments that would have named it
 * directly, so that rules judge where the link leads.
 */
export function judgedCasesOf(action: Action, situation: Situation): JudgedCase[] {
  const { targets = [], args } = situation;
  const own = (target: string) => ({ target, situation, isLinked: false });
  if (targets.length < 2) return targets.map(own);
  const names = tryRenderTargets(action, situation);
  if (!names) return targets.map(own);
  const named = new Set(names.map((pieces) => canonicalTarget(pieces.map(({ text }) => text).join(''))));
  return targets.flatMap((target) => {
    if (named.has(target)) return [own(target)];
    const solved = names.flatMap((pieces) => solveFor(target, pieces, args) ?? []);
    return (solved.length > 0 ? solved : [args]).map((real) => ({
      target,
      situation: Object.assign({}, situation, { args: real }),
      isLinked: true,
    }));
  });
}
