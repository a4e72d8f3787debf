import { rulesAndBudgetsOf } from '@countersign/config';
import { askedAtMsOf, latestReminderMs, parseDurationMs, reminderSendableAtMs } from '@countersign/core';
import type { Proposal, Requirement } from '@countersign/core';
import type { ChannelContext } from './channel.ts';
import { loadDeliveries } from './deliveries.ts';
import { audienceOf, reminderOf } from './needs.ts';
import { reachedBy, type Agenda, type Notice } from './notice.ts';
import { noticeOfNeed } from './proposal-notice.ts';

/**
 * The reminder that a channel is due, and when to look for the next. Where several rules remind its people, it hears at
 * the shortest of their intervals. `first` are the notices by which it is asked.
 */
export async function reminderAgendaOf(
  channelContext: ChannelContext,
  proposal: Proposal,
  unmet: readonly Requirement[],
  first: readonly Notice[],
): Promise<Agenda> {
  const { context, configuration, channel } = channelContext;
  const remindOf = ({ rule }: Requirement) =>
    rulesAndBudgetsOf(configuration.document).find(({ name }) => name === rule)?.remind;
  const reminding = unmet.filter(
    (asked) => remindOf(asked) && reachedBy(channel, 'approval.reminder', audienceOf(proposal, [asked])),
  );
  if (reminding.length === 0) return { notices: [] };
  const everyMs = Math.min(...reminding.flatMap((asked) => remindOf(asked) ?? []).map(parseDurationMs));
  const [askedAtMs, nowMs] = [askedAtMsOf(proposal), context.world.nowMs()];
  const dueMs = latestReminderMs({ askedAtMs, everyMs }, nowMs);
  const later = { notices: [], againAtMs: (dueMs ?? askedAtMs) + everyMs };
  if (dueMs === undefined) return later;

  const asking = await loadDeliveries(channelContext, proposal.id, first);
  // Nobody is reminded of what they are yet to be told.
  if (asking.length < first.length || asking.some(({ nextAtMs, message }) => nextAtMs !== null && !message))
    return later;
  const previous = { type: 'approval.reminder', occasion: dueMs - everyMs } as const;
  const told = [...asking, ...(await loadDeliveries(channelContext, proposal.id, [previous]))];
  const toldAtMs = told.map(({ message, recordedAtMs }) => message?.postedAtMs ?? recordedAtMs);
  const sendableAtMs = reminderSendableAtMs({ dueMs, everyMs }, toldAtMs, nowMs);
  if (sendableAtMs === undefined) return later;
  if (sendableAtMs > nowMs) return { notices: [], againAtMs: sendableAtMs };
  const notice = await noticeOfNeed(channelContext, proposal, reminderOf(proposal, reminding, dueMs));
  return { ...later, notices: notice ? [notice] : [] };
}
