import { inWords } from '../operation/attribution.ts';

/** A step as `showPlanTo` gives it to any viewer. */
export interface StepProgress {
  readonly status: string;
  readonly final: boolean;
  readonly outcome: string;
  readonly undo?: { readonly outcome: string };
}

/** As in "step 2", "steps 1 and 3" or "steps 2 to 9". The indexes ascend, and words count from 1. */
export function nameOfSteps(indexes: readonly number[]): string {
  const [first = 0, last = 0] = [indexes[0], indexes.at(-1)];
  if (indexes.length > 2 && last - first === indexes.length - 1) return `steps ${first + 1} to ${last + 1}`;
  return `${indexes.length === 1 ? 'step' : 'steps'} ${inWords(indexes.map((index) => String(index + 1)))}`;
}

/** A sentence about these steps, or none if there are none. */
export const sayOfSteps = (indexes: readonly number[], one: string, many = one): string[] =>
  indexes.length > 0 ? [`S${nameOfSteps(indexes).slice(1)} ${indexes.length === 1 ? one : many}.`] : [];

/** What has come of every step, in sentences that suit staff and customers alike. */
export function describeStepProgress(steps: readonly StepProgress[]): string {
  const about = (isMeant: (step: StepProgress) => boolean, one: string, many = one) =>
    sayOfSteps(
      steps.flatMap((step, index) => (isMeant(step) ? index : [])),
      one,
      many,
    );
  return [
    about(({ outcome }) => outcome === 'done', 'took effect'),
    about(({ status }) => status === 'executing', 'is under way', 'are under way'),
    about(
      ({ outcome, status }) => outcome === 'unknown' && status !== 'executing',
      'may or may not have taken effect',
    ),
    about(({ outcome, final }) => outcome === 'none' && final, 'did not take effect'),
    about(({ outcome, final }) => outcome === 'none' && !final, 'has not run yet', 'have not run yet'),
    about(({ undo }) => undo?.outcome === 'done', 'has since been undone', 'have since been undone'),
    about(({ undo }) => undo?.outcome === 'unknown', 'may or may not have been undone'),
  ]
    .flat()
    .join(' ');
}

/** What a plan does when a step does not run, as a promise to whoever votes. */
export const ON_FAILURE = {
  stop: 'If a step does not run, the plan stops there. What has taken effect stays.',
  undo: 'If a step does not run, the plan stops there and proposes to undo the earlier steps that can be undone. Policy judges each undo.',
} as const;

/** What a step's review cannot show yet, and so what a vote for its plan takes on trust. */
export function describeUnshown(step: {
  readonly references?: readonly { readonly arg: string; readonly step: number; readonly path: string }[];
  readonly unseen?: { readonly observations: readonly string[]; readonly checks: readonly string[] };
  readonly after?: readonly number[];
}): string[] {
  const { references = [], unseen, after = [] } = step;
  const { observations = [], checks = [] } = unseen ?? {};
  return [
    ...references.map(
      ({ arg, step: from, path }) =>
        `The argument “${arg}” is the field “${path}” of the result of step ${from + 1}. Nobody sees its value beforehand.`,
    ),
    ...(observations.length > 0
      ? [`Nobody is shown this state, which is first read at the step's turn: ${inWords(observations)}.`]
      : []),
    ...(checks.length > 0 ? [`These checks first run at its turn: ${inWords(checks)}.`] : []),
    ...(after.length > 0
      ? [`What it shows is the state from before the plan, which ${nameOfSteps(after)} may change first.`]
      : []),
  ];
}
