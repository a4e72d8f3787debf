import { sign } from 'node:crypto';
import { fillVariables, type Configuration, type Document } from '@countersign/config';
import { ACTIVATIONS, channelStream, hashedId, InputError } from '@countersign/core';
import type { ChannelEvent, ChannelState } from '@countersign/core';
import { publicUrlOf } from '@countersign/http';
import type { ConsoleContext } from '../context.ts';
import { parseSigningKeys } from './webhook.ts';

export type Channel = Document['notifications'][string] & { readonly name: string };

export const channelsOf = ({ document }: Configuration): Channel[] =>
  Object.entries(document.notifications).map(([name, definition]) => ({ ...definition, name }));

/** What a channel's variables come to. Of all this, only `id` may be logged or recorded. */
export interface Endpoint {
  readonly id: string;
  readonly url: URL;
  readonly signingKeys: readonly Buffer[];
  /** Where links lead. */
  readonly publicUrl: string;
}

function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new InputError('Its url must be an http:// or https:// address with no user name or password.');
}

/** The endpoint, or why there is none, in words that quote no value. */
export function endpointOf(
  context: ConsoleContext,
  configuration: Configuration,
  channel: Channel,
): Endpoint | { readonly fault: string } {
  const { environment, key, logId } = context;
  try {
    const url = parseUrl(fillVariables(channel.url, environment));
    // Only the holder of our key can work this out, so the id cannot confirm a guess at the address.
    const sealed = sign(null, Buffer.from(`countersign-endpoint:${url.href}`), key.privateKey);
    return {
      id: hashedId(logId, 'endpoint', configuration.hash, sealed.toString('hex')),
      url,
      signingKeys:
        channel.type === 'webhook' ? parseSigningKeys(fillVariables(channel.secret, environment)) : [],
      publicUrl: publicUrlOf(context, configuration),
    };
  } catch (error) {
    if (error instanceof InputError) return { fault: error.message };
    throw error;
  }
}

export const GONE = 'It answered 410 Gone, and is disabled until its url or the configuration changes.';

export const streamOfChannel = ({ logId }: ConsoleContext, { name }: Channel) =>
  channelStream(hashedId(logId, 'channel', name));

/** Says why this instance can send nothing through a channel, or nothing if it can try. */
export async function reasonChannelCannotSend(
  context: ConsoleContext,
  configuration: Configuration,
  channel: Channel,
): Promise<string | undefined> {
  const endpoint = endpointOf(context, configuration, channel);
  if ('fault' in endpoint) return endpoint.fault;
  const state = await context.reader.load(streamOfChannel(context, channel));
  return state?.goneEndpoint === endpoint.id ? GONE : undefined;
}

/** A new channel begins when its configuration was activated, however much later we notice. */
export async function openChannel(context: ConsoleContext, channel: Channel): Promise<ChannelState> {
  const { journal, reader, world } = context;
  const stream = streamOfChannel(context, channel);
  const opened = await reader.load(stream);
  if (opened) return opened;
  const sinceMs = (await reader.history(ACTIVATIONS)).at(-1)?.event.timeMs ?? world.nowMs();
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
