import { isFinal, isOverdue, isWaiting, type Halt, type Proposal } from '../operation/proposal.ts';
import { isHalted, progressOf, type PlanEnding } from './commands.ts';
import { nameOfStep, PLAN_EXPIRY, type PlanRun } from './plan.ts';
import { sayOfSteps } from './progress-words.ts';

/** An outcome that is learnt this long after its attempt's lease still lets the next step follow. */
const SETTLING_MS = 60_000;

export type PlanMove =
  | { readonly type: 'begin' | 'make'; readonly index: number }
  | { readonly type: 'undo'; readonly index: number; readonly step: Proposal }
  | { readonly type: 'wait'; readonly proposal: Proposal }
  | { readonly type: 'withdraw'; readonly proposal: Proposal }
  | { readonly type: 'halt'; readonly halt: Halt }
  | { readonly type: 'end'; readonly ending: PlanEnding };

/** Someone stepped in, so the agent's wish for further writes no longer counts. */
const INTERVENTIONS = ['cancelled', 'stopped', 'token_revoked', 'unknown_tool', 'rejected'];

const isExecuted = (step: Proposal | undefined): step is Proposal => step?.status === 'executed';

/** Whoever settles an old doubt says what happened then, and does not expect to set further writes running. */
const wasSettledLate = ({ endedByName, execution, updatedAtMs }: Proposal) =>
  endedByName !== undefined || updatedAtMs > (execution?.leaseUntilMs ?? 0) + SETTLING_MS;

function haltBefore({ plan, steps }: PlanRun, index: number, nowMs: number): Halt | undefined {
  const previous = steps[index - 1];
  if (previous && wasSettledLate(previous)) {
    const message = 'The outcome of the step before it was in doubt for too long. Propose the rest again.';
    return { index, code: 'plan_interrupted', message };
  }
  return isOverdue(plan, nowMs) ? { index, ...PLAN_EXPIRY } : undefined;
}

/** Why the step with this index did not run. */
function causeAt({ plan, steps }: PlanRun, index: number): Omit<Halt, 'index'> {
  const { halt, withdrawnBy } = progressOf(plan);
  const step = steps[index];
  // A step that the halt itself ended says only that.
  const isOwn = step && step.status !== 'cancelled' && step.code !== 'plan_halted';
  if (!isOwn && halt) return halt;
  if (!isOwn && withdrawnBy !== undefined) return { code: 'cancelled', message: 'The plan was withdrawn.' };
  return { code: step?.code ?? 'failed', message: step?.explanation?.message ?? `It is ${step?.status}.` };
}

function undoMove({ plan, steps, undos }: PlanRun, code: string): PlanMove | undefined {
  if (plan.details?.review.plan?.onFailure !== 'undo' || INTERVENTIONS.includes(code)) return undefined;
  const { withdrawnBy, skippedUndos } = progressOf(plan);
  for (const [index, step] of [...steps.entries()].reverse()) {
    if (!isExecuted(step) || skippedUndos.includes(index)) continue;
    const undo = undos[index];
    if (!undo && withdrawnBy === undefined) return { type: 'undo', index, step };
    if (!undo || isFinal(undo.status)) continue;
    const isUnwanted =
      withdrawnBy !== undefined && isWaiting(undo.status) && undo.facts.undoneFor === plan.id;
    return { type: isUnwanted ? 'withdraw' : 'wait', proposal: undo };
  }
  return undefined;
}

function describeProgress({ plan, undos }: PlanRun, doneCount: number): string {
  if (doneCount === 0) return 'Nothing was done.';
  const done = Array.from({ length: doneCount }, (_, index) => index);
  const undone = done.filter((index) => isExecuted(undos[index]));
  const left = done.filter((index) => !undone.includes(index));
  return [
    sayOfSteps(done, 'took effect, and no other step did'),
    plan.details?.review.plan?.onFailure === 'undo'
      ? [
          ...sayOfSteps(undone, 'has since been undone', 'have since been undone'),
          ...sayOfSteps(left, 'has not been undone', 'have not been undone'),
        ]
      : [],
  ]
    .flat()
    .join(' ');
}

function endEarly(run: PlanRun, failedStep: number): PlanMove {
  const { code, message: why } = causeAt(run, failedStep);
  // A step's own "Nothing was done" would read as true of the whole plan.
  const reason = why.replace(/,? so nothing was done| Nothing was done\./g, '');
  const message = `${describeProgress(run, failedStep)} ${nameOfStep(run.plan, failedStep)} did not run: ${reason}`;
  const status = failedStep > 0 ? 'partial' : 'failed';
  return undoMove(run, code) ?? { type: 'end', ending: { status, code, message, failedStep } };
}

/**
 * What a running plan needs next. The steps must have been read after the plan. An executor looks at the plan after it
 * has recorded a step's start, so a step that is missing after a halt will never be sent.
 */
export function nextPlanMove(run: PlanRun, nowMs: number): PlanMove {
  const { plan, steps } = run;
  const hasHalted = isHalted(progressOf(plan));
  const index = steps.filter(isExecuted).length;
  if (index === plan.facts.plan?.actions.length) return { type: 'end', ending: { status: 'executed' } };
  const step = steps[index];
  if (step && !isFinal(step.status))
    return { type: hasHalted && isWaiting(step.status) ? 'withdraw' : 'wait', proposal: step };
  if (step || hasHalted) return endEarly(run, index);
  const halt = haltBefore(run, index, nowMs);
  return halt ? { type: 'halt', halt } : { type: index < steps.length ? 'make' : 'begin', index };
}
