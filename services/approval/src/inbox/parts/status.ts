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

export const statusBadge = (proposal: Proposal): Markup =>
  badge(awaitsPerson(proposal) ? 'to do by hand' : proposal.status, MEANINGS[proposal.status][0]);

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
