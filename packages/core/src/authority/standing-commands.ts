import type { Decision } from '../log/stream.ts';
import type { Proposal, Voter } from '../operation/proposal.ts';
import { fail, ok } from '../result.ts';
import { withoutEscalation } from './escalation.ts';
import { countsTowards, voterFactsOf } from './quorum.ts';
import { findEntry, isOpenAt, standingKeyOf } from './standing-streams.ts';
import type { StandingEvent, StandingLapse, StandingRegister } from './standing-streams.ts';
import { offersStanding, standingIdOf, type OfferingRequirement } from './standing.ts';

/** Policy looks at each of them for a write that would ask. */
export const MAX_STANDING_PER_KEY = 100;

export const PLAN_HAS_NO_STANDING = 'a vote on a plan covers that plan alone, and gives no standing approval';

/** Why nobody's vote on this proposal can give a standing approval, whatever its rules offer. */
function barToStanding({ facts, details }: Proposal): string | undefined {
  if (facts.plan) return PLAN_HAS_NO_STANDING;
  if (facts.undoes !== null) return 'a vote on an undo gives no standing approval';
  return details?.review.keptRequirements?.length
    ? 'someone who is involved has edited this, and a vote on such an edit gives no standing approval'
    : undefined;
}

/** The rules under which this person's vote may give a standing approval. */
export function offersTo(voter: Voter, proposal: Proposal): OfferingRequirement[] {
  if (barToStanding(proposal)) return [];
  const facts = voterFactsOf(voter, proposal);
  return proposal.requirements
    .filter(offersStanding)
    .filter((offer) => countsTowards(withoutEscalation(offer), facts));
}

/** Why `offersTo` gives none, in words that follow "because". */
export function reasonForNoOffer(voter: Voter, proposal: Proposal): string {
  const facts = voterFactsOf(voter, proposal);
  const asking = proposal.requirements.filter((requirement) => countsTowards(requirement, facts));
  const escalated = asking.find(offersStanding);
  const isByBudgets = asking.length > 0 && asking.every(({ limit }) => limit);
  return (
    barToStanding(proposal) ??
    (escalated
      ? `the rule ${escalated.rule} asks you by escalation, and only the role ${escalated.role ?? ''} can give a standing approval under it`
      : isByBudgets
        ? 'you are asked about a budget that is used up, and no standing approval covers a write past a budget'
        : 'no rule that asks you about this proposal offers a standing approval')
  );
}

/** The most that one vote may give under all of these rules. */
export function narrowestOf(offers: readonly OfferingRequirement[]): { maxMs: number; maxUses?: number } {
  const caps = offers.flatMap(({ standing }) => standing.maxUses ?? []);
  const maxMs = Math.min(...offers.map(({ standing }) => standing.maxMs));
  return { maxMs, ...(caps.length > 0 && { maxUses: Math.min(...caps) }) };
}

const placeOf = ({ id, facts }: Proposal) => ({ standingId: standingIdOf(id), key: standingKeyOf(facts) });

/** The open entries for a write's agent, context and action. */
export const entriesFor = (register: StandingRegister, { facts }: Proposal, nowMs: number) =>
  register.get(standingKeyOf(facts))?.filter((entry) => isOpenAt(entry, nowMs)) ?? [];

export function listStanding(
  register: StandingRegister,
  origin: Proposal,
  { forMs, nowMs }: { readonly forMs: number; readonly nowMs: number },
): Decision<StandingEvent> {
  const [place, untilMs] = [placeOf(origin), nowMs + forMs];
  const entry = findEntry(register, place);
  if (entry?.endedAs) {
    const message =
      'The standing approval that this vote would join has been ended. You can still approve this once.';
    return fail({ code: 'standing_ended', message });
  }
  if (!entry && entriesFor(register, origin, nowMs).length >= MAX_STANDING_PER_KEY) {
    const message = `This agent has ${MAX_STANDING_PER_KEY} standing approvals for this action and task already. End one, or approve this once.`;
    return fail({ code: 'too_many_standing', message });
  }
  return ok(
    entry && entry.untilMs >= untilMs ? [] : [{ type: 'StandingListed', data: { ...place, untilMs } }],
  );
}

export function endStanding(
  register: StandingRegister,
  origin: Proposal,
  { nowMs, ...ending }: { readonly cause: StandingLapse; readonly by?: string; readonly nowMs: number },
): StandingEvent[] {
  const place = placeOf(origin);
  const entry = findEntry(register, place);
  return entry && isOpenAt(entry, nowMs) ? [{ type: 'StandingEnded', data: { ...place, ...ending } }] : [];
}

export const hasGiven = ({ name }: Voter, { votes }: Proposal): boolean =>
  votes.some(({ voter, standing }) => standing && voter.name === name);

/** Any one of its givers may end it, and so may an operator. */
export const mayEndStanding = (person: Voter, origin: Proposal): boolean =>
  person.roles.includes('operator') || hasGiven(person, origin);
