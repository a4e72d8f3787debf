import { isDefinedAsShown, type Configuration } from '@countersign/config';
import {
  endingOfRedefined,
  findChanges,
  isTranslated,
  endingOrDeadlineOf,
  isPlan,
  performerOf,
  plannedStepsOf,
  withBudgetsPassed,
} from '@countersign/core';
import type { Proposal, EndingOrDeadline, ReviewedAction } from '@countersign/core';
import { judge } from './judge.ts';
import { judgePlan } from './plans.ts';

/** How a waiting proposal ends, if its action is gone or no longer does what was shown. */
export function endingIfRedefined(
  configuration: Configuration,
  proposal: Proposal,
): EndingOrDeadline['ending'] {
  const reviews = [proposal.details?.review, ...plannedStepsOf(proposal).map(({ review }) => review)];
  return reviews.map((review) => endingIfNotAs(configuration, review?.action)).find((ending) => ending);
}

function endingIfNotAs(
  { actions }: Configuration,
  shown: ReviewedAction | undefined,
): EndingOrDeadline['ending'] {
  const action = shown && actions.get(shown.name);
  if (!shown || (action && isDefinedAsShown(action, shown.definitionHash))) return undefined;
  const reviewed = action && { ...action, performedBy: performerOf(action) };
  const now =
    reviewed && Object.keys(shown).map((key) => [key, reviewed[key as keyof typeof shown]] as const);
  return endingOfRedefined(findChanges({ ...shown }, now && Object.fromEntries(now), 'action'));
}

/**
 * How long the rules, as they are now, give a proposal. They are judged as of when it was made: a rule that gives a
 * night's proposal until noon must not take that back in the morning. Undefined if they would not have let it through.
 */
export function lifetimeMsUnder(configuration: Configuration, proposal: Proposal): number | undefined {
  const review = proposal.details?.review;
  const action = configuration.actions.get(proposal.facts.action ?? '');
  const moment = { nowMs: proposal.judgedAtMs ?? proposal.proposedAtMs };
  const verdict = isPlan(proposal)
    ? judgePlan(configuration, proposal, moment)
    : action &&
      review &&
      isTranslated(review) &&
      judge(configuration, action, { moment, ...withBudgetsPassed(review, proposal) });
  return verdict && verdict.decision !== 'deny' ? verdict.expiresInMs : undefined;
}

/** What the configuration, as it is now, means for a proposal that was made earlier and still waits. */
export function endingOrDeadlineUnder(
  configuration: Configuration,
  proposal: Proposal,
  nowMs: number,
): EndingOrDeadline {
  const ending = endingIfRedefined(configuration, proposal);
  if (ending) return { ending };
  return endingOrDeadlineOf(proposal, nowMs, lifetimeMsUnder(configuration, proposal));
}
