import type { Proposal, Requirement, Voter } from '../operation/proposal.ts';
import type { Refusal } from '../result.ts';

/** The person whom the agent acts for: the one its handoff names, or else its owner. */
export function requesterOf({ details }: Proposal): string | null {
  return details?.review.agent.onBehalfOf ?? details?.review.agent.owner ?? null;
}

/** A customer has no roles, and answers only for what was proposed under their own handoff. */
const isForCustomer = ({ byRequester, role }: Requirement, handoffId: string, { facts }: Proposal) =>
  byRequester && role === null && facts.tokenIds.includes(handoffId);

export const asksCustomer = (handoffId: string, proposal: Proposal): boolean =>
  proposal.requirements.some((requirement) => isForCustomer(requirement, handoffId, proposal));

/** Says how a person is too close to a proposal to vouch for it, or nothing if they are not. */
function findInterest({ name }: Voter, { details }: Proposal): string | undefined {
  if (!details) return 'its details were erased';
  const { agent, editors } = details.review;
  // `onBehalfOf` is free text, and another spelling of an address is still the same person.
  const isThem = (other: string | null) => other?.toLowerCase() === name.toLowerCase();
  if (isThem(agent.owner)) return 'you own the agent that made it';
  if (isThem(agent.onBehalfOf)) return 'the agent acts for you';
  return editors.some(isThem) ? 'you edited it or asked for it' : undefined;
}

function isAskedBy(requirement: Requirement, { name, roles, handoffId }: Voter, proposal: Proposal): boolean {
  if (handoffId !== null) return isForCustomer(requirement, handoffId, proposal);
  const { role, byRequester } = requirement;
  return (role === null || roles.includes(role)) && (!byRequester || name === requesterOf(proposal));
}

const countsFor = (requirement: Requirement, voter: Voter, proposal: Proposal) =>
  isAskedBy(requirement, voter, proposal) && (requirement.byRequester || !findInterest(voter, proposal));

export function describeRequirement({ role, quorum, byRequester }: Requirement): string {
  const withRole = role === null ? '' : ` with the role ${role}`;
  if (byRequester) return `the requester${withRole}`;
  return `${quorum === 1 ? 'one person' : `${quorum} people`}${withRole}`;
}

/** Rejecting and editing are open to anyone whom a rule asks. */
export function refuseUnlessAsked(voter: Voter, proposal: Proposal): Refusal | undefined {
  if (proposal.requirements.some((requirement) => isAskedBy(requirement, voter, proposal))) return undefined;
  const asked = [...new Set(proposal.requirements.map(describeRequirement))].join(' and ');
  return { code: 'role_required', message: `Policy asks ${asked || 'nobody'} about this proposal.` };
}

export function refuseUnlessApprover(voter: Voter, proposal: Proposal): Refusal | undefined {
  if (proposal.requirements.some((requirement) => countsFor(requirement, voter, proposal))) return undefined;
  const interest = findInterest(voter, proposal) ?? '';
  return (
    refuseUnlessAsked(voter, proposal) ?? {
      code: 'self_approval',
      message: `Someone else must approve this proposal, because ${interest}.`,
    }
  );
}

/** One person is one vote, which counts towards every requirement that they meet. */
export function unmetRequirements(
  requirements: readonly Requirement[],
  voters: readonly Voter[],
  proposal: Proposal,
): Requirement[] {
  return requirements.filter((requirement) => {
    const counted = voters.filter((voter) => countsFor(requirement, voter, proposal));
    return new Set(counted.map(({ name }) => name)).size < requirement.quorum;
  });
}
