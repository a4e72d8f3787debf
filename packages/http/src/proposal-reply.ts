import { fillVariables, type Configuration, type Environment } from '@countersign/config';
import {
  currentRevisionOf,
  fail,
  findProposal,
  isFinal,
  isPerformedByAgent,
  NO_SUCH_PROPOSAL,
  ok,
  operationStream,
} from '@countersign/core';
import type { Operation, Status } from '@countersign/core';
import { viewProposal, type ViewRequest } from '@countersign/identity';
import { asItStands, unabridged, type LoadedProposal, type LogWatcher } from '@countersign/log';
import type { ServiceContext } from '@countersign/service';
import * as z from 'zod';
import type { ProposalView } from './proposal-schema.ts';
import type { Reply } from './route.ts';

export const MAX_WAIT_SECONDS = 300;
export const MAX_REASON_LENGTH = 10_000;

export const waitQuery = z.strictObject({
  wait: z.coerce
    .number()
    .min(0)
    .default(0)
    .describe(
      `Seconds to hold the reply until the proposal is final or unknown, or is approved for its agent to perform. Cut to ${MAX_WAIT_SECONDS}.`,
    ),
});

export const reasonText = z.string().trim().min(1, 'must not be empty.').max(MAX_REASON_LENGTH);

export interface HttpService extends ServiceContext {
  readonly watcher: LogWatcher;
  readonly environment: Environment;
  /** Where this process listens, such as `http://127.0.0.1:7411`. */
  readonly ownUrl: () => string;
}

/** The origin that users see, without a final slash. */
export const publicUrlOf = ({ environment, ownUrl }: HttpService, { document }: Configuration): string =>
  document.public_url ? fillVariables(document.public_url, environment).replace(/\/$/, '') : ownUrl();

export interface Wait extends ViewRequest {
  readonly query: { readonly wait: number };
  readonly signal: AbortSignal;
}

interface Wanted {
  readonly alsoUntil?: Status;
  /** It is kept during the wait, so it must not refer to the request or the proposal. */
  readonly replyOf?: (view: ProposalView) => Reply;
}

function isSettled(operation: Operation, proposalId: string, { alsoUntil }: Wanted): boolean {
  const proposal = findProposal(operation, proposalId);
  if (!proposal) return true;
  const current = currentRevisionOf(operation, proposal);
  const { status } = current;
  if (status === 'approved' && isPerformedByAgent(current)) return true;
  return isFinal(status) || status === 'unknown' || status === alsoUntil;
}

async function replyNow(
  { names, watcher }: HttpService,
  found: LoadedProposal,
  request: ViewRequest,
  { replyOf }: Wanted,
): Promise<Reply> {
  const view = viewProposal(names, await asItStands(watcher, await unabridged(watcher, found)), request);
  return replyOf?.(view) ?? { body: view };
}

/** It is given only ids, since thousands of requests may wait and their proposals may be large. */
const replyLater =
  (service: HttpService, operationId: string, proposalId: string, request: Wait, wanted: Wanted) =>
  async () => {
    const operation = await service.watcher.until(
      operationStream(operationId),
      (state) => isSettled(state, proposalId, wanted),
      { waitMs: Math.min(request.query.wait, MAX_WAIT_SECONDS) * 1000, signal: request.signal },
    );
    const proposal = findProposal(operation, proposalId);
    return proposal
      ? ok(await replyNow(service, { operationId, operation, proposal }, request, wanted))
      : fail(NO_SUCH_PROPOSAL);
  };

/** The proposal as the caller may see it, after any wait that they asked for. */
export async function replyAfterWait(
  service: HttpService,
  found: LoadedProposal,
  { principal, configuration, query, signal }: Wait,
  wanted: Wanted = {},
): Promise<Reply> {
  const { operationId, operation, proposal } = found;
  const request = { principal, configuration, query, signal };
  return query.wait === 0 || isSettled(operation, proposal.id, wanted)
    ? replyNow(service, found, request, wanted)
    : { later: replyLater(service, operationId, proposal.id, request, wanted) };
}
