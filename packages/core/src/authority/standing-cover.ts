import { writeOf } from '../containment/stop-scope.ts';
import { findBarringStop, type Stops } from '../containment/stops.ts';
import type { Proposal, Requirement, Voter } from '../operation/proposal.ts';
import type { PartialReview } from '../operation/review.ts';
import { scopeCovers, usualSpelling } from '../targets/target.ts';
import { sameJson } from '../values/json.ts';
import { withoutEscalation } from './escalation.ts';
import { unmetRequirements } from './quorum.ts';
import {
  standingKeyOf,
  type StandingEntry,
  type StandingLapse,
  type StandingUses,
} from './standing-streams.ts';
import { hashTerms, isSameOffer, offersStanding } from './standing.ts';
import type { OfferingRequirement, StandingApproval } from './standing.ts';
import type { Tokens } from './tokens.ts';

/** A standing approval, with what the log says has become of it. */
export interface StandingRecord extends StandingApproval {
  readonly entry: StandingEntry | undefined;
  readonly uses: StandingUses;
  /** They must reach back to the origin's approval. */
  readonly stops: Stops;
  readonly tokens: Pick<Tokens, 'revoked'>;
}

export interface StandingState extends StandingRecord {
  /** The givers whose votes are genuine and still count, with those of their roles then that they still hold. */
  readonly givers: readonly Voter[];
  readonly nowMs: number;
}

export interface StandingAuthorisation {
  readonly by: 'standing';
  readonly standing: StandingState;
  /** What the rules' `same` and the givers' `when` make of the write. */
  readonly meetsConditions: boolean;
}

export const standingExpiryOf = ({ expiresAtMs, entry }: StandingState): number =>
  Math.min(expiresAtMs, entry?.untilMs ?? -Infinity);

export const usesLeftOf = ({ maxUses, uses }: Pick<StandingState, 'maxUses' | 'uses'>): number | undefined =>
  maxUses === undefined ? undefined : Math.max(0, maxUses - uses.count);

/** A use is recorded with the first start, so a write that has had a start has had its use. */
export const hasUsed = ({ latest }: StandingUses, { id, execution }: Proposal): boolean =>
  execution !== undefined || latest.includes(id);

/** The origin's rules that offer a standing approval, and whose own role and quorum the givers meet. */
export function requirementsMetBy({ origin, votes, givers }: StandingState): OfferingRequirement[] {
  const isWithin = ({ standing: { maxMs, maxUses = Infinity } }: OfferingRequirement, { name }: Voter) =>
    votes.some(
      ({ voter, standing }) =>
        voter.name === name && standing.forMs <= maxMs && (standing.uses ?? Infinity) <= maxUses,
    );
  return origin.requirements.filter(offersStanding).filter((requirement) => {
    const within = givers.filter((giver) => isWithin(requirement, giver));
    return unmetRequirements([withoutEscalation(requirement)], within, origin).length === 0;
  });
}

/** As for any approval, a stop since it was given bars a write even once the stop is lifted. A restore sets one. */
const isBarred = ({ origin, stops }: StandingState, write: Proposal) =>
  findBarringStop(stops, writeOf(write), origin.approval?.stopsRevision ?? -1) !== undefined;

function hasItsTerms({ origin: { details }, votes }: StandingState): boolean {
  return votes.every(
    ({ standing, standingTerms = {} }) =>
      details !== undefined && hashTerms(details.nonce, standingTerms) === standing.termsHash,
  );
}

/** Undefined while it is active. It is not used up for a `write` that has had its use already. */
export function lapseOf(state: StandingState, write?: Proposal): StandingLapse | undefined {
  if (state.entry?.endedAs) return state.entry.endedAs;
  if (state.nowMs >= standingExpiryOf(state)) return 'expired';
  if (!hasItsTerms(state)) return 'erased';
  if (isBarred(state, state.origin)) return 'stopped';
  if (requirementsMetBy(state).length === 0) return 'authority_lost';
  return usesLeftOf(state) === 0 && !(write && hasUsed(state.uses, write)) ? 'used_up' : undefined;
}

const deedOf = ({ action, boundSettings = {} }: PartialReview) => [
  action?.definitionHash ?? '',
  boundSettings,
];

/** Whether a write is the same agent's, in the same context, with an action that still does the same. */
function repeatsOrigin(state: StandingState, write: Proposal): boolean {
  const [shown, review] = [state.origin.details, write.details?.review];
  if (!shown || !review || standingKeyOf(write.facts) !== standingKeyOf(state.origin.facts)) return false;
  // An edit or an undo is a person's doing, and not the agent's.
  if (review.editors.length > 0 || write.facts.undoes !== null) return false;
  const isInScope = review.targets?.every((target) => scopeCovers(shown.scope, target)) ?? false;
  return isInScope && sameJson(deedOf(shown.review), deedOf(review));
}

/** A rule that says what "the same again" means has put that in the place of "the same target". */
function coversTargets({ origin, votes }: StandingState, { standing }: OfferingRequirement, write: Proposal) {
  const shown = new Set(origin.details?.review.targets?.map(usualSpelling));
  const covers = (patterns: readonly string[] | undefined, target: string) =>
    patterns
      ? scopeCovers([patterns], target)
      : standing.covers !== undefined || shown.has(usualSpelling(target));
  return writeOf(write).targets.every((target) =>
    votes.every(({ standingTerms }) => covers(standingTerms?.targets, target)),
  );
}

/** The rest of `unmetBy`, for a standing approval. */
export function unmetByStanding(
  { standing: state, meetsConditions }: StandingAuthorisation,
  requirements: readonly Requirement[],
  write: Proposal,
): readonly Requirement[] {
  if (!meetsConditions || lapseOf(state, write) || !repeatsOrigin(state, write) || isBarred(state, write))
    return requirements;
  const met = requirementsMetBy(state).filter((given) => coversTargets(state, given, write));
  return requirements.filter(
    (asked) =>
      !met.some((given) => isSameOffer(given, asked)) ||
      unmetRequirements([asked], state.givers, write).length > 0,
  );
}
