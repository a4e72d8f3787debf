import {
  findChanges,
  findProposal,
  idempotencyKeyFor,
  isGrantedTo,
  isoTime,
  ok,
  operationStream,
  reasonNotToStart,
  recordedAuthority,
  weightOf,
} from '@countersign/core';
import type { JsonObject, Operation, Proposal, Refusal, Result, StartRequest } from '@countersign/core';
import type { Configuration } from '@countersign/config';
import { json, routeOf, time, type Reply } from '@countersign/http';
import { commandProposal } from '@countersign/log';
import { randomHex } from '@countersign/process';
import { checkCall } from '@countersign/rules';
import * as z from 'zod';
import {
  claimSchema,
  findPerformed,
  hashClaim,
  replyWithProposal,
  type PerformerCall,
} from './performing.ts';
import { untouchedArgs } from './proposal-request.ts';
import type { Proposer } from './proposer.ts';

/** How long a request to start stays good. So nothing starts much later than its caller asked. */
const REQUEST_MS = 10_000;
/** The executor ends a request that runs out, and says why. If it has not after this long, the route does. */
const ENDING_MS = 2000;

/** Of a larger difference in the arguments, it is recorded only that there is one. */
const MAX_DRIFT_WEIGHT = 64 * 1024;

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

type Request = Omit<StartRequest, 'untilMs'>;

/** Compares the arguments that the agent would send now with the approved ones, once both are normalised. */
function compareArguments(
  { connections }: Proposer,
  configuration: Configuration,
  { details }: Proposal,
  sent: JsonObject | undefined,
): Pick<Request, 'argsDiffer' | 'drift'> {
  if (!sent || !details) return {};
  const { action, review } = details;
  const args = connections.for(configuration).scrub(sent);
  const call = checkCall(configuration, recordedAuthority(details, action), { action, args });
  const drift = findChanges(review.args, call.ok ? call.value.args : args, 'args');
  if (drift.length === 0) return {};
  return { argsDiffer: true, ...(weightOf(drift) <= MAX_DRIFT_WEIGHT && { drift }) };
}

/** Asks the executor to start, and gives the operation once that is decided, or the request can no longer be granted. */
async function askToStart(
  proposer: Proposer,
  { operationId, currentId: id, signal }: PerformerCall,
  request: Request,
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

const startLater =
  (proposer: Proposer, call: PerformerCall, request: Request) => async (): Promise<Result<Reply>> => {
    const asked = await askToStart(proposer, call, request);
    const operation = asked.ok ? asked.value : await proposer.reader.load(operationStream(call.operationId));
    const proposal = findProposal(operation, call.currentId);
    if (!asked.ok || !proposal)
      return replyWithProposal(proposer, call, operation, asked.ok ? DELAYED : asked.reason);
    const { details, execution, handover } = proposal;
    if (!details || !execution || !isGrantedTo(proposal, request.claimHash, proposer.world.nowMs())) {
      const delay = handover?.requestEndedBy === 'target_busy' ? TARGET_BUSY : DELAYED;
      return replyWithProposal(proposer, call, operation, reasonNotToStart(proposal) ?? delay);
    }
    const key = idempotencyKeyFor(
      proposer.logId,
      call.operationId,
      operation.slice(0, operation.indexOf(proposal)),
    );
    return ok({ body: { key, args: details.review.args, leaseUntil: isoTime(execution.leaseUntilMs) } });
  };

export const startRoute = routeOf<Proposer>()({
  name: 'start',
  method: 'POST',
  path: '/v1/proposals/{id}/start',
  summary: 'Use up the approval of an action that the agent performs',
  access: 'agent',
  body: z.strictObject({
    digest: z.string().max(128),
    claim: claimSchema.describe(
      'A random string that names this attempt. A repeat with it gets the same answer.',
    ),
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
  async handle(proposer, { principal, configuration, id, body, signal }) {
    const found = await findPerformed(proposer, id, { principal, configuration, signal });
    if (!found.ok) return found;
    const { call, operation, named, current } = found.value;
    if (![named, current].some(({ facts }) => facts.digest === body.digest))
      return replyWithProposal(proposer, call, operation, OTHER_DIGEST);
    const request = {
      claimHash: hashClaim(proposer, call, body.claim ?? randomHex(proposer.world)),
      tokenIds: principal.tokenIds,
      ...compareArguments(proposer, configuration, current, body.args),
    };
    return ok({ later: startLater(proposer, call, request) });
  },
});
