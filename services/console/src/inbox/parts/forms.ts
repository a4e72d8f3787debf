import { MAX_REASON_LENGTH } from '@countersign/http';
import { markup, type Content, type Markup } from '../markup.ts';

interface ApiForm {
  readonly id: string;
  readonly path: string;
  readonly method?: 'DELETE';
  /** Where the browser goes afterwards: an address, or `proposal` for the one in the reply. */
  readonly then?: string;
}

/** The browser sends the fields as JSON to the API, so the inbox can do nothing that the API would refuse. */
export const apiForm = ({ id, path, method, then }: ApiForm, content: Content): Markup =>
  markup`<form id="${id}" method="post" autocomplete="off" data-api="${path}" data-method="${method ?? 'POST'}" data-then="${then}">${content}<p class="error" role="alert"></p></form>`;

export const reasonField = (id: string, label: string): Markup =>
  markup`<label for="${id}">${label}</label>
    <textarea id="${id}" name="reason" rows="2" maxlength="${MAX_REASON_LENGTH}" required></textarea>`;

export const select = (name: string, label: string, choices: readonly string[], chosen?: string): Markup =>
  markup`<label>${label} <select name="${name}"><option value="">Any</option>${choices.map(
    (choice) => markup`<option ${choice === chosen && 'selected'}>${choice}</option>`,
  )}</select></label>`;

/** A button that opens a form. */
export const disclosure = (id: string, label: string, content: Content): Markup =>
  markup`<details class="disclosure" id="${id}"><summary id="${id}-toggle" class="button">${label}</summary>${content}</details>`;
