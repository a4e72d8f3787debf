import {
  describeUnshown,
  plannedStepsOf,
  replacingReferences,
  standInFor,
  stepsWritingBefore,
} from '@countersign/core';
import { describeRequirement, isWaiting } from '@countersign/core';
import type { PlannedStep, Proposal } from '@countersign/core';
import { joined, markup, type Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { badge, notice } from '../parts/blocks.ts';
import { effectBadge, environmentIn, titleOfStep } from '../parts/status.ts';
import { code, visible, wholeText } from '../parts/text.ts';
import { askedFor, evidenceFor, namesToFold, summaryLabel } from '../review/contents.ts';
import { promisedRecovery } from '../review/recovery.ts';
import { markingStandIns } from './stand-ins.ts';

/** A batch may hold several plans. */
export const anchorOfStep = ({ id }: Proposal, index: number): string => `step-${index + 1}-of-${id}`;

function header(plan: Proposal, step: PlannedStep, index: number): Content {
  const { action, review } = step;
  const { targets = [] } = review;
  const environment = environmentIn(review);
  const needs = [...new Set(plan.stepRequirements?.[index]?.map(describeRequirement))];
  return markup`<header><p class="step-number">Step ${index + 1} of ${plannedStepsOf(plan).length}</p>${summaryLabel}
    <h2>${wholeText(titleOfStep(step))}</h2>
    <p class="quiet">${code(action)}${targets.length > 0 && [' on ', joined(targets.map(code))]} ${environment && badge(environment)} ${effectBadge(review)}
      ${needs.length > 0 && `Asks ${needs.join(' and ')}.`}</p></header>`;
}

function section(visit: Visit, plan: Proposal, step: PlannedStep, index: number): Content {
  const { references = [] } = step;
  const args = replacingReferences(step.review.args, references, standInFor);
  // The plan's own source is shown once.
  const review = { ...step.review, args, source: null };
  const [first, ...more] = describeUnshown({
    ...step,
    after: stepsWritingBefore(plannedStepsOf(plan), index),
  });
  // Its card would say that no state is observed, where the notice says that some is read later.
  const isAllUnseen =
    Boolean(step.unseen?.observations.length) && Object.keys(review.observed ?? {}).length === 0;
  const isLeftBehind =
    plan.status === 'partial' &&
    index < (plan.explanation?.failedStep ?? 0) &&
    review.recovery?.undoAction === null;
  const content = markup`${header(plan, step, index)}
    ${first && notice(references.length > 0 ? 'warning' : 'plain', visible(first), visible(more.join(' ')))}
    <div class="step-parts">${askedFor(review, namesToFold(visit, plan, review))}${!isAllUnseen && evidenceFor(review)}${(isWaiting(plan.status) || isLeftBehind) && promisedRecovery(review)}</div>`;
  return markup`<section class="step" id="${anchorOfStep(plan, index)}" tabindex="-1">${markingStandIns(content, references)}</section>`;
}

/** Every step, whole, with the parts that the review of a proposal has. */
export const stepSections = (visit: Visit, plan: Proposal): Content =>
  plannedStepsOf(plan).map((step, index) => section(visit, plan, step, index));
