import { DEFAULT_NOTICE_TYPES, NOTICE_TYPES } from '@countersign/core';
import * as z from 'zod';
import { name, personName, section } from './common.ts';

const url = z
  .string()
  .regex(/\$\{[A-Za-z_]\w*\}/, 'must come from the environment, such as "${HOOK_URL}".')
  .describe('Only the approval service reads it.');

const secrets = (example: string) =>
  z
    .string()
    .regex(
      /^\$\{[A-Za-z_]\w*\}( \$\{[A-Za-z_]\w*\})*$/,
      `must come from the environment, such as "\${${example}}".`,
    );

const slackId = (initials: string, advice: string) =>
  z.string().regex(new RegExp(`^[${initials}][A-Z0-9]{2,30}$`), `must be ${advice}, and not a name.`);

const events = z
  .array(z.enum(NOTICE_TYPES))
  .min(1, 'must name at least one. Leave it out to get the usual ones.');

const shared = {
  roles: z.array(name).default([]).describe('Gets what is meant for any of these roles.'),
  people: z
    .array(personName)
    .default([])
    .describe('Gets what is meant for these people as requesters or recovery owners.'),
  requesters: z.boolean().default(false).describe('Gets what is meant for any requester.'),
  confirmation_links: z
    .boolean()
    .default(false)
    .describe('Gets links that confirm as the customer. Only for a webhook that serves only `requesters`.'),
  events: events.default([...DEFAULT_NOTICE_TYPES]),
  include_private: z
    .boolean()
    .default(false)
    .describe('Also sends targets, summaries, arguments and reasons.'),
};

const channelSchema = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('webhook'),
    url,
    ...shared,
    secret: secrets('HOOK_SECRET').describe('A whsec_ key. While rotating, several with spaces between.'),
  }),
  z.strictObject({ type: z.literal('slack'), url, ...shared }),
  z.strictObject({
    type: z.literal('slack_app'),
    channel: slackId('CG', "the channel's ID, such as C0123ABCD"),
    token: z
      .string()
      .regex(/^\$\{[A-Za-z_]\w*\}$/, 'must come from the environment, such as "${SLACK_BOT_TOKEN}".')
      .describe("The app's bot token."),
    signing_secret: secrets('SLACK_SIGNING_SECRET').describe('While rotating, several with spaces between.'),
    url: z
      .string()
      .regex(/^(https?:\/\/|\$\{)/, 'must be an https:// address.')
      .default('https://slack.com/api')
      .describe("Where Slack's Web API is."),
    ...shared,
    events: events.default([...NOTICE_TYPES]),
  }),
]);

export const slackAccountSchema = z
  .strictObject({
    team: slackId('TE', 'the ID of a workspace or an organisation, such as T0123ABCD'),
    user: slackId('UW', "a member's ID, such as U0123ABCD"),
    generation: z.int().min(1).default(1).describe('Raise it to let them vote again after a revocation.'),
  })
  .describe("The Slack account whose presses are this person's votes.");

export const notificationsSchema = section(z.record(name, channelSchema), {}).describe(
  'Channels that tell people when they are needed, by name.',
);
