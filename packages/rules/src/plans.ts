import { momentReadingOf } from '@countersign/config';
import type { Action, Configuration, Rule, Situation } from '@countersign/config';
import {
  canonicalJson,
  knownArgsOf,
  momentAfter,
  nameOfStep,
  plannedStepsOf,
  recordOfMoment,
} from '@countersign/core';
import type {
  Denial,
  EarlierWrite,
  Moment,
  PlannedStep,
  Proposal,
  Requirement,
  Verdict,
} from '@countersign/core';
import { policyError } from './denials.ts';
import { judge } from './judge.ts';

type Permit = Exclude<Verdict, { decision: 'deny' }>;

/** A step as expressions see it before any step has run. One that reads a value from a result throws. */
export const situationOfStep = ({ review, references }: PlannedStep): Situation => ({
  ...review,
  args: knownArgsOf(review.args, references),
});

/** The moment of a step's turn, supposing that the steps before it have run. */
export function momentOfStep(moment: Moment, before: readonly PlannedStep[]): Moment {
  const asWrite = (step: PlannedStep, index: number): EarlierWrite => {
    const { args, targets } = situationOfStep(step);
    return { id: `step ${index + 1}`, action: step.action, timeMs: moment.nowMs, targets, args };
  };
  return momentAfter(moment, before.map(asWrite));
}

/** What the checks and rules of a plan's steps, or of one step, read of the moment. */
export const momentReadingOfPlan = (configuration: Configuration, { facts }: Proposal) => ({
  earlier: (facts.plan?.actions ?? [facts.action]).some((name) => {
    const action = configuration.actions.get(name ?? '');
    return action !== undefined && momentReadingOf(configuration, action).earlier;
  }),
});

export const denialOfStep = (
  plan: Parameters<typeof nameOfStep>[0],
  index: number,
  denial: Denial,
): Denial => ({
  ...denial,
  message: `${nameOfStep(plan, index)} is denied, so no step was run: ${denial.message}`,
  failedStep: index,
});

/** A vote on a plan covers that plan alone, so no rule's offer of a standing approval is passed on. */
function mergeRequirements(requirements: readonly Requirement[]): Requirement[] {
  const asked = requirements.map(({ standing, ...requirement }) => requirement);
  return [...new Map(asked.map((one) => [canonicalJson(one), one])).values()];
}

/** All that these need. The deadline is the shortest among those that ask, if any does. */
function allOf(permits: readonly Permit[], configurationHash: string): Permit {
  const asking = permits.filter(({ decision }) => decision === 'ask');
  const deciding = asking.length > 0 ? asking : permits;
  return {
    decision: asking.length > 0 ? 'ask' : 'allow',
    configurationHash,
    rules: [...new Set(deciding.flatMap(({ rules }) => rules))],
    requirements: mergeRequirements(asking.flatMap(({ requirements }) => requirements)),
    expiresInMs: Math.min(...deciding.map(({ expiresInMs }) => expiresInMs)),
  };
}

/**
 * A rule that turns on a value from an earlier result cannot be decided yet. If it asks, it is taken to match, and if
 * it allows, not to. One that denies has its say at the step's turn.
 */
export function judgeWithUnknowns(
  configuration: Configuration,
  action: Action,
  situation: Situation,
): Verdict {
  const under = (policy: readonly Rule[]) =>
    judge(
      { ...configuration, document: { ...configuration.document, policy: [...policy] } },
      action,
      situation,
    );
  const isUndecided = (rule: Rule) => {
    const verdict = under([{ ...rule, then: 'deny' }]);
    return verdict.decision === 'deny' && verdict.denial.code === 'policy_error';
  };
  const enforced = configuration.document.policy.filter(({ shadow }) => !shadow);
  const undecided = enforced.filter(isUndecided);
  const asking = undecided.filter(({ then }) => then === 'ask').map((rule) => ({ ...rule, when: 'true' }));
  const decided = under(enforced.filter((rule) => !undecided.includes(rule)));
  if (decided.decision === 'deny' || asking.length === 0) return decided;
  const feared = under(asking);
  return feared.decision === 'deny' ? feared : allOf([decided, feared], configuration.hash);
}

/** What policy makes of a plan: all that its steps would need, or the denial of the first step that it denies. */
export function judgePlan(configuration: Configuration, plan: Proposal, moment: Moment): Verdict {
  const configurationHash = configuration.hash;
  const deny = (denial: Denial, rules: readonly string[] = []): Verdict => ({
    decision: 'deny',
    configurationHash,
    rules,
    denial,
  });
  const steps = plannedStepsOf(plan);
  if (steps.length === 0) return deny(policyError('record', 'Its details are missing.'));
  const permits: Permit[] = [];
  for (const [index, step] of steps.entries()) {
    const action = configuration.actions.get(step.action);
    if (!action)
      return deny(
        denialOfStep(plan, index, { code: 'unknown_tool', message: 'This action has been removed.' }),
      );
    const situation = { ...situationOfStep(step), moment: momentOfStep(moment, steps.slice(0, index)) };
    const verdict = (step.references ? judgeWithUnknowns : judge)(configuration, action, situation);
    if (verdict.decision === 'deny') return deny(denialOfStep(plan, index, verdict.denial), verdict.rules);
    permits.push(verdict);
  }
  const stepRequirements = permits.map(({ requirements }) => mergeRequirements(requirements));
  const seen = permits.some((permit) => permit.moment) && { moment: recordOfMoment(moment) };
  return { ...allOf(permits, configurationHash), stepRequirements, ...seen };
}
