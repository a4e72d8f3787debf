// What the executor does for a step of a plan, beyond what it does for any write.
import {
  endingOrDeadlineOf,
  expectedStateHashOf,
  findChanges,
  isOverdue,
  laterStepsOnTargetsOf,
  nameOfStep,
} from '@countersign/core';
import { reasonNotCovered, staleStep, stateHashOf } from '@countersign/core';
import type { Ending, Explanation, JsonObject, PlannedStep, PlanRun } from '@countersign/core';
import { loadPlanOf } from '@countersign/log';
import { lifetimeMsUnder } from '@countersign/rules';
import { observeAgain } from '@countersign/targets';
import type { Job } from './executor.ts';

const PLAN_EXPIRED: Ending = { status: 'expired', code: 'expired', message: "The plan's time ran out." };

/** Undefined unless the job is a step of a plan that exists. */
export const planOf = ({ executor, proposal }: Job): Promise<PlanRun | undefined> =>
  loadPlanOf(executor.watcher, proposal);

/** The executor does not rely on policy's word that a plan covers a step. */
export function endingIfUncovered(job: Job, run: PlanRun | undefined): Ending | undefined {
  const { executor, configuration, proposal, review } = job;
  if (!proposal.facts.step && !review.step && proposal.approval?.by.kind !== 'plan') return undefined;
  const uncovered = reasonNotCovered(run, proposal);
  if (uncovered || !run) return uncovered;
  const { plan } = run;
  const nowMs = executor.world.nowMs();
  const isEdited = plan.facts.configurationHash !== configuration.hash;
  const isLate = isEdited
    ? endingOrDeadlineOf(plan, nowMs, lifetimeMsUnder(configuration, plan)).ending
    : isOverdue(plan, nowMs);
  return isLate ? PLAN_EXPIRED : undefined;
}

/** What a later step observes now, of that which the plan showed for it. */
function observeFor({ configuration, connections, replies }: Job, { action: name, review }: PlannedStep) {
  const action = configuration.actions.get(name);
  const shown = Object.entries(action?.observe ?? {}).filter(([one]) =>
    Object.hasOwn(review.observed ?? {}, one),
  );
  return (
    action && observeAgain(connections, { ...action, observe: Object.fromEntries(shown) }, review, replies)
  );
}

async function lookAhead(job: Job) {
  const { proposal, review } = job;
  const run = await planOf(job);
  if (!run || !proposal.facts.step) return [];
  const later = laterStepsOnTargetsOf(run.plan, proposal.facts.step.index, review);
  const look = async ([index, step]: (typeof later)[number]) => {
    const observed: JsonObject | undefined = await observeFor(job, step);
    return { run, index, step, observed, hash: observed && stateHashOf(step, observed) };
  };
  return Promise.all(later.map(look));
}

/**
 * Whatever later steps find changed after this write is put down to it. So their state must be as expected just before
 * it, or someone else's change would pass for ours.
 */
export async function reasonAgainstLaterSteps(job: Job): Promise<Ending | 'unreadable' | undefined> {
  const looks = await lookAhead(job);
  const moved = looks.find(
    ({ run, index, hash }) => hash !== undefined && hash !== expectedStateHashOf(run, index),
  );
  if (!moved) return looks.some(({ hash }) => hash === undefined) ? 'unreadable' : undefined;
  const { run, index, step, observed } = moved;
  return staleStep(
    findChanges(step.review.observed, observed, 'observed'),
    `${nameOfStep(run.plan, index)} has the same target, and what it showed has changed.`,
  );
}

/** The state that a write has left for the later steps on its targets. It must be read while the write holds them. */
export async function leftForLaterSteps(job: Job): Promise<Pick<Explanation, 'leftForSteps'>> {
  const left = (await lookAhead(job)).flatMap(({ index, hash }) =>
    hash === undefined ? [] : [[index, hash] as const],
  );
  return left.length > 0 ? { leftForSteps: Object.fromEntries(left) } : {};
}
