import { sign } from 'node:crypto';
import { fillVariables, type Configuration, type Environment } from '@countersign/config';
import { fail, hashedId, InputError, ok, type Result } from '@countersign/core';
import { publicUrlOf } from '@countersign/http';
import type { ConsoleContext } from '../context.ts';
import { streamOfChannel, type Channel } from './channel.ts';
import { parseSigningKeys } from './webhook.ts';

/** A channel's address and secrets, with its variables filled in. Only `id` may be logged or recorded. */
export interface Endpoint {
  readonly id: string;
  readonly url: URL;
  readonly signingKeys: readonly Buffer[];
  /** A Slack app's bot token. */
  readonly token: string;
  /** Where links lead. */
  readonly publicUrl: string;
}

function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new InputError('Its url must be an http:// or https:// address with no user name or password.');
}

/** Without the signing secret every press would be refused, so no buttons are posted either. */
function slackTokenOf(channel: Extract<Channel, { type: 'slack_app' }>, environment: Environment): string {
  const [token] = fillVariables([channel.token, channel.signing_secret] as const, environment);
  if (/^[!-~]+$/.test(token.trim())) return token.trim();
  throw new InputError("Its token must be the app's bot token, which begins with xoxb-.");
}

/** Fails with why the channel cannot be used, in words that quote no secret value. */
export function endpointOf(
  context: ConsoleContext,
  configuration: Configuration,
  channel: Channel,
): Result<Endpoint, string> {
  const { environment, key, logId } = context;
  try {
    const url = parseUrl(fillVariables(channel.url, environment));
    // Only the holder of our key can work this out, so the id cannot confirm a guess at the address.
    const sealed = sign(null, Buffer.from(`countersign-endpoint:${url.href}`), key.privateKey);
    return ok({
      id: hashedId(logId, 'endpoint', configuration.hash, sealed.toString('hex')),
      url,
      signingKeys:
        channel.type === 'webhook' ? parseSigningKeys(fillVariables(channel.secret, environment)) : [],
      token: channel.type === 'slack_app' ? slackTokenOf(channel, environment) : '',
      publicUrl: publicUrlOf(context, configuration),
    });
  } catch (error) {
    if (error instanceof InputError) return fail(error.message);
    throw error;
  }
}

export const GONE = 'It answered 410 Gone, and is disabled until its url or the configuration changes.';

/** Why this instance can send nothing through a channel. Undefined if it can try. */
export async function reasonChannelCannotSend(
  context: ConsoleContext,
  configuration: Configuration,
  channel: Channel,
): Promise<string | undefined> {
  const endpoint = endpointOf(context, configuration, channel);
  if (!endpoint.ok) return endpoint.reason;
  const state = await context.reader.load(streamOfChannel(context, channel));
  return state?.goneEndpoint === endpoint.value.id ? GONE : undefined;
}
