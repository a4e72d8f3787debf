import { invalidRequest, MAX_PLAN_STEPS, MAX_PLAN_WEIGHT, PLAN_ACTION, weightOf } from '@countersign/core';
import type { Refusal } from '@countersign/core';
import * as z from 'zod';
import { keySchema, proposalRequestSchema, submissionOf } from '../proposal-request.ts';
import type { Submission } from '../submission.ts';

const { action, args, repeats, source, confirmed, approved } = proposalRequestSchema.shape;

export const planRequestSchema = z.strictObject({
  steps: z
    .array(z.strictObject({ action, args }))
    .min(1)
    .max(MAX_PLAN_STEPS)
    .describe(
      'Writes, in order. An argument may be `{"$step": 0, "path": "id"}`, a field of an earlier result.',
    ),
  onFailure: z
    .enum(['stop', 'undo'])
    .default('stop')
    .describe('With `undo`, a failure proposes undoing the steps that ran, the last one first.'),
  key: keySchema.optional().describe('Names the plan. Send the same key again when you retry.'),
  repeats,
  source,
  confirmed,
  approved,
});

export type PlanRequest = z.output<typeof planRequestSchema>;

/** A plan as `propose` takes it. */
export function planSubmissionOf(
  sender: Parameters<typeof submissionOf>[0],
  { steps, onFailure, ...rest }: PlanRequest,
  traceparent?: string,
): Submission {
  const asked = { steps, onFailure };
  return {
    ...submissionOf(sender, { ...rest, action: PLAN_ACTION, args: asked }, traceparent),
    isPlan: true,
  };
}

export const askedOf = (submission: Submission) =>
  submission.args as unknown as Pick<PlanRequest, 'steps' | 'onFailure'>;

export const TOO_LARGE = `A plan's steps may take at most ${MAX_PLAN_WEIGHT / 1024 / 1024} MiB together, with the state that they show. Split it.`;

export function reasonToRefusePlan({
  key,
  repeats: inPlaceOfKey,
  args: asked,
}: Submission): Refusal | undefined {
  if (typeof key !== 'string' && !inPlaceOfKey)
    return invalidRequest('A plan needs a `key` that names it. Send the same key again when you retry.');
  return weightOf(asked) > MAX_PLAN_WEIGHT ? { code: 'too_large', message: TOO_LARGE } : undefined;
}
