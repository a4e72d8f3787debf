import { lookUp } from '@countersign/config';
import { confirmationOf, customerAskedBy, requesterOf, type Proposal } from '@countersign/core';
import { confirmationLinkOf, confirmationPath, loadConfirmationFacts } from '@countersign/http';
import type { ChannelContext } from './channel.ts';
import type { Notice } from './notice.ts';

/**
 * A notice for a channel that speaks to requesters, made to lead to a page that this requester can enter. Undefined
 * if a customer could no longer answer.
 */
export async function addressedToRequester(
  { context, configuration, channel }: ChannelContext,
  proposal: Proposal,
  notice: Notice,
): Promise<Notice | undefined> {
  const customer = customerAskedBy(proposal);
  if (!customer) return notice;
  const facts = { ...notice.facts, handoffId: customer.handoffId };
  const canSignIn = lookUp(configuration.document.people, requesterOf(proposal) ?? '') !== undefined;
  const pathWithoutSecret = canSignIn ? notice.path : confirmationPath(proposal.id);
  if (notice.type === 'approval.expired') return { ...notice, path: pathWithoutSecret, facts };
  const factsOf = await loadConfirmationFacts(context, configuration);
  const { stage } = confirmationOf(proposal, customer, factsOf(proposal));
  // A second rule may still ask this person as a holder of a role, which takes the inbox.
  if (stage !== 'open') return stage === 'waiting_for_staff' ? notice : undefined;
  if (channel.confirmation_links) {
    const path = await confirmationLinkOf(context, proposal, customer);
    return { ...notice, headline: 'Please confirm or decline your request.', path, facts };
  }
  return { ...notice, path: pathWithoutSecret, facts };
}
