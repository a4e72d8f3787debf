import { isFinal, isOverdue, TOKENS, unmetRequirements, wasDelivered } from '@countersign/core';
import type { ChannelState, Proposal } from '@countersign/core';
import { validVoters } from '@countersign/identity';
import { loadProposal } from '@countersign/log';
import { withCards } from '../slack/cards.ts';
import type { ChannelContext } from './channel.ts';
import { loadDeliveries } from './deliveries.ts';
import { askingKeysOf, doubtOf, escalationsOf, expiryOf, requestOf, type Need } from './needs.ts';
import { isNewsTo, type Agenda, type Notice } from './notice.ts';
import { noticeOfNeed } from './proposal-notice.ts';
import { reminderAgendaOf } from './reminders.ts';

/** For this long after it was recorded, an expiry is announced. */
export const EXPIRY_NEWS_MS = 24 * 3_600_000;

/** A channel that missed the request, as in an outage, was not asked, and is not told of the expiry either. */
async function isOwedExpiry(channelContext: ChannelContext, proposal: Proposal): Promise<boolean> {
  const { context, channel } = channelContext;
  if (!channel.events.includes('approval.expired')) return false;
  if (context.world.nowMs() > proposal.updatedAtMs + EXPIRY_NEWS_MS) return false;
  if (!channel.events.includes('approval.requested')) return true;
  return (await loadDeliveries(channelContext, proposal.id, askingKeysOf(proposal))).some(wasDelivered);
}

async function plainAgendaOf(
  channelContext: ChannelContext,
  state: ChannelState,
  proposal: Proposal,
): Promise<Agenda> {
  const { context, configuration } = channelContext;
  async function noticesOf(...needs: (Need | undefined)[]): Promise<Notice[]> {
    const news = needs.flatMap((need) => (need && isNewsTo(state, need) ? need : []));
    const notices = await Promise.all(news.map((need) => noticeOfNeed(channelContext, proposal, need)));
    return notices.flatMap((notice) => notice ?? []);
  }

  const expiry = expiryOf(proposal);
  if (expiry)
    return { notices: (await isOwedExpiry(channelContext, proposal)) ? await noticesOf(expiry) : [] };
  if (proposal.status !== 'pending' || isOverdue(proposal, context.world.nowMs()))
    return { notices: await noticesOf(doubtOf(proposal)) };
  const voters = validVoters(proposal, configuration, await context.reader.load(TOKENS));
  const unmet = unmetRequirements(proposal.requirements, voters, proposal);
  // An escalation can make an earlier vote count. No vote is missing then, but someone must still release the proposal.
  const escalations = escalationsOf(proposal, unmet.length > 0 ? unmet : proposal.requirements);
  const first = await noticesOf(requestOf(proposal, unmet), ...escalations);
  const { notices, againAtMs } = await reminderAgendaOf(channelContext, proposal, unmet, first);
  return { notices: [...first, ...notices], againAtMs };
}

export async function proposalAgendaOf(
  channelContext: ChannelContext,
  state: ChannelState,
  id: string,
): Promise<Agenda> {
  const proposal = (await loadProposal(channelContext.context.reader, id))?.proposal;
  if (!proposal) return { notices: [] };
  const agenda = await plainAgendaOf(channelContext, state, proposal);
  if (channelContext.channel.type !== 'slack_app') return agenda;
  return {
    ...agenda,
    notices: await withCards(channelContext, proposal, agenda.notices),
    isFollowed: proposal.requirements.length > 0 && !isFinal(proposal.status),
  };
}
