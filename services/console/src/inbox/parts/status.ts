import type { PartialReview, Proposal, Status } from '@countersign/core';
import type { Content, Markup } from '../markup.ts';
import { badge, type Tone } from './blocks.ts';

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
  stale: ['warning', 'What was shown no longer holds, so nothing was done.'],
  stopped: ['bad', 'A stop covered this write. Nothing was done.'],
  previewed: ['plain', 'This action is in preview: it was reviewed, and is never sent.'],
  failed: ['bad', 'It failed, and certainly had no effect.'],
};

export const awaitsPerson = ({ status, code }: Proposal): boolean =>
  status === 'unknown' && code === 'manual';

type Wording = readonly [label: string, meaning: string];

const UNKNOWN_WORDINGS = new Map<string, Wording>([
  ['manual', ['to do by hand', 'A person is to do this by hand, and then record the outcome.']],
  ['accepted', ['unknown', 'The target has taken this, and has not yet said that it is done.']],
  ['verify_failed', ['unknown', 'The target reported success, but did not end up as intended.']],
]);

const DEFERRED: Wording = [
  'to be tried again',
  'Approved, and has had no effect so far. It will be tried again while the approval lasts.',
];

/** An approved proposal has a code only once it has been put off. */
export function wordingOf({ status, code }: Pick<Proposal, 'status' | 'code'>): Wording {
  if (status === 'approved' && code !== undefined) return DEFERRED;
  return (
    (status === 'unknown' ? UNKNOWN_WORDINGS.get(code ?? '') : undefined) ?? [status, MEANINGS[status][1]]
  );
}

export const statusBadge = (proposal: Proposal): Markup =>
  badge(wordingOf(proposal)[0], MEANINGS[proposal.status][0]);

export function effectBadge({ action, recovery }: PartialReview): Content {
  if (!action) return undefined;
  if (action.effect === 'read') return badge('read');
  const canUndo = recovery ? recovery.undoAction !== null : action.effect === 'reversible';
  return canUndo ? badge('reversible') : badge('irreversible', 'warning');
}

/** A proposal that was denied early has no summary, and an erased one has only its configured names. */
export function titleOf({ details, facts }: Proposal): string {
  if (!details) return `${facts.action ?? 'A proposal'} (details erased)`;
  const { summary, targets } = details.review;
  return summary || [details.action, targets?.join(', ')].filter(Boolean).join(' on ');
}
