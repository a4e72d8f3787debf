import type { Proposal, ProposalDetails, Requirement, Voter } from '../operation/proposal.ts';
import type { Refusal } from '../result.ts';
import { rolesAskedBy, withEscalations } from './escalation.ts';
import { countedGroupsOf, isSigned } from './signed-votes.ts';
import { admittedBy, allowsSlack, isViaSlack } from './slack-votes.ts';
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

/** How a person stands to one proposal. The inbox's queue gets this from the search index. */
export interface Standing {
  readonly isRequester: boolean;
  readonly hasInterest: boolean;
}

/** All that decides what a person's vote on one proposal counts towards. */
export type VoterFacts = Pick<Voter, 'name' | 'roles'> & Partial<Pick<Voter, 'tokenId'>> & Standing;

type Asked = Pick<Requirement, 'role' | 'byRequester' | 'escalate' | 'escalatedAtMs'>;

const asks = (asked: Asked, { roles, isRequester }: VoterFacts) =>
  (asked.role === null || rolesAskedBy(asked).some((role) => roles.includes(role))) &&
  (!asked.byRequester || isRequester);

/**
 * Whether a person's vote counts towards a requirement. Someone who is involved in the proposal counts only where the
 * rule asks the requester.
 */
export const countsTowards = (requirement: Asked, voter: VoterFacts): boolean =>
  asks(requirement, voter) && (requirement.byRequester || !voter.hasInterest);

/** A customer is the requester only under their own handoff, and never counts as someone who is not involved. */
export const voterFactsOf = (voter: Voter, proposal: Proposal): Voter & Standing =>
  Object.assign(
    {},
    voter,
    voter.handoffId === null
      ? {
          isRequester: voter.name === requesterOf(proposal),
          hasInterest: interestOf(voter, proposal) !== undefined,
        }
      : { roles: [], isRequester: proposal.facts.tokenIds.includes(voter.handoffId), hasInterest: true },
  );

const isAskedBy = (requirement: Requirement, voter: Voter, proposal: Proposal) =>
  voter.handoffId === null
    ? asks(requirement, voterFactsOf(voter, proposal))
    : isForCustomer(requirement, voter.handoffId, proposal);

/** A vote that was cast with a token which has been revoked no longer counts, and its voter may vote again. */
export const isRevoked = (
  { tokenId }: Pick<Voter, 'tokenId'>,
  { revoked }: Pick<Tokens, 'revoked'>,
): boolean => revoked.has(tokenId);

/** What has become of people and their tokens since they voted. */
export interface Electorate {
  readonly tokens: Pick<Tokens, 'revoked'>;
  /** The roles that a member of staff holds now. Undefined if they were removed. */
  readonly rolesOf: (voter: Voter) => readonly string[] | undefined;
}

/** The voters whose votes still count, with the roles that they hold now. */
export const stillValid = <Cast extends Voter>(
  voters: readonly Cast[],
  { tokens, rolesOf }: Electorate,
): Cast[] =>
  voters.flatMap((voter) => {
    const roles = voter.handoffId === null ? rolesOf({ ...voter, groups: countedGroupsOf(voter) }) : [];
    return roles && !isRevoked(voter, tokens) ? [{ ...voter, roles }] : [];
  });

type Named = Pick<Voter, 'name'>;

export const hasVoted = (person: Named, validVoters: readonly Named[]): boolean =>
  validVoters.some(({ name }) => name === person.name);

export function describeRequirement(requirement: Requirement): string {
  const { role, quorum, byRequester, proof } = requirement;
  const who = byRequester ? 'the requester' : quorum === 1 ? 'one person' : `${quorum} people`;
  return `${who}${role === null ? '' : ` with the role ${rolesAskedBy(requirement).join(' or ')}`}${proof ? ' (by passkey)' : ''}`;
}

export const SLACK_NOT_ALLOWED: Refusal = {
  code: 'forbidden',
  message: 'The rules do not let this proposal be decided in Slack. Open it in the inbox.',
};

const mayNotUseSlack = (voter: Voter, { requirements }: Proposal) =>
  isViaSlack(voter) && !allowsSlack(requirements);

const UNASKED = {
  policy: 'a rule allowed it',
  standing: 'a standing approval covered it',
  plan: 'its plan covered it',
  people: 'it has been decided',
};

/** Why this person is not among those who are asked. Budgets are not shown to a customer. */
function describeUnasked(voter: Voter, proposal: Proposal): string {
  const { requirements, approval, status, facts } = proposal;
  const subject = facts.plan ? 'this plan' : facts.step ? 'this step of a plan' : 'this proposal';
  if (requirements.length === 0) {
    const undecided =
      status === 'proposed' ? 'it has not been judged yet' : 'it ended before any vote was needed';
    return `Nobody was asked about ${subject}, because ${approval ? UNASKED[approval.by.kind] : undecided}.`;
  }
  const isStaff = voter.handoffId === null;
  const asked = [...new Set(requirements.map(describeRequirement))].join(' and ');
  const roles = [...new Set(requirements.flatMap(rolesAskedBy))].filter(
    (role) => !voter.roles.includes(role),
  );
  const lacks = [
    requirements.some(({ byRequester }) => byRequester) &&
      !voterFactsOf(voter, proposal).isRequester &&
      'You are not the requester.',
    roles.length > 0 && `You do not have the role ${roles.join(' or ')}.`,
  ];
  const budget = isStaff && requirements.some(({ limit }) => limit) && 'It would pass a budget.';
  return [`Policy asks ${asked} about ${subject}.`, budget, ...lacks].filter(Boolean).join(' ');
}

/** Rejecting and editing are open to anyone whom a rule asks. */
export function refuseUnlessAsked(voter: Voter, proposal: Proposal): Refusal | undefined {
  if (mayNotUseSlack(voter, proposal)) return SLACK_NOT_ALLOWED;
  if (proposal.requirements.some((requirement) => isAskedBy(requirement, voter, proposal))) return undefined;
  return { code: 'role_required', message: describeUnasked(voter, proposal) };
}

export function refuseUnlessApprover(voter: Voter, proposal: Proposal): Refusal | undefined {
  if (mayNotUseSlack(voter, proposal)) return SLACK_NOT_ALLOWED;
  const facts = voterFactsOf(voter, proposal);
  if (proposal.requirements.some((requirement) => countsTowards(requirement, facts))) return undefined;
  const interest = interestOf(voter, proposal) ?? '';
  return (
    refuseUnlessAsked(voter, proposal) ?? {
      code: 'self_approval',
      message: `Someone else must approve this proposal, because ${interest}.`,
    }
  );
}

/** Whether this person's approval would count towards a rule that takes only signed votes. */
export function mustSign(voter: Voter, proposal: Proposal): boolean {
  const facts = voterFactsOf(voter, proposal);
  return proposal.requirements.some((requirement) => requirement.proof && countsTowards(requirement, facts));
}

/** A person has one vote, so an unsigned one would use up what the rule needs of them. */
export function refuseUnlessSigned(voter: Voter, proposal: Proposal): Refusal | undefined {
  if (isSigned(voter) || !mustSign(voter, proposal)) return undefined;
  const message = 'This approval must be signed with your passkey. Approve it in the inbox.';
  return { code: 'passkey_required', message };
}

/** How far one requirement is met. */
export interface VoteTally {
  readonly requirement: Requirement;
  readonly countedVotes: number;
  readonly missingVotes: number;
}

/** One person is one vote, which counts towards every requirement that they meet. */
export const tallyVotes = (
  requirements: readonly Requirement[],
  voters: readonly VoterFacts[],
): VoteTally[] =>
  requirements.map((requirement) => {
    const counted = admittedBy(requirements, voters).filter(
      (voter) => countsTowards(requirement, voter) && (!requirement.proof || isSigned(voter)),
    );
    const countedVotes = new Set(counted.map(({ name }) => name)).size;
    return { requirement, countedVotes, missingVotes: Math.max(0, requirement.quorum - countedVotes) };
  });

export function unmetRequirements(
  requirements: readonly Requirement[],
  voters: readonly Voter[],
  proposal: Proposal,
): Requirement[] {
  const facts = voters.map((voter) => voterFactsOf(voter, proposal));
  const asked = withEscalations(requirements, proposal.requirements);
  return tallyVotes(asked, facts).flatMap(({ requirement, missingVotes }) =>
    missingVotes > 0 ? requirement : [],
  );
}

/** The unmet requirements. Of several that ask the same people, only the strictest is given, since it meets the others. */
export function votesStillNeeded(
  requirements: readonly Requirement[],
  voters: readonly VoterFacts[],
): VoteTally[] {
  const strictest = new Map<string, VoteTally>();
  for (const tally of tallyVotes(requirements, voters)) {
    const asked = describeRequirement({ ...tally.requirement, quorum: 1 });
    if (tally.missingVotes > (strictest.get(asked)?.missingVotes ?? 0)) strictest.set(asked, tally);
  }
  return [...strictest.values()];
}

/**
 * Whether this person's approval would bring a waiting proposal nearer to running. If earlier voters have since gained
 * the roles that were missing, no vote is lacking, and anyone who may approve releases it by doing so.
 */
export function wouldHelp(
  person: VoterFacts,
  requirements: readonly Requirement[],
  voters: readonly VoterFacts[],
): boolean {
  const needed = votesStillNeeded(requirements, voters);
  if (needed.length === 0) return requirements.some((requirement) => countsTowards(requirement, person));
  const isSpent = hasVoted(person, admittedBy(requirements, voters));
  return !isSpent && needed.some(({ requirement }) => countsTowards(requirement, person));
}
