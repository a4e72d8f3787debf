import { NOTICE_TYPES } from '@countersign/core';
import * as z from 'zod';
import { name, personName, section } from './common.ts';

const shared = {
  url: z
    .string()
    .regex(/\$\{[A-Za-z_]\w*\}/, 'must come from the environment, such as "${HOOK_URL}".')
    .describe('Only the approval service reads it.'),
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
  events: z
    .array(z.enum(NOTICE_TYPES))
    .min(1, 'must name at least one. Leave it out to get them all.')
    .default([...NOTICE_TYPES]),
  include_private: z
    .boolean()
    .default(false)
    .describe('Also sends targets, summaries, arguments and reasons.'),
};

const channelSchema = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('webhook'),
    ...shared,
    secret: z
      .string()
      .regex(
        /^\$\{[A-Za-z_]\w*\}( \$\{[A-Za-z_]\w*\})*$/,
        'must come from the environment, such as "${HOOK_SECRET}".',
      )
      .describe('A whsec_ key. While rotating, several with spaces between.'),
  }),
  z.strictObject({ type: z.literal('slack'), ...shared }),
]);

export const notificationsSchema = section(z.record(name, channelSchema), {}).describe(
  'Channels that tell people when they are needed, by name.',
);
