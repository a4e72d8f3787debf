import { EFFECTS, parseDurationMs, type JsonObject } from '@countersign/core';
import { durationSchema } from '@countersign/core/duration-schema';
import * as z from 'zod';
import { expression, json, name, personName, template, variableName } from './common.ts';

const conditionKeys = {
  done_when: expression.optional().describe('True of a reply that shows the request was carried out.'),
  failed_when: expression.optional().describe('True of a reply that shows the request had no effect.'),
};

const lookUpKeys = {
  ...conditionKeys,
  connection: name.optional().describe("Another connection than the action's."),
  absent_when: expression.optional().describe('Treats the reply, `result`, as "not there".'),
};

// The other keys of a step belong to its connector, and are checked once the connection is known.
const stepKeys = {
  apply: conditionKeys,
  reconcile: {
    ...lookUpKeys,
    found_when: expression.optional().describe('True of a reply that shows the write.'),
  },
  observe: {
    ...lookUpKeys,
    bind: z.array(z.string().min(1)).min(1).optional().describe('The fields to keep, show and bind.'),
    recheck: z
      .array(z.string().min(1))
      .min(1)
      .optional()
      .describe(
        'Fields that may move after an approval. Checks and rules run on them again before the write.',
      ),
    each: expression.optional().describe('A list. One look-up is made for each `item`.'),
    when: expression.optional().describe('When this is false the observation is null.'),
  },
};

export const SHARED_STEP_KEYS = {
  apply: Object.keys(stepKeys.apply),
  reconcile: Object.keys(stepKeys.reconcile),
  observe: Object.keys(stepKeys.observe),
};

const check = z.strictObject({
  require: expression,
  else: name.describe('The code of the denial.'),
  message: template.optional().describe('What the agent is told.'),
});

/** Stands for the connection of an action that names none. Only one that its agent performs may do so. */
export const NO_CONNECTION = '';

const DEFAULT_LEASE = '10m';

export const actionSchema = z.strictObject({
  description: z.string().optional(),
  effect: z.enum(EFFECTS),
  performed_by: z
    .enum(['executor', 'agent'])
    .optional()
    .describe('With `agent`, the agent keeps the credential, performs the action and reports the outcome.'),
  lease: durationSchema
    .optional()
    .describe(
      `How long the agent has to report, before the outcome is unknown. By default ${DEFAULT_LEASE}.`,
    ),
  connection: name.optional().transform((named) => named ?? NO_CONNECTION),
  args: z
    .record(z.string(), json)
    .default({ type: 'object', properties: {} })
    .describe('A JSON Schema. Undeclared arguments are refused.'),
  target: z.union([template, z.array(template).min(1)]).describe('What is scoped, held and stopped.'),
  key: template.optional().describe('Derives the idempotency key, which then holds across agents.'),
  let: z.record(variableName, json).default({}).describe('Named values, worked out when first used.'),
  observe: z.record(variableName, z.object(stepKeys.observe).catchall(json)).default({}),
  version: template.optional().describe("Compared with a proposal's expectedVersion."),
  checks: z.array(check).default([]).describe('The first that fails denies.'),
  summary: template.optional(),
  diff: z.strictObject({ before: json, after: json }).optional(),
  fold: z
    .array(z.string().min(1))
    .optional()
    .describe('Arguments that the inbox folds, because the summary or the diff tells them already.'),
  apply: z.object(stepKeys.apply).catchall(json).optional(),
  result: json.optional().describe("What is kept of the target's reply, and returned to the agent."),
  reference: template.optional().describe("The platform's own id for what was done."),
  reconcile: z.object(stepKeys.reconcile).catchall(json).optional(),
  settles_within: durationSchema
    .optional()
    .describe('A write that reconcile cannot find by then never happened.'),
  verify: expression
    .optional()
    .describe('Must be true of `after`, the state read back after the write, or the outcome is unknown.'),
  undo: z
    .strictObject({ action: name, args: z.record(z.string(), json).default({}), when: expression.optional() })
    .optional(),
  recovery: z.strictObject({ owner: personName.optional(), instructions: template.min(1) }).optional(),
  expose: z
    .array(z.enum(['summary', 'observed', 'request', 'drift']))
    .default([])
    .describe('What agents may see besides the outcome.'),
  claims: z.array(z.string().min(1)).default([]).describe('Phrases that say this effect has happened.'),
  preview: z.boolean().default(false).describe('Reviewed, but never executed.'),
  manual: z.boolean().default(false).describe('A person performs it and records the outcome.'),
});

export type ActionDefinition = z.output<typeof actionSchema>;
export type ObserveStep = ActionDefinition['observe'][string];

export const leaseMsOf = ({ lease = DEFAULT_LEASE }: ActionDefinition): number => parseDurationMs(lease);

/** The part of a step that its connector reads. */
export const connectorPartOf = (step: object, place: keyof typeof SHARED_STEP_KEYS): JsonObject =>
  Object.fromEntries(Object.entries(step).filter(([key]) => !SHARED_STEP_KEYS[place].includes(key)));
