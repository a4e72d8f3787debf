import { mustSign, refuseUnlessAsked, type Proposal } from '@countersign/core';
import { MAX_REASON_LENGTH } from '@countersign/http';
import { validVoters } from '@countersign/identity';
import { markup, type Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { card, notice } from '../parts/blocks.ts';
import { apiForm, disclosure, reasonField } from '../parts/forms.ts';
import { MEANINGS } from '../parts/status.ts';
import { time } from '../parts/text.ts';
import { digestField } from '../passkeys/voting.ts';
import { standingNotes } from '../standing/notes.ts';
import { standingOffer } from '../standing/offer.ts';
import { editControl } from './edit.ts';
import { isOpen, whyAsked } from './votes.ts';

/** A vote for the digest that the page shows. */
export const voteForm = (visit: Visit, proposal: Proposal, formId: string, controls?: Content): Content =>
  apiForm({ id: formId, path: `/v1/proposals/${proposal.id}/approve` }, [
    digestField(visit, proposal),
    controls,
  ]);

/** Says why this person cannot approve. The script takes the proposal out of their selection. */
export const obstacleNote = ({ id }: Proposal, obstacle: Content): Content =>
  markup`<p class="quiet" data-settled="${id}">${obstacle}</p>`;

function approveForm(visit: Visit, proposal: Proposal, obstacle: string | undefined): Content {
  const barred = markup`<button id="approve" class="primary" disabled>Approve</button>`;
  // On a phone the outcome at the top of the page is out of sight of whoever has just pressed Approve.
  if (proposal.status !== 'pending')
    return markup`<div data-settled="${proposal.id}">${notice(MEANINGS[proposal.status][0], obstacle)}</div>${barred}`;
  if (obstacle) return [barred, obstacleNote(proposal, obstacle)];
  return voteForm(
    visit,
    proposal,
    'approve-form',
    markup`<label for="comment">Comment (optional)</label><textarea id="comment" name="comment" rows="1" maxlength="${MAX_REASON_LENGTH}"></textarea>
      <button id="approve" class="primary">Approve${mustSign(visit.principal.voter, proposal) && ' with passkey'}</button>
      ${standingOffer(visit, proposal)}`,
  );
}

export const mayReject = (visit: Visit, proposal: Proposal): boolean =>
  isOpen(visit, proposal) && !refuseUnlessAsked(visit.principal.voter, proposal);

/** `name` tells the forms apart on a page that has several. */
export const rejectForm = ({ id }: Proposal, name = 'reject') =>
  apiForm({ id: `${name}-form`, path: `/v1/proposals/${id}/reject` }, [
    reasonField(`${name}-reason`, 'Reason, which the agent reads'),
    markup`<button class="danger">Reject proposal</button>`,
  ]);

export function decisionCard(
  visit: Visit,
  proposal: Proposal,
  warnings: Content,
  obstacle: string | undefined,
): Content {
  if (proposal.requirements.length === 0) return undefined;
  const voters = validVoters(proposal, visit.configuration, visit.tokens);
  const open = isOpen(visit, proposal);
  const others = mayReject(visit, proposal) && [
    disclosure('reject', 'Reject…', rejectForm(proposal)),
    editControl(visit, proposal),
  ];
  const content = markup`<div class="notice warning" data-if-changed hidden><strong>This proposal changed while you had it open.</strong></div>
    ${whyAsked(visit, proposal, voters)}${standingNotes(proposal)}${open && warnings}
    <div class="decide" data-open="${String(open)}">${approveForm(visit, proposal, obstacle)}<div class="alternatives">${others}</div></div>`;
  return card('Decision', content, open && time(proposal.expiresAtMs ?? 0, 'left'));
}
