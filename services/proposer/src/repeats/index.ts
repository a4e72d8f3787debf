import { ok, weightOf, type Result } from '@countersign/core';
import { turnToWorkOn } from '@countersign/process';
import { inTurn } from '../admission.ts';
import { submitPlan } from '../plans/submit.ts';
import type { Proposer } from '../proposer.ts';
import type { Submission, Submitted } from '../submission.ts';
import type { Precondition } from '../work-out.ts';
import { join } from './calls.ts';
import { findOrSubmit } from './find-or-submit.ts';
import { submitUniqueCall } from './unique-calls.ts';

export { rememberEdit } from './find-or-submit.ts';

/** Takes an agent's request, however it arrived: it finds the write that this repeats, or makes a proposal. */
export async function propose(
  proposer: Proposer,
  arrived: Submission,
  precondition?: Precondition,
): Promise<Result<Submitted>> {
  const weight = weightOf([arrived.args, arrived.source]);
  const submitted = await inTurn(proposer, arrived, async () => {
    await turnToWorkOn(weight);
    if (arrived.isPlan) return submitPlan(proposer, arrived, precondition);
    const { repeats, key, revises } = arrived;
    const isUnique = repeats?.unique && repeats.call !== undefined && (key ?? revises) === undefined;
    return (isUnique ? submitUniqueCall : findOrSubmit)(proposer, { weight, ...arrived }, precondition);
  });
  const isToldOfEarlier = submitted.ok && submitted.value.replayed && !arrived.isHeld;
  return isToldOfEarlier ? ok(await join(proposer, submitted.value, null)) : submitted;
}
