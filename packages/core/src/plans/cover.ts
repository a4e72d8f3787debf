// Whether a plan covers a proposal that claims to be its step. Policy, the executor and the verifier all ask here.
import { fixedPartOf } from '../operation/moving-fields.ts';
import type { Denial, Proposal } from '../operation/proposal.ts';
import { digestOf, findChanges } from '../operation/review.ts';
import type { Change, PartialReview, PlannedStep } from '../operation/review.ts';
import { hashJson, sameJson, type Json, type JsonObject } from '../values/json.ts';
import { isHalted, progressOf } from './commands.ts';
import { plannedStepsOf, sharesTarget, type PlanRun } from './plan.ts';
import { isSameButForStandIns, resolvedArgsOf, resolveReferences } from './references.ts';

export type Uncovered = Denial & { readonly status: 'denied' | 'stale' };

export const NOT_IN_PLAN: Uncovered = {
  status: 'denied',
  code: 'not_in_plan',
  message: 'This claims to be a step of a plan that does not hold it, so nothing was done. Tell an operator.',
};

const HALTED: Uncovered = {
  status: 'denied',
  code: 'plan_halted',
  message: 'Its plan had stopped, so nothing was done.',
};

export const staleStep = (drift: readonly Change[], detail?: string): Uncovered => ({
  status: 'stale',
  code: 'stale',
  message: 'Something has changed since the plan was shown, and no earlier step accounts for that.',
  drift,
  ...(detail !== undefined && { detail }),
});

/** The part of the test that needs only public facts, and so can be made after an erasure. */
export function reasonNotItsTurn(run: PlanRun | undefined, proposal: Proposal): Uncovered | undefined {
  const { step, originHash, tokenIds, action, undoes } = proposal.facts;
  if (!run || !step) return NOT_IN_PLAN;
  const { plan, steps } = run;
  const isHeld =
    plan.id === step.planId &&
    steps[step.index]?.id === proposal.id &&
    plan.facts.plan?.actions[step.index] === action &&
    undoes === null &&
    originHash === plan.facts.originHash &&
    sameJson(tokenIds, plan.facts.tokenIds) &&
    steps.slice(0, step.index).every((earlier) => earlier?.status === 'executed');
  if (!isHeld) return NOT_IN_PLAN;
  return plan.status === 'running' && !isHalted(progressOf(plan)) ? undefined : HALTED;
}

/** A hash of the part of a state that the plan showed for this step, and that may not move. */
export const stateHashOf = ({ review }: PlannedStep, observed: JsonObject): string =>
  hashJson(
    fixedPartOf(
      Object.fromEntries(Object.keys(review.observed ?? {}).map((name) => [name, observed[name] ?? null])),
      review,
    ),
  );

/** The state that a step must find: as the latest earlier step on its targets left it, or else as it was shown. */
export function expectedStateHashOf({ plan, steps }: PlanRun, index: number): string {
  const planned = plannedStepsOf(plan)[index] as PlannedStep;
  const left = steps.slice(0, index).flatMap((step) => step?.explanation?.leftForSteps?.[index] ?? []);
  return left.at(-1) ?? stateHashOf(planned, planned.review.observed ?? {});
}

/** The later steps whose state this step's write may change, each with its index. */
export const laterStepsOnTargetsOf = (plan: Proposal, index: number, review: PartialReview) =>
  [...plannedStepsOf(plan).entries()].filter(
    ([later, { review: other }]) =>
      later > index && Object.keys(other.observed ?? {}).length > 0 && sharesTarget(review, other),
  );

const textOf = (value: Json | undefined) => (typeof value === 'string' ? value : JSON.stringify(value));

/** A request may quote the version of its target, which each write moves on. It is a whole value, or in a query. */
function isOnlyVersion({ before, after }: Change, shown: PartialReview, now: PartialReview): boolean {
  if ((shown.version ?? null) === null || before === undefined || after === undefined) return false;
  const [was, is] = [textOf(shown.version), textOf(now.version ?? null)];
  const partsOf = (value: Json, version: string) => {
    const text = textOf(value);
    if (text === version || text === `"${version}"`) return [text.replace(version, '')];
    const pair = `=${encodeURIComponent(version)}`;
    return text.split('&').map((part) => (part.endsWith(pair) ? [part.slice(0, -pair.length)] : part));
  };
  return typeof before === typeof after && sameJson(partsOf(before, was), partsOf(after, is));
}

function reasonNotAsShown(run: PlanRun, index: number, now: PartialReview): Uncovered | undefined {
  const planned = plannedStepsOf(run.plan)[index];
  if (!planned) return NOT_IN_PLAN;
  const shown = planned.review;
  const values = resolveReferences(
    planned,
    run.steps.map((step) => step?.explanation?.result),
  );
  if (!values.ok || !sameJson({ ...shown.agent }, { ...now.agent }) || !sameJson(shown.context, now.context))
    return NOT_IN_PLAN;
  const changesIn = (field: keyof PartialReview) =>
    findChanges((shown[field] ?? null) as Json, (now[field] ?? null) as Json, field);
  const isUnexplained = ({ before, after }: Change) =>
    !isSameButForStandIns(planned, values.value, before, after);
  const drift = [
    ...findChanges(resolvedArgsOf(planned, values.value), now.args, 'args'),
    ...(['action', 'boundSettings', 'reconcilesAt'] as const).flatMap(changesIn),
    ...changesIn('targets').filter(isUnexplained),
    ...changesIn('request').filter((change) => isUnexplained(change) && !isOnlyVersion(change, shown, now)),
  ];
  const isStateExpected = stateHashOf(planned, now.observed ?? {}) === expectedStateHashOf(run, index);
  if (isStateExpected && drift.length === 0) return undefined;
  return staleStep(
    [...(isStateExpected ? [] : changesIn('observed')), ...drift],
    isStateExpected ? 'The step would now do something other than what the plan showed.' : undefined,
  );
}

/** Why a plan does not cover this proposal. Whether its votes meet what policy asks is for `unmetBy` to say. */
export function reasonNotCovered(run: PlanRun | undefined, proposal: Proposal): Uncovered | undefined {
  const outOfTurn = reasonNotItsTurn(run, proposal);
  if (outOfTurn || !run) return outOfTurn;
  const { details, facts } = run.plan;
  const { index = 0 } = proposal.facts.step ?? {};
  const review = proposal.details?.review;
  const isBound =
    details &&
    digestOf(details.nonce, details.review) === facts.digest &&
    sameJson(review?.step ? { ...review.step } : null, { planId: run.plan.id, index, digest: facts.digest });
  return review && isBound ? reasonNotAsShown(run, index, review) : NOT_IN_PLAN;
}
