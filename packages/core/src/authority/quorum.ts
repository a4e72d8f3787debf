import type { Proposal, ProposalDetails, Requirement, Voter } from '../operation/proposal.ts';
import type { Refusal } from '../result.ts';
import type { Tokens } from './tokens.ts';

/** The person whom the agent acts for: the one its handoff names, or else its owner. */
export function requesterOf({ details }: Proposal): string | null {
  return details?.review.agent.onBehalfOf ?? details?.review.agent.owner ?? null;
}

/** A customer has no roles, and may vote only on proposals that were made under their own handoff. */
const isForCustomer = ({ byRequester, role }: Requirement, handoffId: string, { facts }: Proposal) =>
  byRequester && role === null && facts.tokenIds.includes(handoffId);

export const asksCustomer = (handoffId: string, proposal: Proposal): boolean =>
  proposal.requirements.some((requirement) => isForCustomer(requirement, handoffId, proposal));

/** Names are compared in lower case, because `onBehalfOf` is free text and Ann@example.com is ann@example.com. */
export const personKeyOf = (name: string): string => name.toLowerCase();

/** The people who may not approve a proposal because they are involved in it, each with the reason to tell them. */
export function interestsIn({ review: { agent, editors } }: ProposalDetails): { key: string; why: string }[] {
  const involved = (name: string | null, why: string) =>
    name === null ? [] : [{ key: personKeyOf(name), why }];
  return [
    ...involved(agent.owner, 'you own the agent that made it'),
    ...involved(agent.onBehalfOf, 'the agent acts for you'),
    ...editors.flatMap((name) => involved(name, 'you edited it or asked for it')),
  ];
}

const interestOf = ({ name }: Voter, { details }: Proposal): string | undefined =>
  details
    ? interestsIn(details).find(({ key }) => key === personKeyOf(name))?.why
    : 'its details were erased';

/**
 * What decides whether a member of staff may vote on one proposal. The inbox's queue gets this from the search index.
 */
interface VoterFacts {
  readonly roles: readonly string[];
  readonly isRequester: boolean;
  readonly hasInterest: boolean;
}

type Asked = Pick<Requirement, 'role' | 'byRequester'>;

const asks = ({ role, byRequester }: Asked, { roles, isRequester }: VoterFacts) =>
  (role === null || roles.includes(role)) && (!byRequester || isRequester);

/**
 * Whether a person's vote counts towards a requirement. Someone who is involved in the proposal counts only where the
 * rule asks the requester.
 */
export const countsTowards = (requirement: Asked, voter: VoterFacts): boolean =>
  asks(requirement, voter) && (requirement.byRequester || !voter.hasInterest);

const voterFactsOf = (voter: Voter, proposal: Proposal): VoterFacts => ({
  roles: voter.roles,
  isRequester: voter.name === requesterOf(proposal),
  hasInterest: interestOf(voter, proposal) !== undefined,
});

const isAskedBy = (requirement: Requirement, voter: Voter, proposal: Proposal) =>
  voter.handoffId === null
    ? asks(requirement, voterFactsOf(voter, proposal))
    : isForCustomer(requirement, voter.handoffId, proposal);

const countsFor = (requirement: Requirement, voter: Voter, proposal: Proposal) =>
  voter.handoffId === null
    ? countsTowards(requirement, voterFactsOf(voter, proposal))
    : isForCustomer(requirement, voter.handoffId, proposal);

/** A vote that was cast with a token which has been revoked no longer counts, and its voter may vote again. */
export const isRevoked = (
  { tokenId }: Pick<Voter, 'tokenId'>,
  { revoked }: Pick<Tokens, 'revoked'>,
): boolean => revoked.has(tokenId);

type Named = Pick<Voter, 'name'>;

export const hasVoted = (person: Named, validVoters: readonly Named[]): boolean =>
  validVoters.some(({ name }) => name === person.name);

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
  const interest = interestOf(voter, proposal) ?? '';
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
