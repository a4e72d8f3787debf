import { currentRevisionOf, findProposal, isFinal, ok, openReportOf } from '@countersign/core';
import { operationStream, recordedAuthority } from '@countersign/core';
import type { Operation, Outcome, Proposal, Refusal } from '@countersign/core';
import { json, proposalSchema, routeOf } from '@countersign/http';
import type { AgentPrincipal } from '@countersign/identity';
import { commandProposal, loadProposal } from '@countersign/log';
import * as z from 'zod';
import {
  claimSchema,
  findPerformed,
  hashClaim,
  replyWithProposal,
  type PerformerCall,
} from './performing.ts';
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

/** A caller who never heard the answer may report while its request is open, and no grant must follow that. */
async function withdrawRequest(proposer: Proposer, { id, handover }: Proposal, claimHash: string) {
  if (handover?.isGranted || handover?.request?.claimHash !== claimHash) return;
  await commandProposal(proposer, id, {
    type: 'EndStartRequest',
    requestNumber: handover.requestCount,
    // After `caller_left`, a call that still waits for this request would make it again.
    cause: 'delayed',
  });
}

/** The token that proposed can report on what it was told to start, even if its agent has since lost the action or the target. */
async function reporterOn(
  proposer: Proposer,
  id: string,
  principal: AgentPrincipal,
): Promise<AgentPrincipal> {
  const named = await loadProposal(proposer.watcher, id);
  if (!named || named.proposal.facts.tokenIds[0] !== principal.tokenIds[0]) return principal;
  const { status, handover, details } = currentRevisionOf(named.operation, named.proposal);
  if (!handover?.isGranted || isFinal(status) || !details) return principal;
  return { ...principal, caller: recordedAuthority(details, details.action) };
}

export const finishRoute = routeOf<Proposer>()({
  name: 'finish',
  method: 'POST',
  path: '/v1/proposals/{id}/finish',
  summary: 'Report what came of an action that the agent has started',
  access: 'agent',
  body: z.strictObject({
    outcome: z.enum(['done', 'none', 'unknown']).describe('Say `none` only if it certainly had no effect.'),
    result: json.optional().describe('It is recorded privately, unless it is too large.'),
    claim: claimSchema.describe(
      'The claim of a start. The report then counts only if that attempt got the start.',
    ),
  }),
  reply: proposalSchema,
  async handle(proposer, { principal: sender, configuration, id, body, signal }) {
    const principal = await reporterOn(proposer, id, sender);
    const found = await findPerformed(proposer, id, { principal, configuration, signal });
    if (!found.ok) return found;
    const { call, current } = found.value;
    const claimHash = body.claim && hashClaim(proposer, call, body.claim);
    if (claimHash) await withdrawRequest(proposer, current, claimHash);
    const reported = await commandProposal(proposer, call.currentId, {
      type: 'ReportOutcome',
      outcome: body.outcome,
      claimHash,
      result: body.result && proposer.connections.for(configuration).scrub(body.result),
    });
    if (!reported.ok) {
      const now = await proposer.reader.load(operationStream(call.operationId));
      return replyWithProposal(proposer, call, now, reported.reason);
    }
    const awaited = openReportOf(reported.value.proposal);
    return awaited
      ? ok({ later: replyOnceSettled(proposer, call, awaited) })
      : replyWithProposal(proposer, call, reported.value.operation);
  },
});
