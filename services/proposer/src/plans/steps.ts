import type { Configuration } from '@countersign/config';
import {
  authorityBehind,
  denialOfLostAuthority,
  fail,
  findStep,
  ok,
  plannedStepsOf,
  progressOf,
} from '@countersign/core';
import { resolvedArgsOf, resolveReferences, stepOperationIdFor } from '@countersign/core';
import type { Denial, PlannedStep, PlanProgress, PlanRun, ProposalDetails, Result } from '@countersign/core';
import { commandProposal } from '@countersign/log';
import type { Proposer } from '../proposer.ts';
import { mayYetBeObserved, record } from '../record.ts';
import { checkSubmission, workOutAndConclude, type CheckedSubmission } from '../submit.ts';
import { KEY_TAKEN, operationIdOfStep, placeIn } from './step-operation.ts';

/** A target that cannot be read at a step's turn is tried for this long, since earlier steps may have run. */
const PATIENCE_MS = 30_000;

export interface Turn {
  readonly proposer: Proposer;
  readonly configuration: Configuration;
  readonly run: PlanRun;
  readonly index: number;
}

/** The step as a submission of its own, within the authority that the agent had and still has. */
async function checkStep({
  proposer,
  configuration,
  run,
  index,
}: Turn): Promise<Result<CheckedSubmission, Denial>> {
  const { id: planId, facts } = run.plan;
  const details = run.plan.details as ProposalDetails;
  const planned = plannedStepsOf(run.plan)[index] as PlannedStep;
  const values = resolveReferences(
    planned,
    run.steps.map((step) => step?.explanation?.result),
  );
  if (!values.ok) return fail({ code: 'result_missing', message: values.reason });
  const { agents } = configuration.document;
  const asStep = { ...details, action: planned.action, review: { ...details.review, targets: [] } };
  const lost = denialOfLostAuthority(agents, asStep);
  if (lost) return fail(lost);
  const checked = await checkSubmission(proposer, {
    configuration,
    caller: authorityBehind(agents, asStep),
    tokenIds: facts.tokenIds,
    action: planned.action,
    args: resolvedArgsOf(planned, values.value),
    source: details.review.source,
    traceparent: details.traceparent,
    operationId: stepOperationIdFor(proposer.logId, planId, index),
    step: { planId, index, digest: facts.digest },
  });
  return checked.ok ? checked : fail(checked.reason.denial);
}

async function halt({ proposer, run, index }: Turn, { code, message }: Denial): Promise<void> {
  await commandProposal(proposer, run.plan.id, { type: 'HaltPlan', halt: { index, code, message } });
}

/** Records which operation will hold the step, so that whoever goes on after a crash looks there. */
export async function beginStep(turn: Turn): Promise<void> {
  const { proposer, run, index } = turn;
  const checked = await checkStep(turn);
  if (!checked.ok) return halt(turn, checked.reason);
  const operationId = await operationIdOfStep(proposer, checked.value, { planId: run.plan.id, index });
  await commandProposal(proposer, run.plan.id, { type: 'BeginStep', index, operationId });
}

/** Makes the step's proposal from a fresh observation. False if that must be tried again after a pause. */
export async function makeStep(turn: Turn): Promise<boolean> {
  const { proposer, run, index } = turn;
  const { operationId, timeMs } = progressOf(run.plan).turns[index] as PlanProgress['turns'][number];
  const checked = await checkStep(turn);
  if (!checked.ok) return halt(turn, checked.reason).then(() => true);
  const { earlier, revises, isTaken } = await placeIn(proposer, operationId, checked.value);
  if (findStep(earlier, run.plan.id, index)) return true;
  if (isTaken) return halt(turn, KEY_TAKEN).then(() => true);
  const submission = { ...checked.value.submission, revises };
  const made = await workOutAndConclude(
    proposer,
    checked.value,
    { operationId, earlier },
    async (workedOut) => {
      if (mayYetBeObserved(workedOut) && proposer.world.nowMs() < timeMs + PATIENCE_MS) return ok(false);
      const recorded = await record(proposer, submission, workedOut);
      if (!recorded.ok && recorded.reason.code !== 'overtaken') {
        // Another proposer may have made this very step meanwhile.
        const now = await placeIn(proposer, operationId, checked.value);
        if (!findStep(now.earlier, run.plan.id, index)) await halt(turn, KEY_TAKEN);
      }
      return ok(true);
    },
  );
  return made.ok && made.value;
}
