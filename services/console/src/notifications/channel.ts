import { isDeepStrictEqual } from 'node:util';
import type { Configuration, Document } from '@countersign/config';
import { ACTIVATIONS, channelAt, channelStream, hashedId, OPTIONAL_NOTICE_TYPES } from '@countersign/core';
import type { ChannelEvent, ChannelState } from '@countersign/core';
import type { ConsoleContext } from '../context.ts';

export type Channel = Document['notifications'][string] & { readonly name: string };

export interface ChannelContext {
  readonly context: ConsoleContext;
  readonly configuration: Configuration;
  readonly channel: Channel;
}

export const channelsOf = ({ document }: Configuration): Channel[] =>
  Object.entries(document.notifications).map(([name, definition]) => ({ ...definition, name }));

export const streamOfChannel = ({ logId }: ConsoleContext, { name }: Channel) =>
  channelStream(hashedId(logId, 'channel', name));

/** A new channel begins when its configuration was activated, however much later we notice. So does a type that it newly lists. */
export async function openChannel(context: ConsoleContext, channel: Channel): Promise<void> {
  const { journal, reader, world } = context;
  const stream = streamOfChannel(context, channel);
  const listed = OPTIONAL_NOTICE_TYPES.filter((type) => channel.events.includes(type));
  const isUpToDate = (state: ChannelState | undefined) =>
    state &&
    OPTIONAL_NOTICE_TYPES.every((type) => listed.includes(type) === type in (state.optedInAtMs ?? {}));
  if (isUpToDate(await reader.load(stream))) return;
  const activatedAtMs = (await reader.latest(ACTIVATIONS, 1))[0]?.timeMs ?? world.nowMs();
  await journal.record(stream, (state): ChannelEvent[] => {
    if (isUpToDate(state)) return [];
    const opened = state
      ? channelAt(state, world.nowMs())
      : { channel: channel.name, sinceMs: activatedAtMs, pausedUntilMs: 0, goneEndpoint: null };
    const optedInAtMs = Object.fromEntries(
      listed.map((type) => [type, state?.optedInAtMs?.[type] ?? activatedAtMs]),
    );
    return [{ type: 'ChannelOpened', data: { ...opened, optedInAtMs } }];
  });
}

/** Records the event that `decide` gives, if it gives one, for a channel that has been opened. */
async function changeChannel(
  context: ConsoleContext,
  channel: Channel,
  decide: (state: ChannelState, recorded: ChannelState) => ChannelEvent | false,
): Promise<void> {
  await context.journal.record(streamOfChannel(context, channel), (recorded): ChannelEvent[] => {
    const event = recorded && decide(channelAt(recorded, context.world.nowMs()), recorded);
    return event ? [event] : [];
  });
}

/** The channel as it is now. A correction for a wrong clock is recorded, or it would lapse as that time drew near. */
export async function loadChannel(
  context: ConsoleContext,
  channel: Channel,
): Promise<ChannelState | undefined> {
  const recorded = await context.reader.load(streamOfChannel(context, channel));
  if (!recorded) return undefined;
  const state = channelAt(recorded, context.world.nowMs());
  const differs = (left: ChannelState, right: ChannelState) =>
    left.sinceMs !== right.sinceMs ||
    left.pausedUntilMs !== right.pausedUntilMs ||
    !isDeepStrictEqual(left.optedInAtMs, right.optedInAtMs);
  if (differs(state, recorded))
    await changeChannel(
      context,
      channel,
      (data, latest) => differs(data, latest) && { type: 'ChannelOpened', data },
    );
  return state;
}

/** A pause is recorded, so that every instance keeps away from the endpoint, and does so after a restart too. */
export const pauseChannel = (
  context: ConsoleContext,
  channel: Channel,
  pausedUntilMs: number,
): Promise<void> =>
  changeChannel(
    context,
    channel,
    (state) =>
      pausedUntilMs > state.pausedUntilMs && { type: 'ChannelPaused', data: { ...state, pausedUntilMs } },
  );

export const disableChannel = (
  context: ConsoleContext,
  channel: Channel,
  goneEndpoint: string,
): Promise<void> =>
  changeChannel(context, channel, (state) => ({ type: 'ChannelDisabled', data: { ...state, goneEndpoint } }));
