import { hashJson, SLACK_BALLOT, type PostedMessage } from '@countersign/core';
import { MAX_REASON_LENGTH } from '@countersign/http';
import * as z from 'zod';
import type { Card, Notice, OutgoingNotice } from '../notifications/notice.ts';
import { post, type PostResult } from '../notifications/post.ts';
import { plainSection, plainText, slackMessageOf } from '../notifications/slack.ts';

const MAX_INPUT_LENGTH = Math.min(MAX_REASON_LENGTH, 3000);

/** Slack would not take the blocks, whatever its stated limits say. */
const BLOCKS_REFUSED = ['invalid_blocks', 'msg_blocks_too_long', 'msg_too_long'];
/** The message was deleted, or may no longer be edited. */
const CANNOT_UPDATE = ['message_not_found', 'cant_update_message', 'edit_window_closed'];

/** Of an error, only a word in the shape of Slack's own is kept, since it is logged and recorded. */
const answerSchema = z.union([
  z.object({
    ok: z.literal(true),
    channel: z.string().regex(/^\w{1,32}$/),
    ts: z.string().regex(/^[\d.]{1,32}$/),
  }),
  z.object({ ok: z.literal(false), error: z.string().regex(/^[a-z_]{1,60}$/) }),
]);

/** Changes whenever a posted card must. It covers no private text, since the review itself never changes. */
export const versionOf = ({ card, headline, path, facts }: Notice): string | undefined =>
  card &&
  hashJson([card.status, card.ballot !== undefined, headline, path, JSON.stringify(facts)]).slice(0, 16);

function ballotBlocks({ sections, value }: NonNullable<Card['ballot']>): object[] {
  const button = (id: string, label: string, style: string) => ({
    type: 'button',
    action_id: id,
    text: plainText(label),
    style,
    value,
  });
  return [
    ...sections.map(plainSection),
    {
      type: 'input',
      block_id: SLACK_BALLOT.note,
      optional: true,
      label: plainText('Comment or reason'),
      hint: plainText('The agent reads the reason for a rejection.'),
      element: { type: 'plain_text_input', action_id: SLACK_BALLOT.note, max_length: MAX_INPUT_LENGTH },
    },
    {
      type: 'actions',
      block_id: 'ballot',
      elements: [
        button(SLACK_BALLOT.approve, 'Approve', 'primary'),
        button(SLACK_BALLOT.reject, 'Reject', 'danger'),
      ],
    },
  ];
}

function cardBlocks({ status, ballot }: Card, lastAnswer: string | null): object[] {
  const start = status ? [plainSection(status)] : [];
  if (!ballot) return start;
  return BLOCKS_REFUSED.includes(lastAnswer ?? '')
    ? [...start, plainSection('Slack cannot show all of it. Decide it in the inbox.')]
    : [...start, ...ballotBlocks(ballot)];
}

interface Call {
  readonly api: URL;
  readonly token: string;
  readonly channel: string;
  /** The message to replace. */
  readonly posted: PostedMessage | undefined;
  /** How the attempt before this one ended. */
  readonly lastAnswer: string | null;
}

/** Posts a message or replaces it. Slack answers most failures with 200 and `ok: false`. Never rejects. */
export async function sendToSlack(
  notice: OutgoingNotice,
  { api, token, channel, posted, lastAnswer }: Call,
  stopping: AbortSignal,
): Promise<PostResult> {
  // The configuration may since have named another Slack channel, and only that one may see private text.
  const hasMoved = posted !== undefined && posted.channel !== channel;
  const card = notice.card && hasMoved ? { status: notice.card.status } : notice.card;
  const message = slackMessageOf(notice, card ? cardBlocks(card, lastAnswer) : []);
  const url = new URL(`${api.href.replace(/\/$/, '')}/${posted ? 'chat.update' : 'chat.postMessage'}`);
  const request = {
    // Unlike a new message, an update looks for links in its text unless it is told not to.
    body: JSON.stringify({ ...message, parse: 'none', channel: posted?.channel ?? channel, ts: posted?.ts }),
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json; charset=utf-8' },
    readsReply: true,
  };
  const { reply, ...result } = await post(url, request, stopping);
  if (!result.isDelivered) return result;
  const answer = answerSchema.safeParse(reply).data;
  if (answer?.ok) return { ...result, posted: { channel: answer.channel, ts: answer.ts } };
  const word = answer?.error ?? 'unreadable';
  const status = word === 'ratelimited' ? 429 : result.status;
  return { ...result, status, word, isDelivered: false, isHopeless: CANNOT_UPDATE.includes(word) };
}
