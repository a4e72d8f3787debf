import { findLaterWrites, loadUndoability } from '@countersign/containment';
import {
  hadNoEffect,
  laterWriteBarringUndo,
  type PartialReview,
  type Proposal,
  type Undoability,
} from '@countersign/core';
import { markup, type Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { badge, card } from '../parts/blocks.ts';
import { effectBadge } from '../parts/status.ts';
import { code, visible, wholeText } from '../parts/text.ts';
import { facts } from '../parts/values.ts';
import { proposalLink } from './contents.ts';

/** An undo is `barred` if the log alone shows that it would be denied. `later` is missing if too many writes followed. */
export type UndoProspect = Undoability | { readonly state: 'barred'; readonly later?: Proposal };

export async function loadUndoProspect(
  { context, configuration }: Visit,
  proposal: Proposal,
): Promise<UndoProspect> {
  const { write, undoability } = await loadUndoability(context, configuration, proposal);
  if (undoability.state !== 'available') return undoability;
  const { writes, isComplete } = await findLaterWrites(context, write);
  const later = laterWriteBarringUndo(write, writes);
  return later || !isComplete ? { state: 'barred', later } : undoability;
}

const UNDO_BADGES = {
  available: badge('reversible'),
  proposed: badge('undo proposed', 'waiting'),
  done: badge('undone'),
  barred: badge('cannot be undone now', 'warning'),
  none: badge('irreversible', 'warning'),
};

/** Before a write runs, its review says whether it is reversible. Afterwards the log does. */
export function reversibilityBadge(
  { status, facts: { effect }, details }: Proposal,
  undo: UndoProspect,
): Content {
  if (!details || hadNoEffect(status)) return undefined;
  return status === 'executed' && effect !== 'read' ? UNDO_BADGES[undo.state] : effectBadge(details.review);
}

const IRREVERSIBLE = markup`<strong>It cannot be undone.</strong>`;

function describeProspect(undo: UndoProspect): Content {
  switch (undo.state) {
    case 'available':
      return [
        'An operator can undo it with ',
        code(undo.action),
        ', if the target is still as this write left it.',
      ];
    case 'proposed':
      return ['An undo has been proposed: ', proposalLink(undo.undo.id)];
    case 'done':
      return ['It has been undone by ', proposalLink(undo.undo.id)];
    case 'barred':
      return [
        markup`<strong>It cannot be undone now.</strong> `,
        undo.later
          ? ['That could overwrite a later write to the same target: ', proposalLink(undo.later.id)]
          : 'It cannot be shown that later writes have left the target as it was.',
      ];
    case 'none':
      return [IRREVERSIBLE, ' ', undo.obstacle];
  }
}

const describePromise = (undoAction: string | null): Content =>
  undoAction === null
    ? IRREVERSIBLE
    : [
        'Once it has taken effect, an operator can propose to undo it with ',
        code(undoAction),
        '. That works only while the target stays as this write leaves it.',
      ];

const cardFor = ({ owner, instructions }: NonNullable<PartialReview['recovery']>, prospect: Content) =>
  card('If this is wrong', [
    markup`<p>${prospect}</p>`,
    facts({ Recovery: instructions && wholeText(instructions.trim()), Owner: owner && visible(owner) }),
  ]);

/** For a write that has yet to run. */
export const promisedRecovery = ({ recovery }: PartialReview): Content =>
  recovery && cardFor(recovery, describePromise(recovery.undoAction));

/** `undo` is needed only for a write that has taken effect. */
export function recoveryCard({ status, facts: { effect }, details }: Proposal, undo?: UndoProspect): Content {
  if (!details?.review.recovery || effect === 'read' || hadNoEffect(status)) return undefined;
  return status === 'executed' && undo
    ? cardFor(details.review.recovery, describeProspect(undo))
    : promisedRecovery(details.review);
}
