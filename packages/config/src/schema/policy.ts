import { durationSchema } from '@countersign/core/duration-schema';
import * as z from 'zod';
import { expression, name } from './common.ts';

export const ruleSchema = z.strictObject({
  name,
  when: z.union([expression, z.boolean()]).default(true),
  then: z.enum(['allow', 'ask', 'deny']),
  role: name.optional().describe('Who is asked. The default is approver.'),
  quorum: z.int().min(1).optional().describe('How many people are asked. The default is 1.'),
  by: z.literal('requester').optional().describe('Asks the person whom the agent acts for.'),
  proof: z.literal('passkey').optional().describe('Counts only votes that are signed with a passkey.'),
  standing: z
    .strictObject({
      max: durationSchema.describe('The longest that one may last.'),
      uses: z.int().min(1).optional().describe('The most writes that one may cover.'),
      same: expression
        .optional()
        .describe('One covers the calls for which this has the same value, on any target.'),
      covers: z.string().min(1).max(200).optional().describe('What `same` means, in words for the approver.'),
    })
    .optional()
    .describe('Lets a vote also approve the same again, for a time.'),
  expires: durationSchema.optional().describe('Counted from the proposal. The default is 15m.'),
  remind: durationSchema.optional().describe('How often to remind those whose votes are missing.'),
  escalate: z
    .strictObject({ after: durationSchema, role: name })
    .optional()
    .describe('If votes are still missing after this long, this role is asked too.'),
  slack: z.boolean().optional().describe('Takes votes from Slack, if every rule that asks does.'),
  instead_of: z
    .array(name)
    .min(1)
    .optional()
    .describe('Rules that ask, and that do not count where this `allow` matches too.'),
  message: z.string().optional().describe('What the agent is told of a denial.'),
  shadow: z.boolean().default(false).describe('Records what the rule would have done, and changes nothing.'),
});

export const DEFAULT_EXPIRY = '15m';

export type Rule = z.output<typeof ruleSchema>;

/** Stands in where no rule matches. The brackets keep its name apart from any configured one. */
export const DEFAULT_RULE: Rule = { name: '(default)', when: true, then: 'ask', shadow: false };
