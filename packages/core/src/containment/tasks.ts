import type { ProposalFacts } from '../operation/proposal.ts';

type Proposed = { readonly facts: Pick<ProposalFacts, 'tokenIds'> };

export const HANDOFF_ID = /^handoff_[0-9a-f]{12}$/;

/** The id of the handoff under which a proposal was made, followed by those that it was handed down from. */
export const handoffsOf = ({ facts }: Proposed): string[] =>
  facts.tokenIds.filter((id) => HANDOFF_ID.test(id));

/** A task is named by the first handoff of its chain, so that handing off again never starts a new task. */
export const taskOf = (proposal: Proposed): string | undefined => handoffsOf(proposal).at(-1);
