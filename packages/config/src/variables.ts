import type { Json, JsonObject, ReviewedAgent } from '@countersign/core';
import { compileExpression, createRenderer, type Expression, type Scope } from '@countersign/expressions';
import type { Action } from './configuration.ts';

/** Where a bare expression is expected, one wrapped in `{{ }}` reads the same. */
export const expressionOf = (source: string | boolean): Expression =>
  compileExpression(/^\s*\{\{(.*)\}\}\s*$/s.exec(String(source))?.[1] ?? String(source));

export interface Situation {
  readonly agent: ReviewedAgent;
  readonly context: JsonObject;
  readonly args: JsonObject;
  readonly targets?: readonly string[];
  readonly observed?: JsonObject;
  readonly undoes?: string | null;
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
  for (const [variable, source] of Object.entries(action.let)) {
    let value: Json | undefined;
    const evaluate = () =>
      typeof source === 'string' ? expressionOf(source).evaluate(scope) : createRenderer(scope).value(source);
    Object.defineProperty(scope, variable, { enumerable: true, get: () => (value ??= evaluate()) });
  }
  return scope;
}
