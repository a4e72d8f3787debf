import { unmetBy } from '../authority/authorisation.ts';
import { describeRequirement } from '../authority/quorum.ts';
import { nameAsker } from '../containment/budgets.ts';
import type { OperationEvent } from '../operation/events.ts';
import { endWaiting, recordVerdict, type RecordVerdict } from '../operation/policy-commands.ts';
import type { Proposal } from '../operation/proposal.ts';
import { NOT_IN_PLAN, reasonNotCovered, type Uncovered } from './cover.ts';
import type { PlanRun } from './plan.ts';

function endUncovered(step: Proposal, command: RecordVerdict, { status, ...denial }: Uncovered) {
  if (status === 'stale') return endWaiting(step, { type: 'EndWaiting', ending: { status, ...denial } });
  const { configurationHash } = command.verdict;
  return recordVerdict(step, {
    ...command,
    verdict: { decision: 'deny', configurationHash, rules: [], denial },
  });
}

/**
 * Policy's decision about a plan's step. `verdict` is what the rules make of the step alone, in the state that it has
 * now. The step takes the plan's deadline, and its place among the stops: one that was set since bars it.
 */
export function recordStepVerdict(
  step: Proposal,
  run: PlanRun | undefined,
  command: RecordVerdict,
): OperationEvent[] {
  const uncovered = reasonNotCovered(run, step);
  const { plan } = run ?? {};
  if (uncovered || !plan?.approval) return endUncovered(step, command, uncovered ?? NOT_IN_PLAN);
  const { verdict } = command;
  if (verdict.decision === 'deny') return recordVerdict(step, command);
  const voters = plan.votes.map(({ voter }) => voter);
  const unmet = unmetBy({ by: 'plan', plan, voters }, verdict.requirements, step);
  const rule = unmet.find(({ limit }) => !limit);
  if (rule) {
    const message = `The ${nameAsker(rule)} now needs ${describeRequirement(rule)}, and the plan's approval does not meet that.`;
    return endUncovered(step, command, { status: 'stale', code: 'approval_withdrawn', message });
  }
  const expiresInMs = Math.min(verdict.expiresInMs, (plan.expiresAtMs ?? 0) - step.proposedAtMs);
  // A budget that has run out since never denies. Its people are asked about this step.
  if (unmet.length > 0)
    return recordVerdict(step, { ...command, verdict: { ...verdict, requirements: unmet, expiresInMs } });
  return recordVerdict(step, {
    ...command,
    verdict: { ...verdict, expiresInMs },
    plan: { by: 'plan', plan, voters },
    stopsRevision: plan.approval.stopsRevision,
  });
}
