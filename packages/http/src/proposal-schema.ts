import {
  AUTHORISATION_KINDS,
  CAUSE_KINDS,
  EFFECTS,
  PERFORMERS,
  STATUSES,
  type Json,
} from '@countersign/core';
import * as z from 'zod';

export const json = z.unknown() as z.ZodType<Json>;
export const time = z.iso.datetime();

const changes = z
  .array(z.object({ path: z.string(), before: json.optional(), after: json.optional() }))
  .readonly();
const names = z.array(z.string()).readonly();

const forEveryone = z.object({
  id: z.string(),
  status: z
    .string()
    .describe(`Branch on final and outcome, since more may come. Today: ${STATUSES.join(', ')}.`),
  final: z.boolean(),
  outcome: z.enum(['none', 'done', 'partial', 'unknown']).describe('Only a plan can be `partial`.'),
  digest: z.string(),
  action: z.string().nullable(),
  performedBy: z
    .enum(PERFORMERS)
    .describe('For `agent`, what ran and its outcome are only what the agent says.'),
  args: z.record(z.string(), json).nullable(),
  proposedAt: time,
  updatedAt: time,
  expiresAt: time.optional(),
  erased: z.enum(['result', 'all']).optional(),
  stepActions: z
    .array(z.string().nullable())
    .readonly()
    .optional()
    .describe('Present if it is a plan, which `/v1/plans/{id}` shows whole.'),
  step: z
    .object({ planId: z.string(), index: z.int() })
    .optional()
    .describe('Present if it is a step of a plan. The index counts from 0.'),
});

const forAgents = z.object({
  code: z.string(),
  message: z.string(),
  agent: z.string().describe("This and the next two are always there, except for a requester's token."),
  target: z.string().nullable().describe('The first of targets.'),
  targets: names,
  key: z.string(),
  result: json,
  reference: z.string().describe("The platform's own id for what was done."),
  revises: z.string(),
  supersededBy: z.string(),
  authorisedBy: z
    .object({
      kind: z.enum(AUTHORISATION_KINDS),
      id: z.string().optional().describe('Of the standing approval or the plan.'),
    })
    .describe('Why it may run. Missing until it is approved.'),
  summary: z.string().describe('This and the next three reach agents only where the action exposes them.'),
  observed: z.record(z.string(), json),
  request: z.record(z.string(), json),
  drift: changes,
});

const forStaff = z.object({
  undoes: z.string(),
  effect: z.enum(EFFECTS).nullable(),
  connection: z.string().nullable(),
  environment: z.string(),
  definitionHash: z.string(),
  owner: z.string().nullable(),
  onBehalfOf: z.string().nullable(),
  context: z.record(z.string(), json),
  source: z
    .object({ reference: z.string(), evidence: json.optional() })
    .nullable()
    .describe("The agent's claim."),
  editors: names,
  observedFrom: z.record(z.string(), json),
  mayMove: names.describe('The paths in `observed` that may move without voiding an approval.'),
  observedAtWrite: z.record(z.string(), json).describe('The state at the write, if such a field had moved.'),
  version: json,
  diff: z.object({ before: json, after: json }).nullable(),
  conditional: z
    .boolean()
    .describe('The target itself refuses the write if the state moves after the re-check.'),
  recovery: z.object({
    undoAction: z.string().nullable(),
    owner: z.string().nullable(),
    instructions: z.string().nullable(),
  }),
  requirements: z
    .array(
      z.object({
        rule: z.string(),
        role: z.string().nullable(),
        quorum: z.int(),
        byRequester: z.boolean(),
        proof: z.literal('passkey').optional(),
        escalate: z.object({ role: z.string(), afterMs: z.int() }).optional(),
        escalatedAtMs: z.int().optional().describe('Since then, the role under `escalate` counts too.'),
        slack: z.literal(true).optional(),
        limit: z
          .object({ max: z.number(), window: z.string() })
          .optional()
          .describe(
            'Present if a limit asks, since this would pass its budget. `rule` then names the limit.',
          ),
        standing: z
          .object({
            maxMs: z.int(),
            maxUses: z.int().optional(),
            covers: z.string().optional(),
            ruleHash: z.string(),
          })
          .optional()
          .describe('Present if a vote may also give a standing approval.'),
      }),
    )
    .readonly(),
  votes: z.array(
    z.object({
      by: z.string(),
      at: time,
      via: z.literal('slack').optional(),
      comment: z.string().optional(),
    }),
  ),
  approvedBy: names.describe('The people whose votes approved it, whatever came of it afterwards.'),
  allowedBy: names.describe('The rules that let it run without asking anyone.'),
  standingGivenBy: names.describe('The people whose standing approval let it run.'),
  endedBy: z
    .object({
      kind: z.string().describe(`More may come. Today: ${CAUSE_KINDS.join(', ')}.`),
      name: z.string().optional().describe('Of the person who rejected, withdrew or resolved it.'),
    })
    .describe('Missing while it is open, and if it simply ran.'),
  decidedBy: names.describe('Those who approved it, and then whoever rejected, withdrew or resolved it.'),
  attempts: z.int(),
  detail: z.string(),
  warnings: names,
  notices: names.describe('Worth knowing, though nothing is wrong: that an API is deprecated, for example.'),
  left: json.describe('The bound state as read back after the write.'),
});

const revision = forEveryone.extend(forAgents.partial().shape).extend(forStaff.partial().shape);

export const proposalSchema = revision
  .extend({
    replayed: z.boolean().optional(),
    note: z
      .string()
      .optional()
      .describe('For a repeat without a key: that nothing new was run, and how to ask for a second.'),
    successor: revision
      .optional()
      .describe('Of a superseded proposal, whose final, outcome and result are then its.'),
    changes: changes.optional().describe("How the successor's arguments differ."),
  })
  .meta({ id: 'Proposal' });

export type ProposalView = z.output<typeof proposalSchema>;
