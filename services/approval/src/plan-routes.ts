import { ok, type Result } from '@countersign/core';
import {
  findVisiblePlan,
  MAX_REASON_LENGTH,
  planReplyAfterWait,
  planSchema,
  reasonText,
  routeOf,
  waitQuery,
} from '@countersign/http';
import type { Reply, Route, Wait } from '@countersign/http';
import type { LoadedProposal } from '@countersign/log';
import * as z from 'zod';
import type { Approval } from './approval.ts';
import { approve, reject } from './decisions.ts';
import { proofSchema } from './signed-votes.ts';

const route = routeOf<Approval>();
const decides = { method: 'POST', access: 'person', query: waitQuery, reply: planSchema } as const;

async function decideOn(
  approval: Approval,
  request: Wait & { readonly id: string },
  decide: () => Promise<Result<LoadedProposal>>,
): Promise<Result<Reply>> {
  const found = await findVisiblePlan(approval, request.principal, request.id);
  const decided = found.ok ? await decide() : found;
  return decided.ok ? ok(await planReplyAfterWait(approval, decided.value, request)) : decided;
}

export const PLAN_DECISION_ROUTES: readonly Route<Approval>[] = [
  route({
    ...decides,
    name: 'approvePlan',
    path: '/v1/plans/{id}/approve',
    summary: 'Vote for every step of one exact plan',
    body: z.strictObject({
      digest: z.string().max(200).describe('The digest that was shown.'),
      comment: z.string().max(MAX_REASON_LENGTH).optional(),
      proof: proofSchema.optional(),
    }),
    handle: (approval, request) =>
      decideOn(approval, request, () => approve(approval, request, request.body)),
  }),
  route({
    ...decides,
    name: 'rejectPlan',
    path: '/v1/plans/{id}/reject',
    summary: 'Reject a plan, with a reason that the agent reads',
    body: z.strictObject({ reason: reasonText }),
    handle: (approval, request) =>
      decideOn(approval, request, () => reject(approval, request, request.body.reason)),
  }),
];
