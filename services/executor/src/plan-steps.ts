// What the executor does for a step of a plan, beyond what it does for any write.
import { ReplyAccount } from '@countersign/connectors';
import {
  claimsPlan,
  endingOrDeadlineOf,
  expectedStateHashOf,
  findChanges,
  isOverdue,
  laterStepsOnTargetsOf,
  nameOfStep,
  PLAN_EXPIRY,
  plannedStepsOf,
} from '@countersign/core';
import { reasonNotCovered, staleStep, stateHashOf } from '@countersign/core';
import type { Ending, Explanation, JsonObject, PlannedStep, PlanRun, TargetReply } from '@countersign/core';
import { loadPlanOf } from '@countersign/log';
import { lifetimeMsUnder } from '@countersign/rules';
import { hasMovedSinceAnswer, observeAgain } from '@countersign/targets';
import { flowOf } from '@countersign/work';
import type { Job } from './executor.ts';
import type { ProposalContext } from './outcomes.ts';

const PLAN_EXPIRED: Ending = { status: 'expired', ...PLAN_EXPIRY };
const MOVED_SINCE_ANSWER =
  'Just after this write, the target did not show the ETag with which it had answered. So its change cannot be told from another, and a later step that sees it is stale.';

/** Undefined unless the job is a step of a plan that exists. */
export const planOf = ({ executor, proposal }: Job): Promise<PlanRun | undefined> =>
  loadPlanOf(executor.watcher, proposal);

/** The executor does not rely on policy's word that a plan covers a step. */
export function endingIfUncovered(job: Job, run: PlanRun | undefined): Ending | undefined {
  const { executor, configuration, proposal, review } = job;
  if (!claimsPlan(proposal) && !review.step) return undefined;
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
function observeFor(
  { configuration, connections, replies }: Pick<Job, 'configuration' | 'connections' | 'replies'>,
  { action: name, review }: PlannedStep,
) {
  const action = configuration.actions.get(name);
  const shown = Object.entries(action?.observe ?? {}).filter(([one]) =>
    Object.hasOwn(review.observed ?? {}, one),
  );
  return (
    action && observeAgain(connections, { ...action, observe: Object.fromEntries(shown) }, review, replies)
  );
}

/**
 * Targets may change while a plan waits for votes, and a step that is stale already should not be found out only after
 * others have run. The first step's re-check covers its own targets. State that cannot be read waits for its step's turn.
 */
export async function endingIfStepIsStale({
  executor,
  configuration,
  proposal: plan,
}: ProposalContext): Promise<Ending | undefined> {
  const steps = plannedStepsOf(plan);
  const checkedByFirst = steps[0]
    ? laterStepsOnTargetsOf(plan, 0, steps[0].review).map(([index]) => index)
    : [];
  const replies = new ReplyAccount(`executing ${flowOf(plan.facts)}`);
  const reading = { configuration, connections: executor.connections.for(configuration), replies };
  const look = async (step: PlannedStep, index: number): Promise<Ending | undefined> => {
    if (index === 0 || checkedByFirst.includes(index)) return undefined;
    const shown = step.review.observed ?? {};
    const observed = await observeFor(reading, step);
    if (!observed || stateHashOf(step, observed) === stateHashOf(step, shown)) return undefined;
    const message = `${nameOfStep(plan, index)} showed a state that has since changed, so no step was run. Look again, and propose a new plan.`;
    return { ...staleStep(findChanges(shown, observed, 'observed')), message, failedStep: index };
  };
  return (await Promise.all(steps.map(look)).finally(() => replies.release())).find(Boolean);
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
export async function leftForLaterSteps(
  job: Job,
  { http }: TargetReply,
): Promise<Pick<Explanation, 'leftForSteps' | 'warnings'>> {
  const { connections, action, review, replies } = job;
  const left = (await lookAhead(job)).flatMap(({ index, hash }) =>
    hash === undefined ? [] : [[index, hash] as const],
  );
  if (left.length === 0) return {};
  // The ETag is read last. If it is still that of the write's answer, nothing came between the write and those readings.
  return (await hasMovedSinceAnswer(connections, action, review, http, replies))
    ? { warnings: [MOVED_SINCE_ANSWER] }
    : { leftForSteps: Object.fromEntries(left) };
}
