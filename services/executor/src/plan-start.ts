import { isOverdue, nameOfStep, plannedWritesOf, TOKENS, unmetBy } from '@countersign/core';
import { authorisationOf, type Ending } from '@countersign/core';
import { validVoters } from '@countersign/identity';
import { commandProposal, loadMoment } from '@countersign/log';
import { endingIfRedefined, judgePlan, momentReadingOfPlan } from '@countersign/rules';
import { end, type ProposalContext } from './outcomes.ts';
import { findStop, stoppedBy, votesFallShortOf } from './permission.ts';
import { endingIfStepIsStale } from './plan-steps.ts';

async function endingIfStopped({ executor, proposal }: ProposalContext): Promise<Ending | undefined> {
  for (const [failedStep, write] of plannedWritesOf(proposal).entries()) {
    const stop = await findStop(executor, write, proposal.approval?.stopsRevision ?? -1);
    if (!stop) continue;
    const message = `${nameOfStep(proposal, failedStep)} is stopped, so no step was run. Once writes resume this needs a new plan.`;
    return { ...stoppedBy(stop, message), failedStep };
  }
  return undefined;
}

async function endingIfApprovalLost({
  executor,
  configuration,
  proposal,
}: ProposalContext): Promise<Ending | undefined> {
  const moment = await loadMoment(executor, momentReadingOfPlan(configuration, proposal), proposal.facts);
  const verdict = judgePlan(configuration, proposal, moment);
  if (verdict.decision === 'deny') return { status: 'denied', ...verdict.denial };
  const voters = validVoters(proposal, configuration, await executor.watcher.load(TOKENS));
  const [unmet] = unmetBy(authorisationOf(proposal, voters), verdict.requirements, proposal);
  return unmet && votesFallShortOf(unmet);
}

/**
 * A plan sends nothing. Once it has started, a proposer makes its steps, and each comes to an executor by itself. The
 * checks here only keep a plan from beginning when it is already certain to end partway.
 */
export async function startPlan(context: ProposalContext): Promise<undefined> {
  const { executor, configuration, proposal } = context;
  const ending = isOverdue(proposal, executor.world.nowMs())
    ? undefined
    : (endingIfRedefined(configuration, proposal) ??
      (await endingIfStopped(context)) ??
      (await endingIfApprovalLost(context)) ??
      (await endingIfStepIsStale(context)));
  if (ending) return end(context, ending);
  await commandProposal(executor, proposal.id, { type: 'StartPlan', nowMs: executor.world.nowMs() });
}
