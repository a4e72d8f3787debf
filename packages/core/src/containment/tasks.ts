import type { Proposal } from '../operation/proposal.ts';

export const HANDOFF_ID = /^handoff_[0-9a-f]{12}$/;

/** The handoff that made a proposal, then those that it was handed down from. */
export const handoffsOf = ({ facts }: Proposal): string[] =>
  facts.tokenIds.filter((id) => HANDOFF_ID.test(id));

/** The first handoff of the chain, so that handing off again never starts a new task. */
export const taskOf = (proposal: Proposal): string | undefined => handoffsOf(proposal).at(-1);
