// The message by which a Slack app asks for votes. It is kept up to date until its proposal has ended.
import { takesSlackVotes } from '@countersign/config';
import {
  describeDeciders,
  describeRequirement,
  inWords,
  isoTime,
  shownNameOf,
  slackButtonValueOf,
  slackReviewOf,
  STAFF,
  STANDINGS,
  TOKENS,
  voterFactsOf,
  votesStillNeeded,
} from '@countersign/core';
import type { Proposal } from '@countersign/core';
import { validVoters } from '@countersign/identity';
import type { ChannelContext } from '../notifications/channel.ts';
import { askingKeysOf } from '../notifications/needs.ts';
import type { Card, Notice } from '../notifications/notice.ts';
import { describeProposal, pathOfProposal } from '../notifications/proposal-notice.ts';

async function progressOf({ context, configuration }: ChannelContext, proposal: Proposal): Promise<string> {
  const voters = validVoters(proposal, configuration, await context.reader.load(TOKENS));
  const facts = voters.map((voter) => voterFactsOf(voter, proposal));
  const needed = votesStillNeeded(proposal.requirements, facts).map(({ requirement, missingVotes }) =>
    describeRequirement({ ...requirement, quorum: missingVotes }),
  );
  // Without the details, a customer's name stays private.
  const names = voters.map(({ name }) => shownNameOf(name, {}));
  return [
    ...(names.length > 0 ? [`${inWords(names)} ${names.length === 1 ? 'has' : 'have'} voted for it.`] : []),
    needed.length > 0 ? `It needs ${inWords(needed)}.` : 'Approve it once more to release it.',
  ].join(' ');
}

async function openCardOf(channelContext: ChannelContext, proposal: Proposal): Promise<Card> {
  const { configuration, channel } = channelContext;
  const status = await progressOf(channelContext, proposal);
  if (!channel.include_private || !takesSlackVotes(configuration.document, proposal.requirements))
    return { status };
  const review = slackReviewOf(proposal);
  return review.ok
    ? { status, ballot: { sections: review.value, value: slackButtonValueOf(proposal) } }
    : { status: `${status} Slack cannot show all of it, because ${review.reason}. Decide it in the inbox.` };
}

function closedHeadlineOf(proposal: Proposal): string {
  // Sending takes moments, and is not worth an update of its own.
  const standing = ['approved', 'executing'].includes(proposal.status)
    ? 'is approved'
    : STANDINGS[proposal.status];
  return `The request for ${describeProposal(STAFF, proposal)} ${standing.replace(' already', '')}.`;
}

/**
 * Gives a card to each notice that asks for votes, and adds an update for each that may have been posted earlier. The
 * only private text that a Slack app shows of a proposal is a card's whole review, for as long as it can be voted on.
 */
export async function withCards(
  channelContext: ChannelContext,
  proposal: Proposal,
  notices: readonly Notice[],
): Promise<Notice[]> {
  const { id, status, facts, details, requirements, expiresAtMs, supersededBy, proposedAtMs } = proposal;
  const keys = requirements.length === 0 ? [] : askingKeysOf(proposal);
  const isOpen = status === 'pending';
  const card = isOpen
    ? await openCardOf(channelContext, proposal)
    : { status: describeDeciders({ ...proposal, details: undefined }).join(' ') };
  const cards = keys.map(({ type, occasion }): Notice => {
    const due = notices.find((notice) => notice.type === type && notice.occasion === occasion);
    const asking = due?.headline ?? `Approval is needed for ${describeProposal(STAFF, proposal)}.`;
    return {
      type,
      occasion,
      aroseAtMs: due?.aroseAtMs ?? proposedAtMs,
      headline: isOpen ? asking : closedHeadlineOf(proposal),
      path: pathOfProposal(supersededBy ?? id),
      facts: {
        proposalId: id,
        effect: facts.effect,
        environment: details?.review.action?.environment,
        connection: facts.connection,
        rules: requirements.map(({ rule }) => rule),
        expiresAt: isOpen && expiresAtMs ? isoTime(expiresAtMs) : undefined,
      },
      privateFacts: {},
      card,
      isOnlyUpdate: !due,
    };
  });
  const others = notices.filter(({ type }) => !keys.some((key) => key.type === type));
  return [...cards, ...others.map((notice) => ({ ...notice, privateFacts: {} }))];
}
