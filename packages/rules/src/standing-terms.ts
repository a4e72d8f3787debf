import { faultsInCondition, type Action, type Configuration } from '@countersign/config';
import {
  canonicalTarget,
  describeDuration,
  fail,
  hashTerms,
  narrowestOf,
  offersTo,
  ok,
  parseDurationMs,
  reasonForNoOffer,
  scopeCoversPattern,
} from '@countersign/core';
import type { OfferingRequirement, Proposal, ProposalDetails, Refusal, Result } from '@countersign/core';
import type { StandingGift, StandingTerms, Voter } from '@countersign/core';
import { ExpressionError } from '@countersign/expressions';
import { openOffersTo, tryConditions } from './standing.ts';

/** A vote's `standing`, as it is sent. */
export interface StandingRequest extends StandingTerms {
  readonly for: string;
  readonly uses?: number;
}

/** `fields` tells a form where to show it. */
function invalid(field: keyof StandingRequest, message: string) {
  const fields = [{ field: `standing.${field}`, message }];
  return { code: 'invalid_request', message: `body.standing.${field}: ${message}`, fields };
}

const notOffered = (why: string): Refusal => ({
  code: 'standing_not_offered',
  message: `This vote was not recorded, because ${why}. You can still approve this once.`,
});

function refuseExcess(offers: readonly OfferingRequirement[], request: StandingRequest): Refusal | undefined {
  const { maxMs, maxUses = Infinity } = narrowestOf(offers);
  if (parseDurationMs(request.for) > maxMs)
    return invalid('for', `Policy allows at most ${describeDuration(maxMs)}.`);
  return (request.uses ?? 0) > maxUses ? invalid('uses', `Policy allows at most ${maxUses}.`) : undefined;
}

function refuseWiderTargets(
  { scope }: ProposalDetails,
  { targets = [] }: StandingTerms,
): Refusal | undefined {
  const wider = targets.find((pattern) => !scopeCoversPattern(scope, pattern));
  if (wider === undefined) return undefined;
  return invalid(
    'targets',
    `${wider} is more than this agent may reach, which is ${scope.at(-1)?.join(', ')}.`,
  );
}

interface Giving {
  readonly configuration: Configuration;
  readonly action: Action;
  readonly details: ProposalDetails;
  readonly offers: readonly OfferingRequirement[];
}

function refuseBadConditions({ configuration, action, details, offers }: Giving, { when }: StandingTerms) {
  const faultOf = (conditions: Parameters<typeof tryConditions>[3]) => {
    try {
      tryConditions(configuration, action, details.review, conditions);
      return undefined;
    } catch (error) {
      if (error instanceof ExpressionError) return error.message;
      throw error;
    }
  };
  const ofRule = faultOf({ offers, when: undefined });
  if (ofRule) return notOffered(`the rule's \`same\` fails on this proposal (${ofRule})`);
  if (when === undefined) return undefined;
  const fault = faultsInCondition(configuration.document, action, when)[0] ?? faultOf({ offers: [], when });
  return fault === undefined ? undefined : invalid('when', `This condition cannot be used: ${fault}`);
}

/** Checks what a voter asks to give, and splits it into its public and its private part. */
export function standingGiftOf(
  configuration: Configuration,
  voter: Voter,
  proposal: Proposal,
  request: StandingRequest,
): Result<StandingGift> {
  const { details, facts } = proposal;
  if (offersTo(voter, proposal).length === 0) return fail(notOffered(reasonForNoOffer(voter, proposal)));
  const [offers, action] = [
    openOffersTo(configuration, voter, proposal),
    configuration.actions.get(facts.action ?? ''),
  ];
  if (offers.length === 0 || !details || !action)
    return fail(notOffered('the rules do not offer a standing approval for this as they are now'));
  const { targets, when } = request;
  const terms = {
    ...(targets && { targets: targets.map(canonicalTarget) }),
    ...(when !== undefined && { when }),
  };
  const refusal =
    refuseExcess(offers, request) ??
    refuseWiderTargets(details, terms) ??
    refuseBadConditions({ configuration, action, details, offers }, terms);
  if (refusal) return fail(refusal);
  const uses = request.uses ?? narrowestOf(offers).maxUses;
  const termsHash = hashTerms(details.nonce, terms);
  return ok({ bounds: { forMs: parseDurationMs(request.for), ...(uses && { uses }), termsHash }, terms });
}
