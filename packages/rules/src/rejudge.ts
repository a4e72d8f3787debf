import { isDefinedAsShown, movingFieldsOf, readsMoment, type Configuration } from '@countersign/config';
import { authorityBehind, describeRequirement, fail, isJsonArray, isJsonObject, ok } from '@countersign/core';
import { fixedPartOf, sameJson, STALE } from '@countersign/core';
import type {
  Json,
  JsonObject,
  Moment,
  PartialReview,
  ProposalDetails,
  ProposalFacts,
  Requirement,
  Result,
} from '@countersign/core';
import { keepBound } from './bind.ts';
import { checkCall, type Call } from './call.ts';
import { decideCall } from './decide-call.ts';
import { denialOfMovedShares, type Share, type Spending } from './spending.ts';

export interface Ruling {
  readonly decision: 'allow' | 'ask' | 'deny';
  readonly code?: string;
  /** Whom it asks, in words. */
  readonly asks?: readonly string[];
  readonly rules?: readonly string[];
}

/**
 * `isAssumed` is set if the action has changed, so that it might now observe something other than what was recorded.
 * A failure says why the proposal cannot be judged.
 */
export type Rejudged = Result<
  {
    readonly ruling: Ruling;
    readonly isAssumed?: boolean;
    readonly requirements?: readonly Requirement[];
    /** What it would take from the limits. */
    readonly shares?: readonly Share[];
  },
  string
>;

/** What a decision depends on, besides the proposal. */
export interface Circumstances {
  readonly moment?: Moment;
  /** Without it, no limit applies. */
  readonly spending?: Spending;
  /** The state at the write, in place of the one that was shown. */
  readonly observed?: JsonObject;
}

export const asksOf = (requirements: readonly Requirement[]): string[] =>
  [...new Set(requirements.map(describeRequirement))].sort();

export const denied = (code: string): Ruling => ({ decision: 'deny', code });

/** Wraps a value so that each missing field which an expression asks for is added to `misses`. */
function noticingMisses(value: Json, path: string, misses: string[]): Json {
  if (isJsonArray(value)) return value.map((item) => noticingMisses(item, path, misses));
  if (!isJsonObject(value)) return value;
  const fields = Object.entries(value).map(([key, item]): [string, Json] => [
    key,
    noticingMisses(item, `${path}.${key}`, misses),
  ]);
  return new Proxy(Object.fromEntries(fields), {
    getOwnPropertyDescriptor(object, key) {
      if (typeof key === 'string' && !Object.hasOwn(object, key)) misses.push(`${path}.${key}`);
      return Reflect.getOwnPropertyDescriptor(object, key);
    },
  });
}

const needs = (path: string): Rejudged => fail(`The candidate needs ${path}, which was not recorded.`);

export const DETAILS_GONE: Rejudged = fail('Its details were erased or left out.');

export const HANDOFF_UNRECORDED: Rejudged = fail(
  'It came through a handoff, and the actions that this allowed are not recorded.',
);

/** Whether a write ends as `stale` in the state `observed`, though its checks and rules may hold there. */
function isStaleAt(candidate: Configuration, shown: Call & { observed: JsonObject }, observed: JsonObject) {
  const moving = { mayMove: movingFieldsOf(shown.action) };
  return (
    !sameJson(fixedPartOf(shown.observed, moving), fixedPartOf(observed, moving)) ||
    denialOfMovedShares(candidate, shown.action, shown, observed)?.code === STALE.code
  );
}

/** The authority test, checks, limits and policy that a proposal would meet, in the world as it was recorded. */
export function rejudge(
  candidate: Configuration,
  facts: ProposalFacts,
  details: ProposalDetails | undefined,
  circumstances: Circumstances = {},
): Rejudged {
  if (!details) return DETAILS_GONE;
  const { review } = details;
  const checked = checkCall(candidate, authorityBehind(candidate.document.agents, details), {
    action: details.action,
    args: review.args,
  });
  if (!checked.ok) return ok({ ruling: denied(checked.reason.denial.code) });
  if (facts.action === null && facts.tokenIds.length > 1) return HANDOFF_UNRECORDED;
  return rejudgeCall(candidate, checked.value, review, circumstances);
}

/** As `rejudge`, for a call that has passed the authority test. */
export function rejudgeCall(
  candidate: Configuration,
  call: Call,
  review: PartialReview,
  { moment, spending, observed: moved }: Circumstances,
  decide = decideCall,
): Rejudged {
  const { action } = call;
  if (!moment && readsMoment(candidate, action)) return needs('the time of the decision');
  const isAssumed =
    !isDefinedAsShown(action, review.action?.definitionHash ?? '') && Object.keys(action.observe).length > 0;
  const recorded = moved ?? review.observed ?? {};
  const steps = Object.entries(action.observe);
  const [unrecorded] = steps.find(([name]) => !Object.hasOwn(recorded, name)) ?? [];
  if (unrecorded !== undefined) return needs(`observed.${unrecorded}`);
  const boundOf = (state: JsonObject) =>
    Object.fromEntries(steps.map(([name, { bind }]) => [name, keepBound(state[name] ?? null, bind)]));
  const bound = boundOf(recorded);
  // Under another definition, a field may be missing only because it was not bound at the time.
  const misses: string[] = [];
  const observed = isAssumed ? (noticingMisses(bound, 'observed', misses) as JsonObject) : bound;
  // What was recorded also names the targets that links led to.
  const targets = call.targets.every((target) => review.targets?.includes(target))
    ? review.targets
    : call.targets;

  const { keptRequirements, undoes } = review;
  const { verdict, shares } = decide(
    candidate,
    { ...call, undoes, observed, keptRequirements, moment },
    { targets, spendingFor: spending && (() => spending) },
  );
  if (misses[0] !== undefined) return needs(misses[0]);
  const rules = verdict.rules.length > 0 ? verdict.rules : undefined;
  if (verdict.decision !== 'deny') {
    const shown = moved && {
      ...call,
      undoes,
      targets: targets ?? [],
      observed: boundOf(review.observed ?? {}),
    };
    if (shown && isStaleAt(candidate, shown, bound)) return ok({ isAssumed, ruling: denied(STALE.code) });
    const { decision, requirements } = verdict;
    return ok({ isAssumed, requirements, shares, ruling: { decision, rules, asks: asksOf(requirements) } });
  }
  const { code, detail = '' } = verdict.denial;
  if (code === 'earlier_unknown' && !moment?.earlier)
    return fail("The candidate needs the task's earlier writes, and only a part of the log was read.");
  const lacksLargeContent = !rules && (review.boundContent ?? []).length > 0;
  if (code === 'policy_error' && lacksLargeContent)
    return fail(`An expression fails on what was recorded: ${detail}`);
  return ok({ isAssumed, ruling: { ...denied(code), rules } });
}
