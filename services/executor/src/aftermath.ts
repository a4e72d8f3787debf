import { expressionOf } from '@countersign/config';
import { UNKNOWN_CAUSES, type Explanation, type JsonObject, type WriteUpdate } from '@countersign/core';
import { ExpressionError } from '@countersign/expressions';
import { withDeadline } from '@countersign/process';
import { observeAgain } from '@countersign/targets';
import type { Job } from './executor.ts';
import { variablesAfter, type ReplyContext } from './replies.ts';

/** Less than a lease's margin, so that reading back does not hand the write to another executor. */
const BRIEF_READ_BACK_MS = 2000;
const RECORDING_MS = 1000;
const UNCHECKED = 'The target reported success, but could not be read back to verify that.';

/** What `verify` says of a state. Nothing, if there is none or it cannot be evaluated. */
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

function readLeft({ executor, connections, proposal, review, action }: Job): Promise<JsonObject | undefined> {
  const read = () => observeAgain(connections, action, review);
  const leaseLeftMs = (proposal.execution?.leaseUntilMs ?? 0) - executor.world.nowMs();
  // After the lease others may have written, so the state serves `verify` alone.
  if (leaseLeftMs <= 0) return action.verify === undefined ? Promise.resolve(undefined) : read();
  const isNeeded = action.verify !== undefined || review.recovery.undoAction !== null;
  const timeoutMs = Math.max(BRIEF_READ_BACK_MS, isNeeded ? leaseLeftMs - RECORDING_MS : 0);
  return withDeadline(timeoutMs, read).catch(() => undefined);
}

/** Reads the target after a write that it has reported, for `verify` and for a later undo. */
export async function readBack(
  job: Job,
  effect: Explanation,
  replyContext: ReplyContext,
  isFirstLook: boolean,
): Promise<WriteUpdate> {
  const { executor, proposal, action } = job;
  const isPrompt = executor.world.nowMs() < (proposal.execution?.leaseUntilMs ?? 0);
  const after = await readLeft(job);
  const update = {
    type: 'read_back',
    effect,
    left: isPrompt ? after : undefined,
    mayLag: isFirstLook,
  } as const;
  const holds = evaluateVerify(job, replyContext, after);
  if (action.verify === undefined || holds) return { ...update, unmet: undefined };
  // An outage of the read does not outweigh the target's word, unless an earlier read has already.
  if (
    after === undefined &&
    holds === undefined &&
    isFirstLook &&
    proposal.code !== UNKNOWN_CAUSES.unverified.code
  )
    return { ...update, unmet: undefined, effect: { ...effect, message: UNCHECKED } };
  return { ...update, unmet: action.verify.trim() };
}
