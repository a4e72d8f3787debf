import type { Proposal, Requirement, Voter } from '../operation/proposal.ts';
import { unmetRequirements } from './quorum.ts';

/** Why a write may run. */
type Authorisation =
  /** Policy allows it without asking anyone. */
  { readonly by: 'rule' } | { readonly by: 'votes'; readonly voters: readonly Voter[] };

/** What a proposal's record gives as its reason to run. `voters` are those whose votes still count. */
export const authorisationOf = ({ votes }: Proposal, voters: readonly Voter[]): Authorisation =>
  votes.length === 0 ? { by: 'rule' } : { by: 'votes', voters };

/**
 * What policy asks and an authorisation does not meet. The write may run only if that is nothing. Policy, approval,
 * the executor and the verifier all ask this.
 */
export function unmetBy(
  authorisation: Authorisation,
  requirements: readonly Requirement[],
  proposal: Proposal,
): readonly Requirement[] {
  switch (authorisation.by) {
    case 'rule':
      return requirements;
    case 'votes':
      return unmetRequirements(requirements, authorisation.voters, proposal);
  }
}
