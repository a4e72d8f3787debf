import { expressionOf } from '@countersign/config';
import { UNKNOWN_CAUSES, type Explanation, type JsonObject, type WriteUpdate } from '@countersign/core';
import { ExpressionError } from '@countersign/expressions';
import { tryWithin } from '@countersign/process';
import { observeAgain } from '@countersign/targets';
import type { Job } from './executor.ts';
import { leftForLaterSteps } from './plan-steps.ts';
import { variablesAfter, type ReplyContext } from './replies.ts';

/**
 * Shorter than `LEASE_MARGIN_MS`, so that the lease does not end during the read-back and let another executor take
 * over.
 */
const BRIEF_READ_BACK_MS = 2000;
const RECORDING_MS = 1000;
const UNCHECKED = 'The target reported success, but could not be read back to verify that.';

/** Whether the action's `verify` holds of a state. Undefined if it has none, or it cannot be evaluated. */
export function evaluateVerify(
  job: Job,
  replyContext: ReplyContext,
  after: JsonObject | undefined,
): boolean | undefined {
  const source = job.action.verify;
  try {
    return source === undefined
      ? undefined
      : expressionOf(source).test(variablesAfter(job, replyContext, { after }));
  } catch (error) {
    if (error instanceof ExpressionError) return undefined;
    throw error;
  }
}

function readStateAfterWrite({
  executor,
  connections,
  proposal,
  review,
  action,
  replies,
}: Job): Promise<JsonObject | undefined> {
  const isNeeded = action.verify !== undefined || review.recovery.undoAction !== null;
  // What a deletion removed tells whether an earlier write to the target can still be undone.
  if (!isNeeded && review.request.method !== 'DELETE') return Promise.resolve(undefined);
  const read = () => observeAgain(connections, action, review, replies);
  const leaseLeftMs = (proposal.execution?.leaseUntilMs ?? 0) - executor.world.nowMs();
  // After the lease, others may have written. The state is then no basis for an undo, and is read only if `verify`
  // needs it.
  if (leaseLeftMs <= 0) return action.verify === undefined ? Promise.resolve(undefined) : read();
  const timeoutMs = Math.max(BRIEF_READ_BACK_MS, isNeeded ? leaseLeftMs - RECORDING_MS : 0);
  return tryWithin(timeoutMs, read);
}

/** If this fails or comes too late, the later steps expect the state from before the write, and may go stale. */
function readForLaterSteps(job: Job, reply: ReplyContext): Promise<Explanation | undefined> | undefined {
  const { executor, proposal } = job;
  const leaseLeftMs = (proposal.execution?.leaseUntilMs ?? 0) - executor.world.nowMs();
  if (!proposal.facts.step || leaseLeftMs <= 0) return undefined;
  const timeoutMs = Math.max(BRIEF_READ_BACK_MS, leaseLeftMs - RECORDING_MS);
  return tryWithin(timeoutMs, () => leftForLaterSteps(job, reply));
}

/** Reads the target after a write that it has reported, if `verify` or a later undo needs that. */
export async function readBack(
  job: Job,
  reported: Explanation,
  replyContext: ReplyContext,
  isFirstRead: boolean,
): Promise<WriteUpdate> {
  const { executor, proposal, action } = job;
  const isWithinLease = executor.world.nowMs() < (proposal.execution?.leaseUntilMs ?? 0);
  const after = await readStateAfterWrite(job);
  // This comes second, so that a target which lags shows the write here if it did to `verify`.
  const forSteps = await readForLaterSteps(job, replyContext);
  const effect = { ...reported, ...forSteps };
  if (forSteps?.warnings)
    effect.warnings = [...new Set([...(reported.warnings ?? []), ...forSteps.warnings])];
  const update = {
    type: 'read_back',
    effect,
    left: isWithinLease ? after : undefined,
    mayLag: isFirstRead,
  } as const;
  const holds = evaluateVerify(job, replyContext, after);
  if (action.verify === undefined || holds) return { ...update, unmet: undefined };
  // If the target cannot be read back, its report of success is believed, unless an earlier read has already failed
  // `verify`.
  if (
    after === undefined &&
    holds === undefined &&
    isFirstRead &&
    proposal.code !== UNKNOWN_CAUSES.unverified.code
  )
    return { ...update, unmet: undefined, effect: { ...effect, message: UNCHECKED } };
  return { ...update, unmet: action.verify.trim() };
}
