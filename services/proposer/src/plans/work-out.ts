import { demandsOf, type Demand } from '@countersign/containment';
import {
  fail,
  isTranslated,
  MAX_PLAN_WEIGHT,
  ok,
  referencesIn,
  sharesTarget,
  weightOf,
} from '@countersign/core';
import type { Denial, PlannedStep, Result, StepOfPlan, Translation } from '@countersign/core';
import {
  checkCall,
  checkCallWithStandIns,
  denialOfUnplannable,
  notPlannable,
  situationOfStep,
} from '@countersign/rules';
import { reviewedAction } from '@countersign/targets';
import type { Proposer } from '../proposer.ts';
import { reviewOf } from '../record.ts';
import { normalised, type Submission } from '../submission.ts';
import { workOutAndConclude, type CheckedSubmission } from '../submit.ts';
import type { Precondition } from '../work-out.ts';
import { askedOf, TOO_LARGE } from './request.ts';
import { KEY_TAKEN, operationIdOfStep, placeIn } from './step-operation.ts';

export interface PlannedSteps {
  readonly steps: readonly PlannedStep[];
  readonly denied?: { readonly index: number; readonly denial: Denial };
}

type CheckedStep = CheckedSubmission & Pick<PlannedStep, 'references' | 'unseen'>;

/** The checks that need no target. */
function checkStep(sent: Submission, index: number): Result<CheckedStep, Denial> {
  const { configuration, caller, args } = sent;
  const action = caller.actions.includes(sent.action) ? configuration.actions.get(sent.action) : undefined;
  const unplannable = action && denialOfUnplannable(action);
  if (unplannable) return fail(unplannable);
  const references = referencesIn(args, index);
  if (action && !references.ok) return fail({ code: 'invalid_arguments', message: references.reason });
  if (action && references.ok && references.value.length > 0) {
    const checked = checkCallWithStandIns(configuration, caller, { action, args }, references.value);
    return checked.ok ? ok({ ...checked.value, submission: normalised(sent, checked.value.call) }) : checked;
  }
  const call = checkCall(configuration, caller, sent);
  return call.ok
    ? ok({ call: call.value, submission: normalised(sent, call.value) })
    : fail(call.reason.denial);
}

/** A step that was not worked out, because it or another was denied first. */
function asAsked(sent: Submission): PlannedStep {
  const action = sent.caller.actions.includes(sent.action)
    ? sent.configuration.actions.get(sent.action)
    : undefined;
  const translation = action ? { action: reviewedAction(action) } : {};
  const review = reviewOf(sent, { operationId: '', earlier: [], translation, denial: undefined });
  return { action: sent.action, review: { ...review, proposalId: '' } };
}

const CHANGES_FILE_AGAIN = notPlannable(
  'An earlier step changes the same file, so what this one would replace cannot be shown. Make them one step.',
);

function denialOfClash(step: PlannedStep, before: readonly PlannedStep[]): Denial | undefined {
  if (weightOf([step, before]) > MAX_PLAN_WEIGHT) return { code: 'plan_too_large', message: TOO_LARGE };
  const { review } = step;
  if (before.some((other) => other.review.proposalId === review.proposalId)) return KEY_TAKEN;
  const namesContent = isTranslated(review) && Object.hasOwn(review.request, 'current_sha256');
  return namesContent && before.some((other) => sharesTarget(other.review, review))
    ? CHANGES_FILE_AGAIN
    : undefined;
}

/** What the steps will take from the limits. An amount that comes from a result is counted at its step's turn. */
function demandsOfSteps(
  proposer: Proposer,
  { configuration }: Submission,
  steps: readonly PlannedStep[],
): Demand[] {
  return steps.flatMap((step) =>
    configuration.document.limits.flatMap((limit) => {
      const action = configuration.actions.get(step.action);
      const alone = { ...configuration, document: { ...configuration.document, limits: [limit] } };
      const demands = action && demandsOf(proposer.names, alone, action, situationOfStep(step));
      return demands?.ok ? demands.value.map((demand) => ({ ...demand, configuration })) : [];
    }),
  );
}

async function workOutStep(
  proposer: Proposer,
  { references, unseen, ...checked }: CheckedStep,
  place: StepOfPlan,
  before: readonly PlannedStep[],
): Promise<Result<{ readonly step: PlannedStep; readonly denial: Denial | undefined }>> {
  const { submission } = checked;
  const operationId = await operationIdOfStep(proposer, checked, place);
  const { earlier, isTaken } = await placeIn(proposer, operationId, checked);
  if (isTaken) return ok({ step: asAsked(submission), denial: KEY_TAKEN });
  const asStep = (review: PlannedStep['review']) => ({
    action: submission.action,
    review,
    ...(references && { references, unseen }),
  });
  const inPlan = {
    before,
    demandsBefore: demandsOfSteps(proposer, submission, before),
    knownDemandsOf:
      references &&
      ((translation: Translation) =>
        demandsOfSteps(proposer, submission, [
          asStep(reviewOf(submission, { operationId, earlier, translation, denial: undefined })),
        ])),
  };
  return workOutAndConclude(proposer, { ...checked, inPlan }, { operationId, earlier }, (workedOut) => {
    const step = asStep(reviewOf(submission, workedOut));
    const clash = denialOfClash(step, before);
    return Promise.resolve(
      ok({ step: clash ? asAsked(submission) : step, denial: workedOut.denial ?? clash }),
    );
  });
}

/**
 * Works out every step against the targets as they are now, and stops at the first denial. No target is read until
 * every step has passed the checks that need none.
 */
export async function workOutPlan(
  proposer: Proposer,
  plan: Submission,
  planId: string,
  precondition?: Precondition,
): Promise<Result<PlannedSteps>> {
  const { configuration, caller, tokenIds } = plan;
  const sent = askedOf(plan).steps.map((step) => ({ configuration, caller, tokenIds, ...step }));
  const steps: PlannedStep[] = [];
  const deniedAt = (index: number, denial: Denial) =>
    ok({ steps: [...steps, ...sent.slice(steps.length).map(asAsked)], denied: { index, denial } });
  const checkedSteps: CheckedStep[] = [];
  for (const [index, step] of sent.entries()) {
    const checked = checkStep(step, index);
    if (!checked.ok) return deniedAt(index, checked.reason);
    checkedSteps.push(checked.value);
  }
  for (const [index, checked] of checkedSteps.entries()) {
    const worked = await workOutStep(proposer, { ...checked, precondition }, { planId, index }, [...steps]);
    if (!worked.ok) return worked;
    steps.push(worked.value.step);
    if (worked.value.denial) return deniedAt(index, worked.value.denial);
  }
  return ok({ steps });
}
