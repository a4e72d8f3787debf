import { budgetsPassedBy, distinctRequirements } from '../containment/budgets.ts';
import type { Proposal, Requirement, Voter } from '../operation/proposal.ts';
import { keptRequirementsBeside } from './edits.ts';
import { unmetRequirements } from './quorum.ts';
import { unmetByStanding, type StandingAuthorisation } from './standing-cover.ts';

/** Why a write may run. */
export type Authorisation =
  /** Policy allows it without asking anyone. */
  | { readonly by: 'rule' }
  | { readonly by: 'votes'; readonly voters: readonly Voter[] }
  | StandingAuthorisation
  /** A plan that covers the write, as `reasonNotCovered` has found. `voters` are those whose votes on it still count. */
  | { readonly by: 'plan'; readonly plan: Proposal; readonly voters: readonly Voter[] };

/** The authorisation that a proposal's record shows. `voters` are the people whose votes still count. */
export const authorisationOf = ({ votes }: Proposal, voters: readonly Voter[]): Authorisation =>
  votes.length === 0 ? { by: 'rule' } : { by: 'votes', voters };

/**
 * The requirements of policy that an authorisation does not meet. A write may run only if there are none. Policy,
 * approval, the executor and the verifier all call this.
 */
export function unmetBy(
  authorisation: Authorisation,
  asked: readonly Requirement[],
  proposal: Proposal,
): readonly Requirement[] {
  const requirements = distinctRequirements([
    ...asked,
    ...keptRequirementsBeside(asked, proposal.details?.review),
    ...budgetsPassedBy(proposal),
  ]);
  switch (authorisation.by) {
    case 'rule':
      return requirements;
    case 'votes':
      return unmetRequirements(requirements, authorisation.voters, proposal);
    case 'plan':
      return unmetRequirements(requirements, authorisation.voters, authorisation.plan);
    case 'standing':
      return unmetByStanding(authorisation, requirements, proposal);
  }
}
