import { ok, type Result } from '@countersign/core';
import {
  MAX_REASON_LENGTH,
  proposalSchema,
  reasonText,
  routeOf,
  replyAfterWait,
  standingRequestSchema,
  waitQuery,
} from '@countersign/http';
import type { Reply, Route, Wait } from '@countersign/http';
import { commandProposal, type LoadedProposal } from '@countersign/log';
import * as z from 'zod';
import type { Approval } from './approval.ts';
import { approve, reject } from './decisions.ts';
import { proofSchema } from './signed-votes.ts';

const route = routeOf<Approval>();
const decides = { method: 'POST', query: waitQuery, reply: proposalSchema } as const;

async function replyWith(
  approval: Approval,
  decided: Result<LoadedProposal>,
  request: Wait,
): Promise<Result<Reply>> {
  return decided.ok ? ok(await replyAfterWait(approval, decided.value, request)) : decided;
}

export const DECISION_ROUTES: readonly Route<Approval>[] = [
  route({
    ...decides,
    name: 'approve',
    path: '/v1/proposals/{id}/approve',
    summary: 'Vote for one exact proposal',
    access: 'person',
    body: z.strictObject({
      digest: z.string().max(200).describe('The digest that was shown.'),
      comment: z.string().max(MAX_REASON_LENGTH).optional(),
      proof: proofSchema.optional(),
      standing: standingRequestSchema.optional(),
    }),
    handle: async (approval, request) =>
      replyWith(approval, await approve(approval, request, request.body), request),
  }),
  route({
    ...decides,
    name: 'reject',
    path: '/v1/proposals/{id}/reject',
    summary: 'Reject a proposal, with a reason that the agent reads',
    access: 'person',
    body: z.strictObject({ reason: reasonText }),
    handle: async (approval, request) =>
      replyWith(approval, await reject(approval, request, request.body.reason), request),
  }),
  route({
    ...decides,
    name: 'resolve',
    path: '/v1/proposals/{id}/resolve',
    summary: 'Record what really happened to an unknown write',
    access: 'operator',
    body: z.strictObject({
      outcome: z.enum(['done', 'none']),
      reason: reasonText,
      reference: z.string().max(2048).optional().describe("The platform's own id for what was done."),
    }),
    async handle(approval, request) {
      const { outcome, reason, reference } = request.body;
      const command = {
        type: 'ResolveOutcome',
        by: request.principal.name,
        outcome,
        reason,
        reference,
      } as const;
      return replyWith(approval, await commandProposal(approval, request.id, command), request);
    },
  }),
];
