import { nameAsker } from '../containment/budgets.ts';
import type { ProposalDetails, Requirement } from '../operation/proposal.ts';
import type { PartialReview } from '../operation/review.ts';
import { rolesAskedBy } from './escalation.ts';
import { countsTowards, describeRequirement, interestsIn, personKeyOf } from './quorum.ts';

/** Everyone who could ever vote, as far as the configuration says. */
export interface Staffing {
  readonly people: Readonly<Record<string, { readonly roles: readonly string[] }>>;
  /** The roles that an identity provider's groups grant. Any number of people may hold those. */
  readonly groupRoles: readonly string[];
}

/** A requirement that nobody could meet. */
export interface Shortfall {
  readonly requirement: Requirement;
  /** The people whose votes would count. They are too few. */
  readonly eligible: readonly string[];
  /** The people who have the role, but may not approve because they are involved. */
  readonly involved: readonly string[];
}

type Parties = Pick<PartialReview, 'agent' | 'editors'>;

function shortfallOf(requirement: Requirement, staffing: Staffing, review: Parties): Shortfall | undefined {
  const { role, quorum } = requirement;
  // Those to whom it escalates can meet it in the end.
  const widest = { ...requirement, escalatedAtMs: 0 };
  const isGranted = rolesAskedBy(widest).some((asked) => staffing.groupRoles.includes(asked));
  const { onBehalfOf, owner } = review.agent;
  // Only listed people can have a passkey.
  const mayAskUnlisted = !requirement.proof;
  // Without a role, the person whom a handoff names votes with the handoff's own token, and need not be listed.
  if (mayAskUnlisted && (role === null ? onBehalfOf !== null : isGranted)) return undefined;
  const interested = new Set(interestsIn({ review } as ProposalDetails).map(({ key }) => key));
  const countedIf = (hasInterest: (name: string) => boolean) =>
    Object.entries(staffing.people).flatMap(([name, { roles }]) => {
      const isRequester = name === (onBehalfOf ?? owner);
      return countsTowards(widest, { name, roles, isRequester, hasInterest: hasInterest(name) }) ? name : [];
    });
  const eligible = countedIf((name) => interested.has(personKeyOf(name)));
  if (eligible.length >= quorum) return undefined;
  return {
    requirement,
    eligible,
    involved: countedIf(() => false).filter((name) => !eligible.includes(name)),
  };
}

/** The requirements that certainly cannot be met, whoever votes. A proposal that has one can only expire. */
export const shortfallsOf = (
  requirements: readonly Requirement[],
  staffing: Staffing,
  review: Parties,
): Shortfall[] => requirements.flatMap((requirement) => shortfallOf(requirement, staffing, review) ?? []);

export function describeShortfall({ requirement, eligible, involved }: Shortfall): string {
  const asker = requirement.rule === '(default)' ? 'Policy' : `The ${nameAsker(requirement)}`;
  const left = eligible.length === 0 ? 'nobody' : `only ${eligible.join(' and ')}`;
  const why = `${involved.join(' and ')} ${involved.length === 1 ? 'is' : 'are'} involved in the proposal, so `;
  return `${asker} asks ${describeRequirement(requirement)}, but ${involved.length > 0 ? why : ''}${left} could approve it.`;
}
