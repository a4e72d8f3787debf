import * as z from 'zod';
import { json, proposalSchema } from './proposal-schema.ts';

const { successor, changes, note, replayed, ...proposal } = proposalSchema.shape;
const { action, args, performedBy, target, effect, connection, attempts, ...head } = proposal;
const names = z.array(z.string()).readonly();

const step = z
  .object(proposal)
  .partial()
  .extend({
    index: z.int().describe('Counted from 0, as in `$step`.'),
    id: z.string().optional().describe("Of the step's own proposal, once its turn has come."),
    status: z
      .string()
      .describe("Its proposal's status. Before it has one, `planned`, `skipped` or `denied`."),
    final: z.boolean(),
    outcome: proposal.outcome,
    action,
    args: z
      .record(z.string(), json)
      .nullable()
      .describe('A value from a result is `{$step, path}` until it is known.'),
    references: z
      .array(z.object({ arg: z.string(), step: z.int(), path: z.string() }))
      .optional()
      .describe('The arguments that come from results. Elsewhere in the step, each reads as `__step0.id__`.'),
    unseen: z
      .object({ observations: names, checks: names })
      .optional()
      .describe('What depends on those arguments, and so is first read and checked at its turn.'),
    after: z
      .array(z.int())
      .optional()
      .describe('The earlier steps that write to its targets. What it shows is the state from before them.'),
    undo: z
      .object({
        id: z.string().optional(),
        status: z.string(),
        final: z.boolean(),
        outcome: proposal.outcome,
      })
      .optional()
      .describe('The latest proposal to undo it, or the status `not_undoable`.'),
  });

export const planSchema = z
  .object(head)
  .extend({
    outcome: z.enum(['none', 'done', 'partial', 'unknown']),
    onFailure: z.enum(['stop', 'undo']).optional(),
    failedStep: z
      .int()
      .optional()
      .describe('The index of the step that was denied, or the first that did not run.'),
    steps: z.array(step),
    replayed,
  })
  .meta({ id: 'Plan' });

export type PlanView = z.output<typeof planSchema>;
