// A standing approval is the votes on one proposal, its origin, which their voters have extended to later writes. Its
// private terms are in those votes' payloads, so they are erased with that proposal.
import type { Proposal, Requirement, Vote } from '../operation/proposal.ts';
import type { StandingBounds, StandingOffer, StandingTerms } from '../operation/requirement.ts';
import { hashJson } from '../values/json.ts';

const ID_PREFIX = 'standing_';

export const standingIdOf = (originId: string): string => ID_PREFIX + originId;

export const originIdOf = (standingId: string): string =>
  standingId.startsWith(ID_PREFIX) ? standingId.slice(ID_PREFIX.length) : '';

/** The nonce is private, so the public hash cannot confirm a guess at the terms. */
export const hashTerms = (nonce: string, { targets, when }: StandingTerms): string =>
  hashJson({ nonce, targets, when });

/** A passkey signs this beside the proposal's digest, so that nobody can add terms to a signed vote or widen them. */
export const standingDigestOf = (digest: string, { forMs, uses, termsHash }: StandingBounds): string =>
  `v1:${hashJson({ standingOn: digest, forMs, uses, termsHash })}`;

export type OfferingRequirement = Requirement & { readonly standing: StandingOffer };

export const offersStanding = (requirement: Requirement): requirement is OfferingRequirement =>
  requirement.standing !== undefined;

/** If not, nobody need read the register. */
export const anyRuleOffersStanding = (policy: readonly { readonly standing?: unknown }[]): boolean =>
  policy.some(({ standing }) => standing);

export const isSameOffer = (one: Requirement, other: Requirement): boolean =>
  offersStanding(one) && one.rule === other.rule && one.standing.ruleHash === other.standing?.ruleHash;

/** What one vote gives. */
export interface StandingGift {
  readonly bounds: StandingBounds;
  readonly terms: StandingTerms;
}

export type StandingVote = Vote & { readonly standing: StandingBounds };

export interface StandingApproval {
  readonly id: string;
  readonly origin: Proposal;
  /** A write must keep to the terms of every one of them, so the narrower hold. */
  readonly votes: readonly StandingVote[];
  readonly expiresAtMs: number;
  /** Undefined if only time bounds it. */
  readonly maxUses: number | undefined;
}

/** Undefined unless people approved the proposal, and at least one of them added terms. */
export function standingApprovalOf(origin: Proposal): StandingApproval | undefined {
  const approver = origin.approval?.by;
  const votes = (approver?.kind === 'people' ? approver.names : [])
    .flatMap((name) => origin.votes.findLast(({ voter }) => voter.name === name) ?? [])
    .filter((vote): vote is StandingVote => vote.standing !== undefined);
  if (votes.length === 0) return undefined;
  const maxUses = Math.min(...votes.map(({ standing }) => standing.uses ?? Infinity));
  return {
    id: standingIdOf(origin.id),
    origin,
    votes,
    expiresAtMs: Math.min(...votes.map(({ timeMs, standing }) => timeMs + standing.forMs)),
    maxUses: maxUses === Infinity ? undefined : maxUses,
  };
}

/** The id of the standing approval on which a proposal's approval rests. */
export const standingIdUsedBy = ({ approval }: Pick<Proposal, 'approval'>): string | undefined =>
  approval?.by.kind === 'standing' ? approval.by.id : undefined;
