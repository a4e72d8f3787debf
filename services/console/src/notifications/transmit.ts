import type { PostedMessage } from '@countersign/core';
import { sendToSlack } from '../slack/web-api.ts';
import type { ChannelContext } from './channel.ts';
import type { Endpoint } from './endpoint.ts';
import { outgoingNoticeFor, type Notice } from './notice.ts';
import { post, type PostResult } from './post.ts';
import { slackRequest } from './slack.ts';
import { webhookRequest } from './webhook.ts';

interface Attempt {
  /** The delivery's id. */
  readonly id: string;
  readonly posted: PostedMessage | undefined;
  readonly lastAnswer: string | null;
}

/** Makes one attempt, in the channel's own format. Never rejects. */
export function transmit(
  { context, channel }: ChannelContext,
  { url, publicUrl, signingKeys: keys, token }: Endpoint,
  notice: Notice,
  { id, ...earlier }: Attempt,
  stopping: AbortSignal,
): Promise<PostResult> {
  const outgoing = outgoingNoticeFor(channel, publicUrl, notice);
  switch (channel.type) {
    case 'webhook':
      return post(
        url,
        webhookRequest(outgoing, { id: `msg_${id}`, nowMs: context.world.nowMs(), keys }),
        stopping,
      );
    case 'slack':
      return post(url, slackRequest(outgoing), stopping);
    case 'slack_app':
      return sendToSlack(outgoing, { api: url, token, channel: channel.channel, ...earlier }, stopping);
  }
}
