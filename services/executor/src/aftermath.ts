import { expressionOf, variablesFor, type Trigger } from '@countersign/config';
import { messageOf, type Explanation, type Json, type JsonObject } from '@countersign/core';
import { createRenderer } from '@countersign/expressions';
import { observeAgain, withDeadline } from '@countersign/resolver';
import type { Job } from './executor.ts';

/** Less than a lease's margin, so that reading back does not hand the write to another executor. */
const READ_BACK_TIMEOUT_MS = 2000;

export interface Success {
  readonly result: Json;
  readonly warnings?: readonly string[];
  /** The observations as they were made at the re-check, large content and all. */
  readonly observed?: JsonObject;
}

/** After the lease, others may have written, and what we would read back is no longer ours. */
function readBack({ executor, connections, proposal, review, action }: Job): Promise<JsonObject | undefined> {
  const isPrompt = executor.world.nowMs() < (proposal.execution?.leaseUntilMs ?? 0);
  if (!isPrompt) return Promise.resolve(undefined);
  return withDeadline(READ_BACK_TIMEOUT_MS, () => observeAgain(connections, action, review)).catch(
    () => undefined,
  );
}

/** Works out what to record about an effect. Nothing that fails here can unmake it, so faults are warnings. */
export async function describeEffect(
  job: Job,
  success: Success,
): Promise<{ explanation: Explanation; triggers: Trigger[] }> {
  const { review, action, key } = job;
  const { result, observed = review.observed } = success;
  const isWrite = action.effect !== 'read';
  const left = isWrite ? await readBack(job) : undefined;
  const variables = variablesFor(action, { ...review, observed }, { key, result, after: left });
  const render = createRenderer(variables);

  const gaps: string[] = [];
  const attempt = <Value>(what: string, work: () => Value): Value | undefined => {
    try {
      return work();
    } catch (error) {
      gaps.push(`${what} could not be worked out: ${messageOf(error)}`);
      return undefined;
    }
  };
  const { reference: referenceTemplate, undo, verify } = action;
  const reference = referenceTemplate && attempt('The reference', () => render.text(referenceTemplate));
  const canUndo = undo && review.recovery.undoAction !== null;
  const undoArgs = canUndo ? attempt('The undo', () => render.value(undo.args) as JsonObject) : undefined;
  if (canUndo && !left) gaps.push('The target could not be read back, so this write cannot be undone.');
  const lacksRollback = gaps.length > 0;

  const warnings = [...(success.warnings ?? [])];
  if (verify && attempt('`verify`', () => expressionOf(verify).test(variables)) !== true) {
    warnings.push(`The target did not end up as intended: ${verify.trim()}`);
  }
  const triggers: Trigger[] = [];
  if (isWrite && warnings.length > 0) triggers.push('platform_warning');
  if (isWrite && lacksRollback) triggers.push('missing_rollback');
  const all = [...warnings, ...gaps];
  return {
    triggers,
    explanation: { result, reference, left, undoArgs, warnings: all.length > 0 ? all : undefined },
  };
}
