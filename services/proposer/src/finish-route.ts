import { currentRevisionOf, findProposal, ok, openReportOf, operationStream } from '@countersign/core';
import type { Operation, Outcome, Refusal } from '@countersign/core';
import { json, proposalSchema, routeOf } from '@countersign/http';
import { findVisible } from '@countersign/identity';
import { commandProposal } from '@countersign/log';
import * as z from 'zod';
import { replyWithProposal, type PerformerCall } from './performing.ts';
import type { Proposer } from './proposer.ts';

const WAIT_MS = 10_000;

const DELAYED: Refusal = {
  code: 'finish_delayed',
  message: 'The report is recorded, but no executor has acted on it yet. It is safe to send it again.',
};

const replyOnceSettled = (proposer: Proposer, call: PerformerCall, awaited: Outcome) => async () => {
  const isSettled = (operation: Operation) => {
    const { outcome, isOpen } = findProposal(operation, call.currentId)?.handover?.report ?? {};
    return isOpen === false && (outcome === awaited || awaited === 'unknown');
  };
  const waiting = { waitMs: WAIT_MS, signal: call.signal };
  const operation = await proposer.watcher.until(operationStream(call.operationId), isSettled, waiting);
  return replyWithProposal(proposer, call, operation, isSettled(operation) ? undefined : DELAYED);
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
  async handle(proposer, { principal, configuration, id, body, signal }) {
    const named = await findVisible(proposer, principal, id);
    if (!named.ok) return named;
    const { operationId, operation, proposal } = named.value;
    const found = await findVisible(proposer, principal, currentRevisionOf(operation, proposal).id);
    if (!found.ok) return found;
    const call = {
      principal,
      configuration,
      signal,
      operationId,
      namedId: id,
      currentId: found.value.proposal.id,
    };
    const reported = await commandProposal(proposer, call.currentId, {
      type: 'ReportOutcome',
      outcome: body.outcome,
      result: body.result && proposer.connections.for(configuration).scrub(body.result),
    });
    if (!reported.ok) {
      const now = await proposer.reader.load(operationStream(operationId));
      return replyWithProposal(proposer, call, now, reported.reason);
    }
    const awaited = openReportOf(reported.value.proposal);
    return awaited
      ? ok({ later: replyOnceSettled(proposer, call, awaited) })
      : replyWithProposal(proposer, call, reported.value.operation);
  },
});
