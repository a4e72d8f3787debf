import type { Action, Configuration, Situation } from '@countersign/config';
import { allOk, fail, matchesExactly, ok, scopeCovers } from '@countersign/core';
import type { Caller, Denial, Json, Result, TargetScope } from '@countersign/core';
import { deriveKey, deriveKeyAsSent } from './derived-key.ts';
import { judgedArgumentsOf } from './judged-arguments.ts';
import {
  denialOfOddSpelling,
  pathsOf,
  pathTemplatesOf,
  spellingsOf,
  targetOf,
  withResolvedPaths,
} from './target-names.ts';
import type { Spelling } from './target-names.ts';

const MAX_TARGETS = 100;
/** A target may be named in several spellings. */
const MAX_SPELLINGS = 10 * MAX_TARGETS;

const WRONG_TARGET_COUNT: Denial = {
  code: 'invalid_arguments',
  message: `A proposal must have 1 to ${MAX_TARGETS} targets.`,
};

/** A target's type is its name up to the first slash. */
export const UNKNOWN_TARGET_TYPE = 'The agent is configured for no target of this type.';

/** A request that is within the caller's authority, with its arguments normalised. */
export interface Call extends Situation {
  readonly action: Action;
  readonly targets: readonly string[];
  readonly scope: TargetScope;
  /** The templates with which its steps name files. They say which target a symlink belongs to. */
  readonly pathTemplates: readonly string[];
  /** Set when the action derives its own key. */
  readonly derivedKey: string | undefined;
  /**
   * The derived key without its spellings unified. Before the log's names were keyed, operations were named by this.
   */
  readonly keyAsSent: string | undefined;
}

function denialOfTargets(targets: readonly string[], scope: TargetScope): Denial | undefined {
  if (targets.length === 0 || targets.length > MAX_TARGETS) return WRONG_TARGET_COUNT;
  const outside = targets.find((target) => !scopeCovers(scope, target));
  if (outside === undefined) return undefined;
  const typeOf = (name: string) => name.replace(/\/.*/s, '');
  const isKnownType = scope[0]?.some((pattern) => matchesExactly(typeOf(pattern), typeOf(outside)));
  const message = `The target ${JSON.stringify(outside)} is outside your scope.`;
  return { code: 'out_of_scope', message, ...(!isKnownType && { detail: UNKNOWN_TARGET_TYPE }) };
}

function targetsOf(spellings: readonly Spelling[], scope: TargetScope): Result<string[], Denial> {
  if (spellings.length > MAX_SPELLINGS) return fail(WRONG_TARGET_COUNT);
  const named = allOk(spellings.map(targetOf));
  if (!named.ok) return named;
  const targets = [...new Set(named.value)];
  const denial = denialOfTargets(targets, scope);
  return denial ? fail(denial) : ok(targets);
}

function checkArguments(configuration: Configuration, action: Action, args: Json) {
  const checked = action.argumentSchema.check(args, judgedArgumentsOf(configuration, action));
  return checked.ok ? checked : fail<Denial>({ code: 'invalid_arguments', message: checked.reason });
}

type Named = Situation & { readonly targets: readonly string[] };

/** The arguments with their paths normalised, and the targets that they name. */
function situationOf(
  configuration: Configuration,
  action: Action,
  asked: Situation,
  scope: TargetScope,
): Result<Named, Denial> {
  const paths = pathsOf(configuration, action);
  const oddAmong = (spellings: readonly Spelling[]) =>
    spellings.map((spelling) => denialOfOddSpelling(spelling, paths)).find((denial) => denial);
  const spelt = spellingsOf(action, asked);
  if (!spelt.ok) return spelt;
  // Scope is checked before spelling, so a target that fails both is denied as `out_of_scope`.
  const targets = targetsOf(spelt.value, scope);
  if (!targets.ok) return targets;
  const resolved = withResolvedPaths(action, asked.args, spelt.value, paths);
  if (resolved === asked.args) {
    const odd = oddAmong(spelt.value);
    return odd ? fail(odd) : ok({ targets: targets.value, ...asked });
  }
  // The schema must hold for what is sent: `./~/x` passes a pattern that `~/x` does not.
  const checked = checkArguments(configuration, action, resolved);
  if (!checked.ok) return checked;
  const situation = { ...asked, args: checked.value.args };
  const respelt = spellingsOf(action, situation);
  if (!respelt.ok) return respelt;
  const odd = oddAmong(respelt.value);
  const realTargets = odd ? fail(odd) : targetsOf(respelt.value, scope);
  return realTargets.ok ? ok({ targets: realTargets.value, ...situation }) : realTargets;
}

interface CallRequest {
  readonly action: string;
  readonly args: Json;
  readonly undoes?: string | null;
}

function callOf(
  configuration: Configuration,
  action: Action,
  caller: Caller,
  request: CallRequest,
): Result<Call, Denial> {
  const { agent, context, scope } = caller;
  const { undoes } = request;
  const checked = checkArguments(configuration, action, request.args);
  if (!checked.ok) return checked;
  const { args, asSpelt = args } = checked.value;
  const situation = situationOf(configuration, action, { agent, context, args, undoes }, scope);
  if (!situation.ok) return situation;
  const keys = allOk(
    action.key === undefined
      ? []
      : [
          deriveKey(action, action.key, situation.value),
          deriveKeyAsSent(action, action.key, { agent, context, undoes, args: asSpelt }),
        ],
  );
  if (!keys.ok) return keys;
  const [derivedKey, keyAsSent] = keys.value;
  const pathTemplates = pathTemplatesOf(configuration, action);
  return ok({ action, scope, pathTemplates, derivedKey, keyAsSent, ...situation.value });
}

/** A denied call names its action, unless the caller has no such action. */
export type CheckedCall = Result<Call, { readonly denial: Denial; readonly action?: Action }>;

/**
 * Checks the action, the arguments and the scope, without contacting the target. So a denial here can reveal only
 * what the caller sent.
 */
export function checkCall(configuration: Configuration, caller: Caller, request: CallRequest): CheckedCall {
  const action = caller.actions.includes(request.action)
    ? configuration.actions.get(request.action)
    : undefined;
  if (!action) {
    const message = `You have no such action. Yours are: ${caller.actions.join(', ') || 'none'}.`;
    return fail({ denial: { code: 'unknown_tool', message } });
  }
  const call = callOf(configuration, action, caller, request);
  return call.ok ? call : fail({ action, denial: call.reason });
}
