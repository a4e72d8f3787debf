import { targetPattern } from '@countersign/config';
import { STANDING_LAPSES } from '@countersign/core';
import { durationSchema } from '@countersign/core/duration-schema';
import * as z from 'zod';
import { json, time } from './proposal-schema.ts';

const MAX_PATTERNS = 20;
export const MAX_CONDITION_LENGTH = 1000;

export const standingRequestSchema = z
  .strictObject({
    for: durationSchema.describe("How long it lasts from this vote, at most the rule's `max`."),
    uses: z
      .int('must be a whole number')
      .min(1, 'must be at least 1')
      .optional()
      .describe('How many later writes it may cover.'),
    targets: z
      .array(targetPattern)
      .min(1)
      .max(MAX_PATTERNS, `must be at most ${MAX_PATTERNS} patterns`)
      .optional()
      .describe("Patterns within the agent's scope. The default is this proposal's own targets."),
    when: z
      .string()
      .trim()
      .min(1)
      .max(MAX_CONDITION_LENGTH)
      .optional()
      .describe('A CEL expression, as in a rule, that must hold of each write.'),
  })
  .describe('Also approves the same again, where the rule offers that.');

const names = z.array(z.string()).readonly();

const forStaff = z.object({
  agent: z.string(),
  onBehalfOf: z.string().nullable(),
  context: z.record(z.string(), json),
  rules: names.describe('The rules that it meets.'),
  covers: z.string().describe('Which writes it covers, in words.'),
  terms: z
    .array(z.object({ by: z.string(), targets: names.optional(), when: z.string().optional() }))
    .describe('A write must keep to those of every giver.'),
  usedBy: names.describe('The proposals that used it, newest first. At most the last 100.'),
});

export const standingSchema = z
  .object({
    id: z.string(),
    proposalId: z.string().describe('The proposal with whose approval it was given.'),
    action: z.string(),
    summary: z.string().describe('Of that proposal.'),
    givenBy: names,
    givenAt: time,
    expiresAt: time,
    used: z.int(),
    usesLeft: z.int().nullable().describe('Null if only time bounds it.'),
  })
  .extend(forStaff.partial().shape)
  .meta({ id: 'StandingApproval' });

export type StandingView = z.output<typeof standingSchema>;

export const endedStandingSchema = z.object({ id: z.string(), endedAs: z.enum(STANDING_LAPSES) });
