// A plan is a proposal whose review holds the review of each step. So it is voted on, expires and is erased as any
// other. It sends nothing itself: each step is made as an ordinary proposal when its turn comes.
import { hashedId, type Names } from '../log/names.ts';
import { operationIdsFor } from '../operation/names.ts';
import type { Proposal } from '../operation/proposal.ts';
import type { PartialReview, PlannedStep } from '../operation/review.ts';
import { foldName } from '../targets/spelling.ts';

export const MAX_PLAN_STEPS = 20;
/** Of all steps together, with the state that they show. Each step's turn loads the whole plan. */
export const MAX_PLAN_WEIGHT = 1024 * 1024;

/** What a plan gives as its action, wherever a proposal names one. */
export const PLAN_ACTION = 'plan';

export const isPlan = ({ facts }: Pick<Proposal, 'facts'>): boolean => facts.plan !== undefined;

/** It says that it is a step, or its approval cites a plan. Either may be forged, so both call for the checks of a step. */
export const claimsPlan = ({ facts, approval }: Proposal): boolean =>
  facts.step !== undefined || approval?.by.kind === 'plan';

export const PLAN_EXPIRY = { code: 'expired', message: "The plan's time ran out." } as const;

/** Empty once the plan is erased. */
export const plannedStepsOf = ({ details }: Pick<Proposal, 'details'>): readonly PlannedStep[] =>
  details?.review.plan?.steps ?? [];

/** No action can have this name, so the keys of plans are apart from those of proposals. */
export const planOperationIdFor = (names: Names, agent: string, key: string): string =>
  operationIdsFor(names, agent, '(plan)', key)[0];

/** The operation of a step whose action derives no key. No agent's key can name it. */
export const stepOperationIdFor = (logId: string, planId: string, index: number): string =>
  hashedId(logId, 'operation', null, '(step)', planId, index);

/** A plan with what has come of it. Both lists go by the index of the step. */
export interface PlanRun {
  readonly plan: Proposal;
  /** One entry for each step whose turn has come. It is undefined until the step's proposal is made. */
  readonly steps: readonly (Proposal | undefined)[];
  /** The latest proposal to undo each step. */
  readonly undos: readonly (Proposal | undefined)[];
}

/** The proposal that an operation holds for a step. A step has one turn, so only the first counts. */
export const findStep = (operation: readonly Proposal[], planId: string, index: number) =>
  operation.find(({ facts: { step } }) => step?.planId === planId && step.index === index);

export function sharesTarget(one: PartialReview, other: PartialReview): boolean {
  const names = new Set(one.targets?.map(foldName));
  return other.targets?.some((target) => names.has(foldName(target))) ?? false;
}

/** The earlier steps that write to a target of this one, and so may change the state that it shows. */
export const stepsWritingBefore = (steps: readonly PlannedStep[], index: number): number[] =>
  steps
    .slice(0, index)
    .flatMap(({ review }, earlier) =>
      sharesTarget(review, (steps[index] as PlannedStep).review) ? earlier : [],
    );

/** As in "Step 2 (set_note)". Words count from 1, and every index counts from 0. */
export const nameOfStep = (
  plan: { readonly facts: Pick<Proposal['facts'], 'plan'> },
  index: number,
): string => {
  const action = plan.facts.plan?.actions[index];
  return `Step ${index + 1}${action ? ` (${action})` : ''}`;
};
