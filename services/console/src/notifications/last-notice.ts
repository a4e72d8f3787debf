// An activation that silences a channel is announced there all the same, or whoever made it could go unnoticed.
import type { Configuration } from '@countersign/config';
import { endAttempt, startDelivery, type Delivery } from '@countersign/core';
import { allOf, startLoop, type RunningService } from '@countersign/process';
import type { ConsoleContext } from '../context.ts';
import { activationNotice, recentActivations } from './activation.ts';
import { retryAtMs } from './back-off.ts';
import { channelsOf, type ChannelContext } from './channel.ts';
import { deliveryOf } from './deliveries.ts';
import { endpointOf } from './endpoint.ts';
import { LEASE_MS } from './sender.ts';
import { transmit } from './transmit.ts';

const PAUSE_MS = 500;
/** The address may have been removed because it is dead, or no longer ours. */
const MAX_ATTEMPTS = 5;
/** Sets it apart from the notice to a new channel of the same name. */
const OCCASION = 1;

/** Makes an attempt if one is due, and returns when to try again, or null for never. */
async function attempt(former: ChannelContext, activationId: string, signal: AbortSignal) {
  const { context, configuration, channel } = former;
  const { journal, world } = context;
  const endpoint = endpointOf(context, configuration, channel);
  const usual = await activationNotice(former, activationId);
  if (!endpoint.ok || !usual) return null;
  const notice = {
    ...usual,
    occasion: OCCASION,
    headline: `${usual.headline} This channel will not be told of further changes.`,
  };
  const { name, id, stream } = deliveryOf(former, activationId, notice);
  const started = await journal.change(stream, (delivery) =>
    startDelivery(delivery, name, { nowMs: world.nowMs(), leaseMs: LEASE_MS }),
  );
  if (!started.ok) return started.reason.nextAtMs;
  const { attempt: count } = started.value as Delivery;
  const first = { id, posted: undefined, lastAnswer: null };
  const answer = await transmit(former, endpoint.value, notice, first, signal);
  const { word, isDelivered, status } = answer;
  const failure = { answer, attempt: count, failuresInARow: count, nowMs: world.nowMs(), chance: 0 };
  const againAtMs = count < MAX_ATTEMPTS && status !== 410 ? retryAtMs(failure) : null;
  if (!isDelivered)
    context.logger.warn({ channel: channel.name, answer: word }, 'A last notice was not delivered.');
  const result = { attempt: count, answer: word, isDelivered, retryAtMs: againAtMs };
  return (await journal.record(stream, (delivery) => endAttempt(delivery, result)))?.nextAtMs ?? null;
}

/** Each has a loop of its own, so that a dead address holds up no other. */
function startLastNotice(former: ChannelContext, activationId: string): RunningService {
  const { logger, world } = former.context;
  let dueAtMs = 0;
  const loop: RunningService = startLoop(
    { name: 'Sending a last notice', pauseMs: PAUSE_MS, logger },
    async (signal) => {
      if (world.nowMs() < dueAtMs) return;
      dueAtMs = (await attempt(former, activationId, signal)) ?? Infinity;
      if (dueAtMs === Infinity) void loop.stop();
    },
  );
  return loop;
}

/** Tells the channels of a configuration that has been replaced, if they were silenced since. */
export async function startLastNotices(
  context: ConsoleContext,
  configuration: Configuration,
): Promise<RunningService> {
  const newestFirst = await recentActivations(context.reader);
  const own = newestFirst.findIndex(({ data }) => data.configurationHash === configuration.hash);
  const since = own < 0 ? newestFirst : newestFirst.slice(0, own);
  return allOf(
    ...channelsOf(configuration).flatMap((channel) => {
      const silencing = since.findLast(({ record }) => record?.described?.silenced?.includes(channel.name));
      // The channel may have been removed because the wrong people read it.
      const former = { context, configuration, channel: { ...channel, include_private: false } };
      return silencing ? startLastNotice(former, String(silencing.number)) : [];
    }),
  );
}
