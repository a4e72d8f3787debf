import {
  currentRevisionOf,
  fail,
  findChanges,
  findProposal,
  idempotencyKeyFor,
  isGrantedTo,
  isoTime,
  ok,
  operationStream,
  reasonNotToStart,
  recordedAuthority,
} from '@countersign/core';
import type { Change, JsonObject, Operation, Proposal, Refusal, Result } from '@countersign/core';
import type { Configuration } from '@countersign/config';
import { json, routeOf, time } from '@countersign/http';
import { findVisible } from '@countersign/identity';
import { commandProposal, type LoadedProposal } from '@countersign/log';
import { randomHex } from '@countersign/process';
import { checkCall } from '@countersign/rules';
import * as z from 'zod';
import { refuseWithProposal } from './performing.ts';
import { untouchedArgs } from './proposal-request.ts';
import type { Proposer } from './proposer.ts';

/** How long a request to start stays good. So nothing starts much later than its caller asked. */
const REQUEST_MS = 10_000;
/** The executor ends a request that runs out, and says why. If it has not after this long, the route does. */
const ENDING_MS = 2000;

const OTHER_DIGEST: Refusal = {
  code: 'digest_mismatch',
  message: "This is not the proposal's digest, so nothing was started.",
};

const TARGET_BUSY: Refusal = {
  code: 'target_busy',
  message: 'Another write holds the target, so this has not started. It is still approved: ask again.',
};

const DELAYED: Refusal = {
  code: 'start_delayed',
  message: 'The checks before a start could not be finished in time, so this has not started. Ask again.',
};

/** How the arguments that the agent would send now differ from the approved ones, once both are normalised. */
function driftOf(configuration: Configuration, { details }: Proposal, sent?: JsonObject): Change[] {
  if (!sent || !details) return [];
  const { action, review } = details;
  const call = checkCall(configuration, recordedAuthority(details, action), { action, args: sent });
  return findChanges(review.args, call.ok ? call.value.args : sent, 'args');
}

interface Attempt {
  readonly claimHash: string;
  readonly tokenIds: readonly string[];
  readonly drift: readonly Change[];
  readonly signal: AbortSignal;
}

/** Asks the executor to start, and gives the operation once that is decided, or the request can no longer be granted. */
async function askToStart(
  proposer: Proposer,
  { operationId, proposal: { id } }: LoadedProposal,
  { signal, ...request }: Attempt,
): Promise<Result<Operation>> {
  const { watcher, world } = proposer;
  const untilMs = world.nowMs() + REQUEST_MS;
  for (;;) {
    const asked = await commandProposal(proposer, id, () => ({
      type: 'RequestStart',
      untilMs,
      nowMs: world.nowMs(),
      ...request,
    }));
    if (!asked.ok) return asked;
    if (reasonNotToStart(asked.value.proposal)) return ok(asked.value.operation);
    const requestNumber = asked.value.proposal.handover?.requestCount ?? 0;
    const isOver = (operation: Operation) => {
      const proposal = findProposal(operation, id);
      if (!proposal?.handover || proposal.handover.requestCount < requestNumber) return false;
      const { status, handover } = proposal;
      return reasonNotToStart(proposal) !== undefined || (status === 'approved' && !handover.request);
    };
    const waitMs = untilMs + ENDING_MS - world.nowMs();
    const operation = await watcher.until(operationStream(operationId), isOver, { waitMs, signal });
    const { handover } = findProposal(operation, id) ?? {};
    if (isOver(operation)) {
      // This call may have been waiting on the request of another, whose caller has hung up.
      if (handover?.requestEndedBy === 'caller_left' && !signal.aborted && world.nowMs() < untilMs) continue;
      return ok(operation);
    }
    if (handover?.request?.claimHash !== request.claimHash) return ok(operation);
    // Either this or the grant is recorded, never both, so a caller who is refused knows that nothing starts.
    const ended = await commandProposal(proposer, id, {
      type: 'EndStartRequest',
      requestNumber: handover.requestCount,
      cause: signal.aborted ? 'caller_left' : 'delayed',
    });
    return ended.ok ? ok(ended.value.operation) : ended;
  }
}

export const startRoute = routeOf<Proposer>()({
  name: 'start',
  method: 'POST',
  path: '/v1/proposals/{id}/start',
  summary: 'Use up the approval of an action that the agent performs',
  access: 'agent',
  body: z.strictObject({
    digest: z.string().max(128),
    claim: z
      .string()
      .min(1)
      .max(256)
      .optional()
      .describe('A random string that names this attempt. A repeat with it gets the same answer.'),
    args: untouchedArgs
      .optional()
      .describe(
        'What the agent would ask for now. If that is not what was approved, the proposal goes stale.',
      ),
  }),
  reply: z
    .object({
      key: z.string().describe('An idempotency key to pass on to the target.'),
      args: z
        .record(z.string(), json)
        .describe('What was approved. Use these, since a reviewer may have edited them.'),
      leaseUntil: time.describe('With no report by then, the outcome becomes unknown.'),
    })
    .meta({ id: 'Start' }),
  async handle(proposer, request) {
    const { names, world, logId } = proposer;
    const { principal, configuration, body, signal } = request;
    const named = await findVisible(proposer, principal, request.id);
    if (!named.ok) return named;
    const { operationId } = named.value;
    const current = currentRevisionOf(named.value.operation, named.value.proposal);
    const found = await findVisible(proposer, principal, current.id);
    if (!found.ok) return fail(found.reason);
    const refuse = (refusal: Refusal, operation = found.value.operation) =>
      refuseWithProposal(proposer, request, { ...named.value, operation }, refusal);
    if (![named.value.proposal, current].some(({ facts }) => facts.digest === body.digest))
      return refuse(OTHER_DIGEST);

    const claimHash = names.id('claim', current.id, body.claim ?? randomHex(world));
    const asked = await askToStart(proposer, found.value, {
      claimHash,
      tokenIds: principal.tokenIds,
      drift: driftOf(
        configuration,
        current,
        body.args && proposer.connections.for(configuration).scrub(body.args),
      ),
      signal,
    });
    if (!asked.ok) return refuse(asked.reason);
    const operation = asked.value;
    const proposal = findProposal(operation, current.id) ?? current;
    const { details, execution, handover } = proposal;
    if (!details || !execution || !isGrantedTo(proposal, claimHash, world.nowMs())) {
      const delay = handover?.requestEndedBy === 'target_busy' ? TARGET_BUSY : DELAYED;
      return refuse(reasonNotToStart(proposal) ?? delay, operation);
    }
    const key = idempotencyKeyFor(logId, operationId, operation.slice(0, operation.indexOf(proposal)));
    return ok({ body: { key, args: details.review.args, leaseUntil: isoTime(execution.leaseUntilMs) } });
  },
});
