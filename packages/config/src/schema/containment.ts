import { durationSchema } from '@countersign/core/duration-schema';
import * as z from 'zod';
import { name, template } from './common.ts';
import { ruleSchema, type Rule } from './policy.ts';

export const limitSchema = z.strictObject({
  name,
  actions: z.array(name).min(1),
  per: template.optional().describe('What to group by. Without it there is one total.'),
  sum: template
    .regex(/\{\{/, 'must hold an expression in braces, such as "{{ args.amount_cents }}".')
    .optional()
    .describe(
      'What each proposal adds, or each target if it uses `target`. Without it proposals are counted.',
    ),
  max: z.number().min(0),
  window: durationSchema,
  then: z
    .enum(['deny', 'ask'])
    .optional()
    .describe('What becomes of a proposal that would pass `max`. The default is deny.'),
  ...ruleSchema.pick({
    role: true,
    quorum: true,
    by: true,
    proof: true,
    expires: true,
    remind: true,
    escalate: true,
    slack: true,
  }).shape,
});

export type Limit = z.output<typeof limitSchema>;

export const isBudget = ({ then }: Limit): boolean => then === 'ask';

/** The rule that a limit acts as once it is used up. */
export const ruleOfLimit = ({ actions, per, sum, max, window, then = 'deny', ...asking }: Limit): Rule => ({
  ...asking,
  when: true,
  then,
  shadow: false,
});

/** All that a requirement can come from. No two of them have one name. */
export const rulesAndBudgetsOf = (document: {
  readonly policy: readonly Rule[];
  readonly limits: readonly Limit[];
}): Rule[] => [...document.policy, ...document.limits.filter(isBudget).map(ruleOfLimit)];

const TRIGGERS = [
  'version_mismatch',
  'validation_failure',
  'authorization_error',
  'platform_warning',
  'unknown_target',
  'too_many_retries',
  'missing_rollback',
] as const;

export type Trigger = (typeof TRIGGERS)[number];

const scopeField = z.enum(['agent', 'task', 'action', 'connection', 'target']);

export const breakerSchema = z.strictObject({
  trigger: z.enum(TRIGGERS),
  name: name.optional(),
  threshold: z.int().min(1).max(1000).optional(),
  window: durationSchema.optional(),
  scope: z
    .union([scopeField, z.enum(['all', 'narrowest']), z.array(scopeField)])
    .default('agent')
    .describe('What is counted together, and then stopped.'),
  lenient: z
    .boolean()
    .default(false)
    .describe('Does not count a failed check, or proposing again after a denial, a stop or an edit.'),
  shadow: z.boolean().default(false).describe('Records that it would have tripped, and stops nothing.'),
});

export type BreakerDefinition = z.output<typeof breakerSchema>;

export const DEFAULT_BREAKERS = TRIGGERS.map((trigger) => ({
  trigger,
  scope: 'narrowest' as const,
  lenient: true,
}));

export const retentionSchema = z.strictObject({
  read_results: z
    .union([durationSchema, z.literal('forever')])
    .default('24h')
    .describe('How long the results of reads are kept.'),
  payloads: z
    .union([durationSchema, z.literal('forever')])
    .default('forever')
    .describe('How long all other private payloads are kept once an operation has ended.'),
});
