import { visibleJson, type Json, type JsonObject } from '@countersign/core';
import { markup, type Content } from '../markup.ts';
import {
  OTHERS_CONTROL,
  presenceControlOf,
  textOf,
  valueControlOf,
  type Field,
  type Presence,
} from './fields.ts';
import { needsSpellingOut } from './typed-text.ts';

const MAX_ROWS = 20;

const PRESENCES: Readonly<Record<Presence, string>> = {
  given: 'With this value',
  absent: 'Left out',
  null: 'Empty (null)',
};

const KINDS: Readonly<Record<Field['kind'], string>> = {
  choice: '',
  text: '',
  integer: 'A whole number.',
  number: 'A number.',
  json: 'As JSON.',
};

function hintOf({ kind, value }: Field): string {
  return kind === 'text' && typeof value === 'string' && needsSpellingOut(value)
    ? 'A mark such as ⟦U+200B⟧ stands for a hidden character. Delete the whole mark to remove it.'
    : KINDS[kind];
}

const option = (value: string, label: string, isSelected: boolean) =>
  markup`<option value="${value}" ${isSelected && 'selected'}>${label}</option>`;

function labelOf(choice: Json): string {
  if (choice === null) return PRESENCES.null;
  return typeof choice === 'string' && /^\S+( \S+)*$/.test(choice) && !needsSpellingOut(choice)
    ? choice
    : visibleJson(choice, 0);
}

/** HTML drops a line feed that directly follows the opening tag, so one is put there for it to drop. */
const textArea = (attributes: Content, text: string) =>
  markup`<textarea ${attributes} rows="${text.split('\n', MAX_ROWS).length}" spellcheck="false">${'\n'}${text}</textarea>`;

function valueControl(field: Field, attributes: Content): Content {
  const { kind, choices, presences } = field;
  const text = textOf(field);
  if (kind === 'text' || kind === 'json') return textArea(attributes, text);
  // A browser's own number field changes when the page is scrolled over it, and rounds what it is given.
  if (kind !== 'choice') return markup`<input ${attributes} value="${text}">`;
  const options = choices.map((choice) =>
    option(visibleJson(choice, 0), labelOf(choice), visibleJson(choice, 0) === text),
  );
  const absent = presences.includes('absent') && option('', PRESENCES.absent, text === '');
  return markup`<select ${attributes}>${absent}${options}</select>`;
}

function presenceControl(field: Field, id: string): Content {
  const { name, kind, presences } = field;
  if (kind === 'choice' || presences.length === 1) return undefined;
  const options = presences.map((presence, index) => option(presence, PRESENCES[presence], index === 0));
  return markup`<label class="unseen" for="${id}-presence">Whether ${name} is given</label>
    <select id="${id}-presence" name="${presenceControlOf(field)}" data-presence>${options}</select>`;
}

export function fieldControls(field: Field, index: number): Content {
  const [id, hint] = [`edit-field-${index}`, hintOf(field)];
  const attributes = markup`id="${id}" name="${valueControlOf(field)}" aria-describedby="${id}-hint"`;
  return markup`<div class="edit-field"><div class="edit-label"><label for="${id}">${field.name}</label>
    <span id="${id}-hint" class="quiet">${hint}</span>${presenceControl(field, id)}</div>${valueControl(field, attributes)}</div>`;
}

export const othersControl = (others: JsonObject): Content =>
  markup`<div class="edit-field"><div class="edit-label"><label for="edit-others">Other arguments, as JSON</label></div>
    ${textArea(markup`id="edit-others" name="${OTHERS_CONTROL}"`, visibleJson(others))}</div>`;
