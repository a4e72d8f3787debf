import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { DEFAULT_EXPIRY, rulesAndBudgetsOf } from '@countersign/config';
import { parseDurationMs } from '@countersign/core';
import { pagesOf, type ProposalFilter } from '@countersign/search';
import type { ChannelContext } from './channel.ts';
import { EXPIRY_NEWS_MS } from './proposal-agenda.ts';
import type { Subject } from './subjects.ts';

/** As long as a delivery is tried. A message that is still out of date after this is mended when someone presses it. */
const UPDATE_NEWS_MS = 4 * 24 * 3_600_000;

function filtersFor({ context, configuration, channel }: ChannelContext): ProposalFilter[] {
  const nowMs = context.world.nowMs();
  const expiries = rulesAndBudgetsOf(configuration.document).flatMap(({ expires }) => expires ?? []);
  const longestMs = Math.max(...[DEFAULT_EXPIRY, ...expiries].map(parseDurationMs));
  if (channel.type === 'slack_app') {
    return [
      { decider: 'person', decidedSinceMs: nowMs - UPDATE_NEWS_MS },
      {
        statuses: ['expired', 'cancelled', 'superseded', 'stale'],
        sinceMs: nowMs - longestMs - UPDATE_NEWS_MS,
      },
    ];
  }
  return channel.events.includes('approval.expired')
    ? [{ statuses: ['expired'], sinceMs: nowMs - longestMs - EXPIRY_NEWS_MS }]
    : [];
}

/** The proposals that have lately stopped waiting, if the channel may still have to hear of that. */
export async function* findEnded(channelContext: ChannelContext): AsyncIterable<Subject> {
  for (const filter of filtersFor(channelContext)) {
    for await (const ids of pagesOf(channelContext.context.search, { ...filter, acceptsPartial: true })) {
      for (const id of ids) yield { kind: 'proposal', id };
      await yieldToOthers();
    }
  }
}
