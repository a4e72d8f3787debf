import type { Configuration } from '@countersign/config';
import { authorityBehind, fail, knownArgsOf, nameOfStep, ok, plannedStepsOf } from '@countersign/core';
import { referencesIn, shownArgsOf } from '@countersign/core';
import type { PlannedStep, ProposalDetails, ProposalFacts, Result, StepReference } from '@countersign/core';
import { checkCall, type Call } from './call.ts';
import { denialOfFailedCheck } from './checks.ts';
import { verdictOfDenial, type decideCall } from './decide-call.ts';
import { checkCallWithStandIns, denialOfUnplannable } from './plan-steps.ts';
import { judgeWithUnknowns, momentOfStep } from './plans.ts';
import { asksOf, denied, DETAILS_GONE, HANDOFF_UNRECORDED, rejudgeCall } from './rejudge.ts';
import type { Circumstances, Rejudged } from './rejudge.ts';
import { sharesOf } from './spending.ts';

interface CheckedStep {
  readonly call: Call;
  readonly references?: readonly StepReference[];
}

/** The checks that need no target. A failure is the code of the denial. */
function checkStep(
  candidate: Configuration,
  details: ProposalDetails,
  step: PlannedStep,
  index: number,
): Result<CheckedStep, string> {
  const caller = authorityBehind(candidate.document.agents, { ...details, action: step.action });
  const action = caller.actions.includes(step.action) ? candidate.actions.get(step.action) : undefined;
  const unplannable = action && denialOfUnplannable(action);
  if (unplannable) return fail(unplannable.code);
  const args = shownArgsOf(step);
  const references = referencesIn(args, index);
  if (action && !references.ok) return fail('invalid_arguments');
  if (action && references.ok && references.value.length > 0) {
    const checked = checkCallWithStandIns(candidate, caller, { action, args }, references.value);
    return checked.ok ? checked : fail(checked.reason.code);
  }
  const call = checkCall(candidate, caller, { action: step.action, args });
  return call.ok ? ok({ call: call.value }) : fail(call.reason.denial.code);
}

/** As `decideCall`, for a step with references. A limit that depends on one has its say at the step's turn. */
const decideWithUnknowns =
  (references: readonly StepReference[]): typeof decideCall =>
  (candidate, call, { targets = call.targets, spendingFor }) => {
    const { action, moment } = call;
    const known = { ...call, targets, args: knownArgsOf(call.args, references) };
    const shares = candidate.document.limits.flatMap((limit) => {
      const alone = { ...candidate, document: { ...candidate.document, limits: [limit] } };
      const found = sharesOf(alone, action, known);
      return found.ok ? found.value : [];
    });
    const failed = denialOfFailedCheck(action, call);
    const passed = failed
      ? fail(failed)
      : (spendingFor?.(shares).check(shares, moment?.nowMs ?? 0) ?? ok([]));
    if (!passed.ok) return { verdict: verdictOfDenial(candidate, passed.reason), shares: [] };
    const situation = { ...known, overBudget: passed.value };
    return { verdict: judgeWithUnknowns(candidate, action, situation), shares };
  };

/** One denied step decides the plan, whatever is not known of the others. */
function rejudgedTogether(facts: ProposalFacts, steps: readonly Rejudged[]): Rejudged {
  const judged = steps.flatMap((step) => (step.ok ? [step.value] : []));
  const isAssumed = judged.some((step) => step.isAssumed);
  const denial = judged.find(({ ruling }) => ruling.decision === 'deny');
  if (denial) return ok({ isAssumed, ruling: denial.ruling });
  for (const [index, step] of steps.entries())
    if (!step.ok) return fail(`${nameOfStep({ facts }, index)}: ${step.reason}`);
  const asking = judged.filter(({ ruling }) => ruling.decision === 'ask');
  const requirements = asking.flatMap((step) => step.requirements ?? []);
  const rules = [
    ...new Set((asking.length > 0 ? asking : judged).flatMap(({ ruling }) => ruling.rules ?? [])),
  ];
  const decision = asking.length > 0 ? 'ask' : 'allow';
  return ok({ isAssumed, requirements, ruling: { decision, rules, asks: asksOf(requirements) } });
}

/** As `rejudge`, for a plan as a whole. Each step is taken to follow those before it, which have spent their shares. */
export function rejudgePlan(
  candidate: Configuration,
  facts: ProposalFacts,
  details: ProposalDetails | undefined,
  { moment, spending: before }: Circumstances = {},
): Rejudged {
  if (!details) return DETAILS_GONE;
  const steps = plannedStepsOf({ details });
  const spending = before?.draft();
  const passed: PlannedStep[] = [];
  const rejudged = steps.map((step, index): Rejudged => {
    const checked = checkStep(candidate, details, step, index);
    if (!checked.ok) return ok({ ruling: denied(checked.reason) });
    const { call, references } = checked.value;
    const circumstances = { moment: moment && momentOfStep(moment, passed), spending };
    passed.push({ ...step, references, review: { ...step.review, args: call.args, targets: call.targets } });
    if (!step.review.action && facts.tokenIds.length > 1) return HANDOFF_UNRECORDED;
    const one = rejudgeCall(
      candidate,
      call,
      step.review,
      circumstances,
      references && decideWithUnknowns(references),
    );
    const write = { id: `step ${index + 1}`, status: 'executed', updatedAtMs: moment?.nowMs ?? 0 } as const;
    if (one.ok) spending?.count(one.value.shares ?? [], write);
    return one;
  });
  return rejudgedTogether(facts, rejudged);
}
