import { InputError, readSlackButtonValue, SLACK_BALLOT, type SlackPress } from '@countersign/core';
import { MAX_REASON_LENGTH } from '@countersign/http';
import * as z from 'zod';

export interface Press extends SlackPress {
  readonly digest: string;
  readonly channel: string;
  /** When it was pressed, by Slack's clock. With the user, it tells one press from another. */
  readonly pressedAt: string;
  readonly note: string | undefined;
  readonly responseUrl: string | undefined;
}

const id = z.string().regex(/^[A-Z0-9]{1,32}$/);

const noteSchema = z.object({ value: z.string().max(MAX_REASON_LENGTH).nullish() });

/** `team` is where the message is. In a shared channel the user may be from another, so only their own team is read. */
const payloadSchema = z.object({
  user: z.object({ id, team_id: id }),
  channel: z.object({ id }),
  response_url: z.string().optional(),
  actions: z.tuple([
    z.object({
      action_id: z.enum([SLACK_BALLOT.approve, SLACK_BALLOT.reject]),
      value: z.string().max(200),
      action_ts: z.string().max(32),
    }),
  ]),
  state: z.object({ values: z.record(z.string(), z.record(z.string(), noteSchema)) }).optional(),
});

const votingSchema = z.object({
  type: z.literal('block_actions'),
  actions: z.array(z.object({ action_id: z.enum([SLACK_BALLOT.approve, SLACK_BALLOT.reject]) })),
});

function payloadIn(body: Buffer): unknown {
  try {
    return JSON.parse(new URLSearchParams(body.toString()).get('payload') ?? 'null');
  } catch {
    throw new InputError('The form field `payload` must be JSON.');
  }
}

/** Undefined for whatever else Slack sends, such as its check of the certificate. Throws for a press that lacks a part. */
export function pressIn(body: Buffer): Press | undefined {
  const payload = payloadIn(body);
  if (!votingSchema.safeParse(payload).success) return undefined;
  const parsed = payloadSchema.safeParse(payload);
  if (!parsed.success)
    throw new InputError(`This press has no valid ${parsed.error.issues[0]?.path.join('.') ?? 'payload'}.`);
  const { user, channel, response_url: responseUrl, actions, state } = parsed.data;
  const [{ action_id: answer, value, action_ts: pressedAt }] = actions;
  const note = state?.values[SLACK_BALLOT.note]?.[SLACK_BALLOT.note]?.value?.trim() ?? '';
  return {
    ...readSlackButtonValue(value),
    answer,
    team: user.team_id,
    user: user.id,
    channel: channel.id,
    pressedAt,
    note: note === '' ? undefined : note,
    responseUrl,
  };
}
