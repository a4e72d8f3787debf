import { variablesFor, type Action, type Configuration, type Situation } from '@countersign/config';
import {
  canonicalTarget,
  findTargetFault,
  isJsonArray,
  scopeCovers,
  matchesPattern,
  type Caller,
  type Denial,
  type Json,
  type TargetScope,
} from '@countersign/core';
import { compileTemplate, createRenderer, type Renderer } from '@countersign/expressions';
import { Denied, denialFrom, evaluating } from './denied.ts';

export const MAX_TARGETS = 100;

/** A target's type is its name up to the first slash. */
export const UNKNOWN_TARGET_TYPE = 'The agent is configured for no target of this type.';

/** A request that is within the caller's authority, with its arguments normalised. */
export interface Call extends Situation {
  readonly action: Action;
  readonly targets: readonly string[];
  readonly scope: TargetScope;
  /** Set when the action derives its own key. */
  readonly derivedKey: string | undefined;
}

const outOfScope = (message: string) => new Denied({ code: 'out_of_scope', message });

function renderTargets(template: string, render: Renderer): string[] {
  const value = render.value(template);
  const names = isJsonArray(value) ? value : [render.text(template)];
  // An argument may wander below the part that the configuration spells out, but not above it.
  const [first] = compileTemplate(template);
  const stem = first && 'literal' in first ? first.literal.replace(/[^/]*$/, '') : '';
  const root = stem === '' ? '' : `${canonicalTarget(stem)}/`.replace(/^\.\/|(?<=^\/)\//, '');
  return names.map((name) => {
    const target = canonicalTarget(typeof name === 'string' ? name : JSON.stringify(name));
    if (!`${target}/`.startsWith(root)) throw outOfScope(`The target must stay under ${root}.`);
    const fault = findTargetFault(target);
    if (fault) throw outOfScope(`The target ${fault}.`);
    return target;
  });
}

function targetsOf(action: Action, situation: Situation, scope: TargetScope): string[] {
  const render = createRenderer(variablesFor(action, situation));
  const named = evaluating('target', () =>
    [action.target].flat().flatMap((text) => renderTargets(text, render)),
  );
  const targets = [...new Set(named)];
  if (targets.length === 0 || targets.length > MAX_TARGETS) {
    throw new Denied({
      code: 'invalid_arguments',
      message: `A proposal must have 1 to ${MAX_TARGETS} targets.`,
    });
  }
  const outside = targets.find((target) => !scopeCovers(scope, target));
  if (outside === undefined) return targets;
  const typeOf = (name: string) => name.replace(/\/.*/s, '');
  const isKnownType = scope[0]?.some((pattern) => matchesPattern(typeOf(pattern), typeOf(outside)));
  const message = `The target ${JSON.stringify(outside)} is outside your scope.`;
  throw new Denied({ code: 'out_of_scope', message, ...(!isKnownType && { detail: UNKNOWN_TARGET_TYPE }) });
}

/** Checks authority, and nothing that needs the world. A denial here reveals only what the caller sent. */
export function checkCall(
  configuration: Configuration,
  caller: Caller,
  request: { readonly action: string; readonly args: Json; readonly undoes?: string | null },
): Call | { readonly denial: Denial; readonly action?: Action } {
  const action = caller.actions.includes(request.action)
    ? configuration.actions.get(request.action)
    : undefined;
  if (!action) {
    const message = `You have no such action. Yours are: ${caller.actions.join(', ') || 'none'}.`;
    return { denial: { code: 'unknown_tool', message } };
  }
  const checked = action.argumentSchema.check(request.args);
  if ('fault' in checked) return { action, denial: { code: 'invalid_arguments', message: checked.fault } };
  try {
    const { agent, context, scope } = caller;
    const { args } = checked;
    const asked = { agent, context, args, undoes: request.undoes };
    const situation = { targets: targetsOf(action, asked, scope), ...asked };
    const { key } = action;
    const derivedKey =
      key && evaluating('key', () => createRenderer(variablesFor(action, situation)).text(key));
    return { action, scope, derivedKey, ...situation };
  } catch (error) {
    return { action, denial: denialFrom(error) };
  }
}
