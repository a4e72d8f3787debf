import { visibleJson, type Proposal } from '@countersign/core';
import { markup, type Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { apiForm, disclosure } from '../parts/forms.ts';
import { JUDGEMENT_WAIT_SECONDS } from '../paths.ts';

const editForm = ({ id, details }: Proposal) =>
  apiForm(
    { id: 'edit-form', path: `/v1/proposals/${id}/revise?wait=${JUDGEMENT_WAIT_SECONDS}`, then: 'proposal' },
    markup`<label for="args">Arguments, as JSON</label>
      <textarea id="args" name="args" rows="8" spellcheck="false" data-json required>${visibleJson(details?.review.args)}</textarea>
      <p class="quiet">This replaces the proposal and voids its votes, even if the new one is then denied.
        Someone else must approve it, unless a rule asks you as the requester.</p>
      <button>Propose edit</button>`,
  );

export const editControl = (_visit: Visit, proposal: Proposal): Content =>
  proposal.facts.undoes === null && disclosure('edit', 'Edit…', editForm(proposal));
