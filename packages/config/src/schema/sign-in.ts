import { durationSchema } from '@countersign/core/duration-schema';
import * as z from 'zod';
import { name } from './common.ts';

const word = z.string().min(1).max(255);

const oidcSchema = z.strictObject({
  issuer: z
    .string()
    .regex(
      /^(https:\/\/[^\s?#@]+|http:\/\/(127\.0\.0\.1|localhost)(:\d+)?(\/[^\s?#]*)?)$/,
      "must be the provider's https address, such as https://login.example.com",
    ),
  client_id: word,
  client_secret: z
    .string()
    .regex(/^\$\{[A-Za-z_]\w*\}$/, 'must name a variable, such as "${OIDC_CLIENT_SECRET}"')
    .describe('Only the approval service reads it.'),
  client_auth: z
    .enum(['basic', 'post'])
    .optional()
    .describe('How the secret is sent. The default is post if the provider lists that, and otherwise basic.'),
  hosted_domains: z
    .array(
      z.string().regex(/^[a-z0-9-]+(\.[a-z0-9-]+)+$/, 'must be a domain in lower case, such as example.com'),
    )
    .min(1, 'must list at least one domain')
    .optional()
    .describe('Required for Google: the Workspace domains whose accounts may sign in.'),
  scopes: z.array(word).default(['email', 'profile']).describe('Asked for besides openid.'),
  name_claim: word
    .default('email')
    .describe("The claim that is a person's name here. An email must be verified."),
  groups_claim: word.default('groups'),
  groups: z.record(word, z.array(name)).default({}).describe("The roles of each of the provider's groups."),
});

export const signInSchema = z
  .strictObject({
    session: durationSchema.optional().describe('How long a sign-in lasts. The default is 8h.'),
    oidc: oidcSchema.optional(),
  })
  .optional();
