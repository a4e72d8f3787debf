// A limit with `then: ask` is a budget. A write that would pass it needs votes, as if a rule had asked for them.
import { withEscalations } from '../authority/escalation.ts';
import type { Proposal, Requirement } from '../operation/proposal.ts';
import type { PartialReview } from '../operation/review.ts';
import { sameJson } from '../values/json.ts';

/** The proposer and the executor may both have found that a budget is passed. */
export const distinctRequirements = (requirements: readonly Requirement[]): Requirement[] =>
  requirements.filter((one, place) => requirements.findIndex((other) => sameJson(one, other)) === place);

/** What the budgets ask that a proposal was found to pass: when it was made, or when it came to run. */
export const budgetsPassedBy = ({ details, requirements }: Proposal): Requirement[] =>
  distinctRequirements([
    ...withEscalations(details?.review.overBudget ?? [], requirements),
    ...requirements.filter(({ limit }) => limit),
  ]);

/** A proposal's review as policy must judge it, which is with the budgets that an executor has found used up since. */
export const withBudgetsPassed = <Judged extends PartialReview>(
  review: Judged,
  proposal: Proposal,
): Judged =>
  proposal.requirements.some(({ limit }) => limit)
    ? { ...review, overBudget: budgetsPassedBy(proposal) }
    : review;

/** As in "rule refunds", or "limit daily, whose budget of 500 in 24h this would pass". */
export const describeAsker = ({ rule, limit }: Pick<Requirement, 'rule' | 'limit'>): string =>
  limit ? `limit ${rule}, whose budget of ${limit.max} in ${limit.window} this would pass` : `rule ${rule}`;

/** As in "rule refunds" or "limit daily". */
export const nameAsker = ({ rule, limit }: Pick<Requirement, 'rule' | 'limit'>): string =>
  `${limit ? 'limit' : 'rule'} ${rule}`;
