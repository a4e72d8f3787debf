import { taskOf } from '../containment/tasks.ts';
import type { Decision } from '../log/stream.ts';
import { customerNameOf } from '../operation/attribution.ts';
import { decide, NO_SUCH_PROPOSAL } from '../operation/decide.ts';
import type { ProposalEvent } from '../operation/events.ts';
import { findProposal, isOverdue } from '../operation/proposal.ts';
import type { Operation, Proposal, Status, Voter } from '../operation/proposal.ts';
import { fail, type Refusal } from '../result.ts';
import { asksCustomer, hasVoted, isRevoked, mustSign, unmetRequirements } from './quorum.ts';
import type { Tokens } from './tokens.ts';

export type Customer = Voter & { readonly handoffId: string };

/**
 * The customer whom a proposal asks to confirm, if it asks one. Their vote stands or falls with `tokenId`, which is by
 * default the handoff's own.
 */
export function customerAskedBy(proposal: Proposal, tokenId?: string): Customer | undefined {
  const handoffId = taskOf(proposal);
  // Without `onBehalfOf` the requester is the agent's owner, and the model may have made the handoff itself.
  const namesNobody = proposal.details?.review.agent.onBehalfOf === null;
  if (handoffId === undefined || namesNobody || !asksCustomer(handoffId, proposal)) return undefined;
  const customer = {
    name: customerNameOf(handoffId),
    roles: [],
    groups: [],
    tokenId: tokenId ?? handoffId,
    handoffId,
  };
  // A link cannot sign, so such a requester must confirm in the inbox.
  return mustSign(customer, proposal) ? undefined : customer;
}

/** Where a proposal stands, in the few cases that its customer must tell apart. Only `open` takes an answer. */
export type ConfirmationStage =
  | 'open'
  | 'revoked'
  | 'waiting_for_staff'
  | 'under_way'
  | 'uncertain'
  | 'done'
  | 'partly_done'
  | 'declined'
  | 'expired'
  | 'replaced'
  | 'withdrawn'
  | 'not_done';

export const CUSTOMER_ANSWERS = ['confirm', 'decline'] as const;
export type CustomerAnswer = (typeof CUSTOMER_ANSWERS)[number];

export interface Confirmation {
  readonly stage: ConfirmationStage;
  /** What the customer has answered, through a link or with their token. */
  readonly answer: CustomerAnswer | undefined;
}

/** What is true now, outside the proposal's own stream. */
export interface ConfirmationFacts {
  readonly tokens: Pick<Tokens, 'revoked'>;
  /** The voters whose votes still count. */
  readonly validVoters: readonly Voter[];
  readonly nowMs: number;
}

export const STAGE_BY_STATUS: Readonly<Record<Status, ConfirmationStage>> = {
  proposed: 'waiting_for_staff',
  pending: 'waiting_for_staff',
  approved: 'under_way',
  executing: 'under_way',
  unknown: 'uncertain',
  executed: 'done',
  expired: 'expired',
  superseded: 'replaced',
  cancelled: 'withdrawn',
  denied: 'not_done',
  rejected: 'not_done',
  stale: 'not_done',
  stopped: 'not_done',
  previewed: 'not_done',
  failed: 'not_done',
  running: 'under_way',
  partial: 'partly_done',
};

/** The one rule of whether a confirmation link still takes an answer, and of what its holder is told. */
export function confirmationOf(
  proposal: Proposal,
  customer: Customer,
  { tokens, validVoters, nowMs }: ConfirmationFacts,
): Confirmation {
  const { status, facts, endedByName, requirements } = proposal;
  if (isRevoked(customer, tokens) || facts.tokenIds.some((id) => tokens.revoked.has(id)))
    return { stage: 'revoked', answer: undefined };
  if (status === 'rejected' && endedByName === customer.name) return { stage: 'declined', answer: 'decline' };
  const answer = hasVoted(customer, validVoters) ? 'confirm' : undefined;
  if (status !== 'pending') return { stage: STAGE_BY_STATUS[status], answer };
  if (isOverdue(proposal, nowMs)) return { stage: 'expired', answer };
  const unmet = unmetRequirements(requirements, validVoters, proposal);
  const isNeeded = asksCustomer(customer.handoffId, { ...proposal, requirements: unmet });
  return { stage: isNeeded && !answer ? 'open' : 'waiting_for_staff', answer };
}

export const NOTHING_TO_CONFIRM: Refusal = {
  code: 'not_pending',
  message: "This proposal no longer waits for the customer's answer.",
};

/**
 * A customer's token may reject what it has approved, but a link takes one answer. This is a decider, so that a
 * Decline which races with a Confirm cannot count as a second.
 */
export function declineThroughLink(
  operation: Operation,
  proposalId: string,
  customer: Customer,
  factsOf: (proposal: Proposal) => ConfirmationFacts,
): Decision<ProposalEvent> {
  const proposal = findProposal(operation, proposalId);
  if (!proposal) return fail(NO_SUCH_PROPOSAL);
  const facts = factsOf(proposal);
  if (confirmationOf(proposal, customer, facts).stage !== 'open') return fail(NOTHING_TO_CONFIRM);
  const reason = 'The customer declined.';
  return decide(operation, {
    type: 'RejectProposal',
    proposalId,
    voter: customer,
    reason,
    nowMs: facts.nowMs,
  });
}
