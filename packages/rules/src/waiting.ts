import { isDefinedAsShown, type Configuration } from '@countersign/config';
import {
  endingOfRedefined,
  findChanges,
  isTranslated,
  endingOrDeadlineOf,
  performerOf,
} from '@countersign/core';
import type { Proposal, EndingOrDeadline } from '@countersign/core';
import { judge } from './judge.ts';

/** How a waiting proposal ends, if its action is gone or no longer does what was shown. */
export function endingIfRedefined(
  { actions }: Configuration,
  { details }: Proposal,
): EndingOrDeadline['ending'] {
  const shown = details?.review.action;
  const action = shown && actions.get(shown.name);
  if (!shown || (action && isDefinedAsShown(action, shown.definitionHash))) return undefined;
  const reviewed = action && { ...action, performedBy: performerOf(action) };
  const now =
    reviewed && Object.keys(shown).map((key) => [key, reviewed[key as keyof typeof shown]] as const);
  return endingOfRedefined(findChanges({ ...shown }, now && Object.fromEntries(now), 'action'));
}

/** What the configuration, as it is now, means for a proposal that was made earlier and still waits. */
export function endingOrDeadlineUnder(
  configuration: Configuration,
  proposal: Proposal,
  nowMs: number,
): EndingOrDeadline {
  const ending = endingIfRedefined(configuration, proposal);
  if (ending) return { ending };
  const review = proposal.details?.review;
  const action = configuration.actions.get(proposal.facts.action ?? '');
  const verdict = action && review && isTranslated(review) ? judge(configuration, action, review) : undefined;
  return endingOrDeadlineOf(proposal, nowMs, verdict?.decision === 'deny' ? undefined : verdict?.expiresInMs);
}
