import {
  conditionOf,
  expressionOf,
  judgedCasesOf,
  isDefinedAsShown,
  rolesOf,
  variablesFor,
} from '@countersign/config';
import type { Action, Configuration, Rule, Situation } from '@countersign/config';
import {
  hashJson,
  isSameOffer,
  lapseOf,
  offersTo,
  parseDurationMs,
  requirementsMetBy,
  stillValid,
} from '@countersign/core';
import type {
  OfferingRequirement,
  Proposal,
  Requirement,
  StandingAuthorisation,
  StandingLapse,
  StandingRecord,
  StandingState,
  Vote,
  Voter,
} from '@countersign/core';
import { ExpressionError, withinBudget, type Scope } from '@countersign/expressions';

/** What a rule adds to its requirement. The hash covers the `let` values, since they may be part of any condition. */
export function standingOfferOf(rule: Rule, action: Action): Pick<Requirement, 'standing'> {
  const { when, role, quorum, by, proof, standing } = rule;
  if (!standing) return {};
  const { max, uses, same, covers } = standing;
  const plainHash = hashJson({ when, role, quorum, by, proof, max, uses, same, values: action.let });
  const ruleHash = action.keyed?.(plainHash) ?? plainHash;
  return {
    standing: {
      maxMs: parseDurationMs(max),
      ...(uses && { maxUses: uses }),
      ...(covers && { covers }),
      ruleHash,
    },
  };
}

const ruleOf = ({ document }: Configuration, { rule }: Requirement) =>
  document.policy.find(({ name, then, shadow }) => name === rule && then === 'ask' && !shadow);

/** Those of a proposal's offers that the configuration still makes, for an action that still does what was shown. */
function stillOffered(
  configuration: Configuration,
  { details }: Proposal,
  offers: readonly OfferingRequirement[],
) {
  const shown = details?.review.action;
  const action = shown && configuration.actions.get(shown.name);
  if (!action || !isDefinedAsShown(action, shown.definitionHash)) return [];
  return offers.filter((offer) => {
    const rule = ruleOf(configuration, offer);
    return rule && offer.standing.ruleHash === standingOfferOf(rule, action).standing?.ruleHash;
  });
}

/** The rules under which this person's vote could give a standing approval now. */
export const openOffersTo = (
  configuration: Configuration,
  voter: Voter,
  proposal: Proposal,
): OfferingRequirement[] => stillOffered(configuration, proposal, offersTo(voter, proposal));

/** `genuine` is the origin's votes without the forged ones, where the caller has checked their passkeys. */
export function standingStateOf(
  record: StandingRecord,
  { document }: Configuration,
  nowMs: number,
  genuine: readonly Vote[] = record.votes,
): StandingState {
  const voters = record.votes.filter((vote) => genuine.includes(vote)).map(({ voter }) => voter);
  const keptRolesOf = (voter: Voter) =>
    rolesOf(document, voter)?.filter((role) => voter.roles.includes(role));
  const givers = stillValid(voters, { tokens: record.tokens, rolesOf: keptRolesOf });
  return { ...record, givers, nowMs };
}

/** The rules that a standing approval meets under this configuration. */
export const rulesMetUnder = (configuration: Configuration, state: StandingState): OfferingRequirement[] =>
  stillOffered(configuration, state.origin, requirementsMetBy(state));

export const lapseUnder = (configuration: Configuration, state: StandingState): StandingLapse | undefined =>
  lapseOf(state) ?? (rulesMetUnder(configuration, state).length === 0 ? 'redefined' : undefined);

/** As for a rule, each target is judged by itself. */
const scopesOf = (action: Action, call: Situation): Scope[] =>
  judgedCasesOf(action, call).map(({ target, situation }) => variablesFor(action, situation, { target }));

const valuesOf = (source: string, scopes: readonly Scope[]) =>
  scopes.map((scope) => hashJson(expressionOf(source).evaluate(scope)));

const holdsIn = (when: string, scopes: readonly Scope[]) =>
  scopes.map((scope) => conditionOf(when).test(scope)).every(Boolean);

/** Throws an `ExpressionError` unless `when`, and each rule's `same`, can be worked out for this call. */
export function tryConditions(
  configuration: Configuration,
  action: Action,
  call: Situation,
  { offers, when }: { readonly offers: readonly Requirement[]; readonly when: string | undefined },
): void {
  withinBudget(() => {
    const scopes = scopesOf(action, call);
    for (const source of sameSourcesOf(configuration, offers)) valuesOf(source, scopes);
    if (when !== undefined) holdsIn(when, scopes);
  });
}

const sameSourcesOf = (configuration: Configuration, requirements: readonly Requirement[]) =>
  requirements.flatMap((requirement) => ruleOf(configuration, requirement)?.standing?.same ?? []);

/** A condition that throws, or runs out of its budget, covers nothing. */
function meetsConditions(
  configuration: Configuration,
  { origin, votes }: StandingState,
  { action, call, asked }: StandingQuestion,
): boolean {
  const shown = origin.details?.review;
  if (!shown) return false;
  const given = asked.filter((one) => origin.requirements.some((other) => isSameOffer(one, other)));
  try {
    return withinBudget(() => {
      const scopes = scopesOf(action, call);
      const isSame = (source: string) => {
        const approved = new Set(valuesOf(source, scopesOf(action, shown)));
        return valuesOf(source, scopes).every((value) => approved.has(value));
      };
      return (
        sameSourcesOf(configuration, given).every(isSame) &&
        votes.every(({ standingTerms: { when } = {} }) => when === undefined || holdsIn(when, scopes))
      );
    });
  } catch (error) {
    if (error instanceof ExpressionError) return false;
    throw error;
  }
}

interface StandingQuestion {
  readonly action: Action;
  readonly call: Situation;
  /** What policy asks for the call. */
  readonly asked: readonly Requirement[];
}

/** What to give `unmetBy`, to learn whether a standing approval covers a call. */
export const standingAuthorisationOf = (
  configuration: Configuration,
  standing: StandingState,
  question: StandingQuestion,
): StandingAuthorisation => ({
  by: 'standing',
  standing,
  meetsConditions: meetsConditions(configuration, standing, question),
});
