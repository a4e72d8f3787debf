// A person who may not approve a proposal must not get it through by editing it into one that asks nobody else.
import type { Proposal, Requirement, Voter } from '../operation/proposal.ts';
import type { PartialReview } from '../operation/review.ts';
import { beforeEscalation } from './escalation.ts';
import { voterFactsOf } from './quorum.ts';

const asksOthers = ({ byRequester }: Requirement) => !byRequester;

/** What a proposal asks of other people, if its editor is involved in it. The edit records these. */
export const requirementsKeptBy = (editor: Voter, edited: Proposal): Requirement[] =>
  voterFactsOf(editor, edited).hasInterest
    ? edited.requirements.filter(asksOthers).map(beforeEscalation)
    : [];

/** What an edit must meet besides `asked`, which is what the rules that match it ask for. */
export const keptRequirementsBeside = (
  asked: readonly Requirement[],
  { keptRequirements = [] }: Pick<PartialReview, 'keptRequirements'> = {},
): readonly Requirement[] => (asked.some(asksOthers) ? [] : keptRequirements);
