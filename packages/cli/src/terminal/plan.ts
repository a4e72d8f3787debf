import {
  describeStepProgress,
  describeUnshown,
  hadNoEffect,
  isWaiting,
  ON_FAILURE,
  standInFor,
} from '@countersign/core';
import type { Status } from '@countersign/core';
import type { PlanView, ProposalView } from '@countersign/http';
import {
  describeCause,
  describeOutcome,
  describeRequest,
  describeReview,
  field,
  statusOf,
  untrusted,
} from './review.ts';
import { table } from './text.ts';

type Step = PlanView['steps'][number];

export const isPlanView = (view: ProposalView | PlanView): view is PlanView => 'steps' in view;

/** What the plan says for all its steps, such as the agent and the votes, is left out. */
function describeStep(step: Step, count: number): string[] {
  const {
    agent,
    owner,
    onBehalfOf,
    context,
    source,
    requirements,
    votes,
    digest,
    step: place,
    ...own
  } = step;
  return [
    '',
    `Step ${step.index + 1} of ${count}`,
    ...describeUnshown(step).flatMap((sentence) => field('Note', sentence)),
    ...(step.id === undefined ? (step.references ?? []) : []).flatMap((reference) =>
      field('Stand-in', `${standInFor(reference)} for the argument ${reference.arg}`),
    ),
    ...describeRequest(own),
  ];
}

const undoOf = ({ undo }: Step) => (undo?.id ? `${undo.id}, ${undo.status}` : undo ? 'not possible' : '');

function describePlanOutcome(plan: PlanView): string[] {
  const { id, replayed, steps, expiresAt, erased, failedStep } = plan;
  const status = plan.status as Status;
  const rows = steps.map((step) => [
    String(step.index + 1),
    step.action ?? '',
    statusOf(step),
    step.id ?? '',
    undoOf(step),
  ]);
  return [
    ...field('Plan', `${id}${replayed ? ' (replayed)' : ''}`),
    ...field('Status', statusOf(plan)),
    ...field('Expires', status === 'pending' ? expiresAt : undefined),
    ...field('Erased', erased),
    ...field('Progress', isWaiting(status) || hadNoEffect(status) ? undefined : describeStepProgress(steps)),
    ...field('Ended at', failedStep === undefined ? undefined : `step ${failedStep + 1}`),
    ...describeCause(plan),
    ...untrusted('Warnings', 'may quote the target', plan.warnings?.join('\n')),
    ...steps.flatMap(({ index, result }) =>
      untrusted(`Result of step ${index + 1}`, 'from the target', result),
    ),
    '',
    ...table(['STEP', 'ACTION', 'STATUS', 'PROPOSAL', 'UNDO'], rows),
  ];
}

/** What came of a proposal or a plan. */
export const describeResult = (view: ProposalView | PlanView): string[] =>
  isPlanView(view) ? describePlanOutcome(view) : describeOutcome(view);

/** Everything that a person needs in order to decide on a proposal or a plan. */
export function describeWhole(view: ProposalView | PlanView): string[] {
  if (!isPlanView(view)) return describeReview(view);
  const { steps, onFailure, summary, targets, ...head } = view;
  return [
    ...field('On failure', onFailure && ON_FAILURE[onFailure]),
    ...describeRequest(head),
    ...steps.flatMap((step) => describeStep(step, steps.length)),
    '',
    ...describePlanOutcome(view),
  ];
}
