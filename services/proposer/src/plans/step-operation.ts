import {
  hadNoEffect,
  hasContent,
  hashCaller,
  mayAccess,
  operationStream,
  stepOperationIdFor,
} from '@countersign/core';
import type { Denial, Operation, StepOfPlan } from '@countersign/core';
import { findOperationId } from '../operation-keys.ts';
import type { Proposer } from '../proposer.ts';
import { contentHashesIn } from '../record.ts';
import type { CheckedSubmission } from '../submit.ts';

/** A key that the action derives holds for steps too, or a plan could do again what was meant to happen once. */
export const operationIdOfStep = async (
  proposer: Proposer,
  { submission, call }: CheckedSubmission,
  { planId, index }: StepOfPlan,
): Promise<string> =>
  call.derivedKey === undefined
    ? stepOperationIdFor(proposer.logId, planId, index)
    : findOperationId(proposer, submission, call);

export const KEY_TAKEN: Denial = {
  code: 'duplicate',
  message:
    'The key that this action derives is taken by another write, which waits, has run or was rejected.',
};

/** How a step gets into its operation. `revises` is set if an identical proposal there has ended without effect. */
export async function placeIn(
  proposer: Proposer,
  operationId: string,
  { submission }: CheckedSubmission,
): Promise<{ readonly earlier: Operation; readonly revises?: string; readonly isTaken: boolean }> {
  const earlier = await proposer.reader.load(operationStream(operationId));
  const hashes = contentHashesIn(proposer, operationId, submission);
  const same = earlier.filter((proposal) => hasContent(proposal, hashes));
  const isTaken =
    earlier.some(({ status }) => !hadNoEffect(status)) || same.some(({ status }) => status === 'rejected');
  const caller = hashCaller(proposer.names, submission.caller);
  return {
    earlier,
    isTaken,
    revises: same.some((one) => mayAccess(caller, one)) ? earlier.at(-1)?.id : undefined,
  };
}
