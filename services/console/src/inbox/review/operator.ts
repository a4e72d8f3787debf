import type { Proposal } from '@countersign/core';
import { markup, type Content } from '../markup.ts';
import { isOperator, type Visit } from '../page.ts';
import { card } from '../parts/blocks.ts';
import { apiForm, disclosure, reasonField } from '../parts/forms.ts';
import { awaitsPerson } from '../parts/status.ts';
import { JUDGEMENT_WAIT_SECONDS } from '../paths.ts';
import type { UndoProspect } from './recovery.ts';

function resolveForm(proposal: Proposal): Content {
  const advice = awaitsPerson(proposal)
    ? 'Do this by hand, then say what came of it.'
    : 'Look at the target first. This cannot be taken back.';
  return apiForm(
    { id: 'resolve-form', path: `/v1/proposals/${proposal.id}/resolve` },
    markup`<fieldset class="choices"><legend>${advice}</legend>
        <label><input type="radio" id="outcome-done" name="outcome" value="done" required> It took effect</label>
        <label><input type="radio" id="outcome-none" name="outcome" value="none"> It had no effect</label></fieldset>
      ${reasonField('resolve-reason', 'How do you know?')}
      <label for="reference">The target's id for it (optional)</label><input id="reference" name="reference">
      <button class="primary">Record outcome</button>`,
  );
}

const undoForm = ({ id }: Proposal) =>
  apiForm(
    { id: 'undo-form', path: `/v1/proposals/${id}/undo?wait=${JUDGEMENT_WAIT_SECONDS}`, then: 'proposal' },
    [
      reasonField('undo-reason', 'Why undo it?'),
      markup`<p class="quiet">An undo is a new proposal, which policy judges like any other.</p><button>Propose undo</button>`,
    ],
  );

export function operatorCard(visit: Visit, proposal: Proposal, undo: UndoProspect): Content {
  if (proposal.status === 'unknown')
    return card('Resolve', isOperator(visit) ? resolveForm(proposal) : 'An operator records what happened.');
  return (
    undo.state === 'available' &&
    isOperator(visit) &&
    card('Reverse this write', disclosure('undo', 'Undo…', undoForm(proposal)))
  );
}
