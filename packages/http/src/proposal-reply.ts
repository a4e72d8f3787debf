import { fillVariables, type Configuration, type Environment } from '@countersign/config';
import { currentRevisionOf, findProposal, isFinal, operationStream } from '@countersign/core';
import type { Operation, Status } from '@countersign/core';
import { viewProposal, type ViewRequest } from '@countersign/identity';
import { unabridged, type LoadedProposal, type LogWatcher } from '@countersign/log';
import type { ServiceContext } from '@countersign/service';
import { z } from 'zod';
import type { ProposalView } from './proposal-schema.ts';

const MAX_WAIT_SECONDS = 300;
export const MAX_REASON_LENGTH = 10_000;

export const waitQuery = z.strictObject({
  wait: z.coerce
    .number()
    .min(0)
    .default(0)
    .describe(
      `Seconds to hold the reply until the proposal is final or unknown. Cut to ${MAX_WAIT_SECONDS}.`,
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

/** The proposal as the caller may see it, after any wait that they asked for. */
export async function viewAfterWait(
  { names, watcher }: HttpService,
  found: LoadedProposal,
  request: Wait,
  alsoUntil?: Status,
): Promise<ProposalView> {
  const { operationId } = found;
  const latest = (operation: Operation) => findProposal(operation, found.proposal.id) ?? found.proposal;
  const isSettled = (operation: Operation) => {
    const { status } = currentRevisionOf(operation, latest(operation));
    return isFinal(status) || status === 'unknown' || status === alsoUntil;
  };
  const waitMs = Math.min(request.query.wait, MAX_WAIT_SECONDS) * 1000;
  const operation =
    waitMs === 0 || isSettled(found.operation)
      ? found.operation
      : await watcher.until(operationStream(operationId), isSettled, {
          waitMs,
          signal: request.signal,
        });
  return viewProposal(
    names,
    await unabridged(watcher, { operationId, operation, proposal: latest(operation) }),
    request,
  );
}
