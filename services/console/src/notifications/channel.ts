import type { Configuration, Document } from '@countersign/config';
import { ACTIVATIONS, channelStream, hashedId } from '@countersign/core';
import type { ChannelEvent, ChannelState } from '@countersign/core';
import type { ConsoleContext } from '../context.ts';

export type Channel = Document['notifications'][string] & { readonly name: string };

export const channelsOf = ({ document }: Configuration): Channel[] =>
  Object.entries(document.notifications).map(([name, definition]) => ({ ...definition, name }));

export const streamOfChannel = ({ logId }: ConsoleContext, { name }: Channel) =>
  channelStream(hashedId(logId, 'channel', name));

/** A new channel begins when its configuration was activated, however much later we notice. */
export async function openChannel(context: ConsoleContext, channel: Channel): Promise<ChannelState> {
  const { journal, reader, world } = context;
  const stream = streamOfChannel(context, channel);
  const opened = await reader.load(stream);
  if (opened) return opened;
  const sinceMs = (await reader.latest(ACTIVATIONS, 1))[0]?.timeMs ?? world.nowMs();
  const data = { channel: channel.name, sinceMs, pausedUntilMs: 0, goneEndpoint: null };
  const state = await journal.record(stream, (now): ChannelEvent[] =>
    now ? [] : [{ type: 'ChannelOpened', data }],
  );
  return state ?? data;
}

/** A pause is recorded, so that every instance keeps away from the endpoint, and does so after a restart too. */
export async function pauseChannel(
  context: ConsoleContext,
  channel: Channel,
  pausedUntilMs: number,
): Promise<void> {
  await context.journal.record(streamOfChannel(context, channel), (state): ChannelEvent[] =>
    state && pausedUntilMs > state.pausedUntilMs
      ? [{ type: 'ChannelPaused', data: { ...state, pausedUntilMs } }]
      : [],
  );
}

export async function disableChannel(
  context: ConsoleContext,
  channel: Channel,
  goneEndpoint: string,
): Promise<void> {
  await context.journal.record(streamOfChannel(context, channel), (state): ChannelEvent[] =>
    state ? [{ type: 'ChannelDisabled', data: { ...state, goneEndpoint } }] : [],
  );
}
