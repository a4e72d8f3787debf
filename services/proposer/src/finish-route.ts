import { currentRevisionOf, findProposal, ok, openReportOf, operationStream } from '@countersign/core';
import type { Operation, Refusal } from '@countersign/core';
import { json, proposalSchema, routeOf } from '@countersign/http';
import { findVisible } from '@countersign/identity';
import { commandProposal } from '@countersign/log';
import * as z from 'zod';
import { refuseWithProposal, viewNow } from './performing.ts';
import type { Proposer } from './proposer.ts';

const WAIT_MS = 10_000;

const DELAYED: Refusal = {
  code: 'finish_delayed',
  message: 'The report is recorded, but no executor has acted on it yet. It is safe to send it again.',
};

export const finishRoute = routeOf<Proposer>()({
  name: 'finish',
  method: 'POST',
  path: '/v1/proposals/{id}/finish',
  summary: 'Report what came of an action that the agent has started',
  access: 'agent',
  body: z.strictObject({
    outcome: z.enum(['done', 'none', 'unknown']).describe('Say `none` only if it certainly had no effect.'),
    result: json.optional().describe('It is recorded privately, unless it is too large.'),
  }),
  reply: proposalSchema,
  async handle(proposer, request) {
    const { principal, configuration, body, signal } = request;
    const found = await findVisible(proposer, principal, request.id);
    if (!found.ok) return found;
    const named = found.value;
    const { id } = currentRevisionOf(named.operation, named.proposal);
    const reported = await commandProposal(proposer, id, {
      type: 'ReportOutcome',
      outcome: body.outcome,
      result:
        body.result === undefined ? undefined : proposer.connections.for(configuration).scrub(body.result),
    });
    if (!reported.ok) return refuseWithProposal(proposer, request, named, reported.reason);

    const awaited = openReportOf(reported.value.proposal);
    const isSettled = (operation: Operation) => {
      const { outcome, isOpen } = findProposal(operation, id)?.handover?.report ?? {};
      return isOpen === false && (outcome === awaited || awaited === 'unknown');
    };
    const stream = operationStream(named.operationId);
    const operation = awaited
      ? await proposer.watcher.until(stream, isSettled, { waitMs: WAIT_MS, signal })
      : reported.value.operation;
    const now = { ...named, operation };
    if (awaited && !isSettled(operation)) return refuseWithProposal(proposer, request, now, DELAYED);
    return ok({ body: await viewNow(proposer, request, now) });
  },
});
