// What a model reads of plans, over MCP and in a run of the client. The Python client has a copy, which vectors.json checks.
import { AGAIN_TOOL, WAIT_TOOL } from '../repeats/meaning.ts';

export const PLAN_TOOL = 'countersign_plan';

const DESCRIPTION =
  'Propose several writes as one plan, so that people approve once. The steps run in order, and the plan stops at the first that does not take effect. ' +
  'Each step names one of your tools, with the arguments that this tool takes. ' +
  'A whole argument may be {"$step": 0, "path": "id"}, which is a field of the result of an earlier step, counted from 0.';

/** `steps` are the names of the tools that a plan may hold. */
export const planToolFor = (steps: readonly string[]) => ({
  name: PLAN_TOOL,
  description: DESCRIPTION,
  parameters: {
    type: 'object' as const,
    properties: {
      steps: {
        type: 'array',
        minItems: 1,
        items: {
          type: 'object',
          properties: {
            action: { type: 'string', enum: [...steps] },
            args: { type: 'object', additionalProperties: true },
          },
          required: ['action', 'args'],
          additionalProperties: false,
        },
      },
      onFailure: {
        type: 'string',
        enum: ['stop', 'undo'],
        description: 'With `undo`, a plan that stops early proposes undoing what ran. By default that stays.',
      },
    },
    required: ['steps'],
    additionalProperties: false,
  },
});

/** A plan holds only writes that the executor sends. */
export const fitsInPlan = (action: { readonly effect: string; readonly performedBy?: string }): boolean =>
  action.effect !== 'read' && (action.performedBy ?? 'executor') === 'executor';

interface ToldStep {
  readonly action: string | null;
  readonly args: object | null;
  readonly outcome: string;
  readonly undo?: { readonly outcome: string };
  readonly references?: readonly { readonly arg: string; readonly step: number; readonly path: string }[];
}

/** A plan as its agent is shown it. */
interface ToldPlan {
  readonly id: string;
  readonly status: string;
  readonly final: boolean;
  readonly outcome: string;
  readonly failedStep?: number;
  readonly onFailure?: 'stop' | 'undo';
  readonly steps: readonly ToldStep[];
}

const isAllUndone = ({ outcome, steps }: ToldPlan): boolean =>
  outcome === 'partial' && steps.every((step) => step.outcome !== 'done' || step.undo?.outcome === 'done');

function explainEnding(plan: ToldPlan): string {
  if (plan.outcome === 'done') return 'Done: every step took effect.';
  if (isAllUndone(plan))
    return `This plan stopped early, and the steps that ran have been undone. Do not say that it is done. To try all of it once more, call ${AGAIN_TOOL} with this id.`;
  if (plan.outcome === 'partial')
    return 'Only part of this plan took effect: see `steps`. Do not say that it is done. To finish it, propose only the steps that are missing.';
  const noEffect = 'No step of this plan took effect. Do not say that it is done.';
  if (plan.status === 'rejected') return `${noEffect} A person decided this, so do not repeat it.`;
  return plan.status === 'denied' && plan.failedStep !== undefined
    ? `${noEffect} You may mend the step at fault, or propose the plan without it.`
    : noEffect;
}

function explainOpen({ status, outcome }: ToldPlan): string {
  if (status === 'unknown')
    return 'It is not known whether a step took effect: see `steps`. Do not try it another way.';
  if (outcome !== 'none') return 'This plan has started, and has not finished: see `steps`.';
  return status === 'approved'
    ? 'This plan is approved, and no step has run yet.'
    : 'No step has run yet, and the plan may still run once it is approved.';
}

/** What the plan means, and what to do next. `repeat` is set if this call was joined to an earlier plan. */
export function explainPlan(plan: ToldPlan, repeat?: false | { readonly canAskAgain: boolean }): string {
  const waitAgain = `Do not say that it is done. To keep waiting, call ${WAIT_TOOL} with this id.`;
  return [
    repeat && `Nothing new was run: this repeats plan ${plan.id}.`,
    plan.final ? explainEnding(plan) : `${explainOpen(plan)} ${waitAgain}`,
    repeat &&
      repeat.canAskAgain &&
      plan.outcome === 'done' &&
      `If you really want it a second time, call ${AGAIN_TOOL} with this id.`,
  ]
    .filter(Boolean)
    .join(' ');
}

const STEP_FIELDS = [
  ...['index', 'action', 'id', 'status', 'outcome', 'code', 'message', 'result', 'reference'],
  ...['summary', 'observed', 'drift', 'undo'],
];

/** Leaves out what is undefined, since some frameworks accept only JSON. */
const pick = (value: object, names: readonly string[]): Record<string, unknown> =>
  Object.fromEntries(Object.entries(value).filter(([name, it]) => names.includes(name) && it !== undefined));

/** The result of a tool call that proposed a plan, or waited for one. */
export const planResultOf = (plan: ToldPlan, repeat?: false | { readonly canAskAgain: boolean }) => ({
  ...pick(plan, ['id', 'status', 'final', 'outcome']),
  note: explainPlan(plan, repeat),
  ...pick(plan, ['code', 'message', 'failedStep']),
  ...(repeat && { repeated: true }),
  steps: plan.steps.map((step) => pick(step, STEP_FIELDS)),
});

export const NOT_REPEATABLE =
  'Only a plan that is still on record, and was done whole or undone, can be made again. Propose the steps that are missing.';

/** The request that makes a plan a second time, if it may be. Values from results are taken anew. */
export function requestToRepeat(plan: ToldPlan) {
  if (plan.outcome !== 'done' && !isAllUndone(plan)) return undefined;
  const steps = plan.steps.flatMap(({ action, args, references = [] }) => {
    const taken = references.map(({ arg, step, path }) => [arg, { $step: step, path }] as const);
    return action === null || args === null
      ? []
      : { action, args: { ...args, ...Object.fromEntries(taken) } };
  });
  return steps.length === plan.steps.length ? { steps, onFailure: plan.onFailure } : undefined;
}
