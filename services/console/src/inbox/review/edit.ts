import { refuseUnlessAsked, type Proposal } from '@countersign/core';
import { fieldControls, othersControl } from '../edit/controls.ts';
import { fieldsOf, otherArgumentsOf } from '../edit/fields.ts';
import { markup, type Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { card, untrustedLabel } from '../parts/blocks.ts';
import { apiForm } from '../parts/forms.ts';
import { JUDGEMENT_WAIT_SECONDS } from '../paths.ts';
import { isOpen } from './votes.ts';

/** Undefined unless this person may edit the proposal now. */
function schemaForEditing(visit: Visit, proposal: Proposal) {
  const { action, undoes } = proposal.facts;
  const mayEdit =
    undoes === null && isOpen(visit, proposal) && !refuseUnlessAsked(visit.principal.voter, proposal);
  return mayEdit ? visit.configuration.actions.get(action ?? '')?.argumentSchema : undefined;
}

export const editControl = (visit: Visit, proposal: Proposal): Content =>
  schemaForEditing(visit, proposal) && markup`<button type="button" id="open-edit">Edit…</button>`;

/** It has a card of its own in the wide column, since texts and their differences need the room. */
export function editor(visit: Visit, proposal: Proposal): Content {
  const [schema, args] = [schemaForEditing(visit, proposal), proposal.details?.review.args];
  if (!schema || !args) return undefined;
  const others = otherArgumentsOf(schema, args);
  const form = apiForm(
    { id: 'edit-form', path: `/v1/proposals/${proposal.id}/revise?wait=${JUDGEMENT_WAIT_SECONDS}` },
    markup`${fieldsOf(schema, args).map(fieldControls)}${others && othersControl(others)}
      <div class="edit-buttons"><button id="check-edit">Check edit</button><button type="reset">Discard edit</button>
        <span class="quiet">Checking changes nothing. It shows what would follow.</span></div>
      <div id="edit-preview" tabindex="-1" data-proposal="${proposal.id}"></div>`,
  );
  return markup`<div id="editor" hidden>${card('Edit the arguments', form, untrustedLabel('the values come from the agent'))}</div>`;
}
