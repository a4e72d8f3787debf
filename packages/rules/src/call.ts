import type { Action, Configuration, Situation } from '@countersign/config';
import { matchesExactly, scopeCovers } from '@countersign/core';
import type { Caller, Denial, Json, TargetScope } from '@countersign/core';
import { Denied, denialFrom } from './denied.ts';
import { deriveKey, deriveKeyAsSent } from './derived-key.ts';
import { judgedArgumentsOf } from './judged-arguments.ts';
import { pathsOf, refuseOddSpelling, spellingsOf, targetOf, withResolvedPaths } from './target-names.ts';
import type { Spelling } from './target-names.ts';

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
  /** That key before its spellings were made one. A log's unkeyed past knows only this. */
  readonly keyAsSent: string | undefined;
}

function targetsOf(spellings: readonly Spelling[], scope: TargetScope): string[] {
  const targets = [...new Set(spellings.map(targetOf))];
  if (targets.length === 0 || targets.length > MAX_TARGETS) {
    throw new Denied({
      code: 'invalid_arguments',
      message: `A proposal must have 1 to ${MAX_TARGETS} targets.`,
    });
  }
  const outside = targets.find((target) => !scopeCovers(scope, target));
  if (outside === undefined) return targets;
  const typeOf = (name: string) => name.replace(/\/.*/s, '');
  const isKnownType = scope[0]?.some((pattern) => matchesExactly(typeOf(pattern), typeOf(outside)));
  const message = `The target ${JSON.stringify(outside)} is outside your scope.`;
  throw new Denied({ code: 'out_of_scope', message, ...(!isKnownType && { detail: UNKNOWN_TARGET_TYPE }) });
}

function checkArguments(configuration: Configuration, action: Action, args: Json) {
  const checked = action.argumentSchema.check(args, judgedArgumentsOf(configuration, action));
  if ('fault' in checked) throw new Denied({ code: 'invalid_arguments', message: checked.fault });
  return checked;
}

/** The arguments in their one spelling, and the targets that they name. */
function situationOf(configuration: Configuration, action: Action, asked: Situation, scope: TargetScope) {
  const paths = pathsOf(configuration, action);
  const spelt = spellingsOf(action, asked);
  // What is out of scope is refused as that, however it is spelt.
  const targets = targetsOf(spelt, scope);
  const resolved = withResolvedPaths(action, asked.args, spelt, paths);
  if (resolved === asked.args) {
    for (const spelling of spelt) refuseOddSpelling(spelling, paths);
    return { targets, ...asked };
  }
  // The schema must hold for what is sent: `./~/x` passes a pattern that `~/x` does not.
  const respelt = { ...asked, args: checkArguments(configuration, action, resolved).args };
  const spellings = spellingsOf(action, respelt);
  for (const spelling of spellings) refuseOddSpelling(spelling, paths);
  return { targets: targetsOf(spellings, scope), ...respelt };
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
  try {
    const { agent, context, scope } = caller;
    const { undoes } = request;
    const { args, asSpelt = args } = checkArguments(configuration, action, request.args);
    const situation = situationOf(configuration, action, { agent, context, args, undoes }, scope);
    const { key } = action;
    const derivedKey = key && deriveKey(action, key, situation);
    const keyAsSent = key && deriveKeyAsSent(action, key, { agent, context, undoes, args: asSpelt });
    return { action, scope, derivedKey, keyAsSent, ...situation };
  } catch (error) {
    return { action, denial: denialFrom(error) };
  }
}
