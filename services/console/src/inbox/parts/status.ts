import { NO_ENVIRONMENT } from '@countersign/config';
import { isPlan, plainWordsFor, plannedStepsOf, undoerOf } from '@countersign/core';
import type { PartialReview, PlannedStep, Proposal, Status } from '@countersign/core';
import type { Content, Markup } from '../markup.ts';
import { badge, type Tone } from './blocks.ts';
import { counted } from './text.ts';

export const MEANINGS: Readonly<Record<Status, readonly [Tone, string]>> = {
  proposed: ['waiting', 'Policy has not judged this yet.'],
  pending: ['waiting', 'Nothing has run.'],
  approved: ['waiting', 'Approved. The target is checked again, and then it runs.'],
  executing: ['waiting', 'The request is being sent.'],
  unknown: ['warning', 'It is not known whether this took effect.'],
  executed: ['good', 'Done.'],
  denied: ['bad', 'Denied. Nothing was done.'],
  rejected: ['bad', 'Rejected. Nothing was done.'],
  expired: ['plain', 'Time ran out. Nothing was done.'],
  cancelled: ['plain', 'Withdrawn. Nothing was done.'],
  superseded: ['plain', 'Replaced by a newer proposal. Votes for this one no longer count.'],
  stale: ['bad', 'Nothing was done. What was shown no longer holds.'],
  stopped: ['bad', 'A stop covered this write. Nothing was done.'],
  previewed: ['plain', 'This action is in preview: it was reviewed, and is never sent.'],
  failed: ['bad', 'It failed, and certainly had no effect.'],
  running: ['waiting', 'Its steps are running, one after another.'],
  partial: ['warning', 'Some of its steps took effect, and the others did not.'],
};

export const awaitsPerson = ({ status, code }: Pick<Proposal, 'status' | 'code'>): boolean =>
  status === 'unknown' && code === 'manual';

type Wording = readonly [label: string, meaning: string];

const BY_HAND: Wording = ['to do by hand', 'A person is to do this by hand, and then record the outcome.'];

const DEFERRED: Wording = [
  'to be tried again',
  'Approved, and has had no effect so far. It will be tried again while the approval lasts.',
];

type Worded = Pick<Proposal, 'status' | 'code' | 'handover'> & Partial<Pick<Proposal, 'facts'>>;

function wordingIfAgentPerforms({ status, handover }: Worded): Wording | undefined {
  const reported = handover?.report?.outcome;
  if (status === 'approved')
    return ['awaits the agent', 'Approved. It is checked again when the agent asks to start it.'];
  if (status === 'executing') return [status, 'It has started. The agent has yet to report what came of it.'];
  if (status === 'executed' && reported === 'done') return [status, 'Done, by the report of the agent.'];
  return status === 'failed' && reported === 'none' ? [status, 'It was not done.'] : undefined;
}

/** An approved proposal has a code only once it has been put off. */
export function wordingOf(proposal: Worded): Wording {
  const { status, code } = proposal;
  const wording = proposal.facts?.performedBy === 'agent' && wordingIfAgentPerforms(proposal);
  if (wording) return wording;
  if (status === 'approved' && code !== undefined) return DEFERRED;
  return awaitsPerson({ status, code }) ? BY_HAND : [status, MEANINGS[status][1]];
}

/** Why it has its status, in a few words for a row. Undefined if the status says it all. */
export function briefCauseOf(proposal: Proposal): string | undefined {
  const brief = plainWordsFor(proposal)?.brief;
  return brief === proposal.status || awaitsPerson(proposal) ? undefined : brief;
}

/** Whose proposal it is, for a row: its agent's, or an operator's undo. */
export function originOf(proposal: Proposal): string {
  const undoer = undoerOf(proposal);
  return undoer === undefined ? proposal.facts.agent : `undo by ${undoer}`;
}

export const statusBadge = (proposal: Proposal): Markup =>
  badge(wordingOf(proposal)[0], MEANINGS[proposal.status][0]);

function effectBadgeOfSteps(steps: readonly PlannedStep[]): Content {
  if (steps.some(({ review }) => !review.recovery)) return undefined;
  const count = steps.filter(({ review }) => !review.recovery?.undoAction).length;
  return count === 0 ? badge('reversible') : badge(counted(count, 'irreversible step'), 'warning');
}

export function effectBadge({ action, recovery, plan }: PartialReview): Content {
  if (plan) return effectBadgeOfSteps(plan.steps);
  if (!action) return undefined;
  if (action.effect === 'read') return badge('read');
  // A proposal that was denied before this was worked out could have been either.
  if (!recovery && action.effect === 'reversible') return undefined;
  return recovery?.undoAction ? badge('reversible') : badge('irreversible', 'warning');
}

export const nameOfPlan = ({ facts }: Proposal): string =>
  `A plan of ${counted(facts.plan?.actions.length ?? 0, 'step')}`;

export const titleOfStep = ({ action, review: { summary, targets } }: PlannedStep): string =>
  summary || [action, targets?.join(', ')].filter(Boolean).join(' on ');

/** A proposal that was denied early has no summary, and an erased one has only its configured names. */
export function titleOf(proposal: Proposal): string {
  const { details, facts } = proposal;
  if (isPlan(proposal))
    return details
      ? `${nameOfPlan(proposal)}: ${plannedStepsOf(proposal).map(titleOfStep).join('; ')}`
      : `${nameOfPlan(proposal)} (details erased)`;
  const kind = facts.undoes === null ? '' : 'Undo: ';
  if (!details) return `${kind}${facts.action ?? 'A proposal'} (details erased)`;
  return kind + titleOfStep(details);
}

/** Undefined if the connection names none. A plan has those of its steps. */
export function environmentIn({ action, plan }: PartialReview): string | undefined {
  const all = plan ? plan.steps.map(({ review }) => review.action?.environment) : [action?.environment];
  return [...new Set(all.filter((name) => name && name !== NO_ENVIRONMENT))].join(', ') || undefined;
}

export const environmentOf = ({ details }: Proposal): string | undefined =>
  details && environmentIn(details.review);
