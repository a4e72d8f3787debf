import { findChanges, isJsonArray, isJsonObject, visibleJson } from '@countersign/core';
import type { Json, ShownProposal } from '@countersign/core';
import { markup, type Content, type Markup } from '../inbox/markup.ts';
import { visible, wholeText } from '../inbox/parts/text.ts';

/** A phone lays out more values too slowly, and has no room for deeper ones. They are shown as text instead. */
const MAX_LISTED_VALUES = 1000;
const MAX_LISTED_DEPTH = 5;

function countValues(value: Json | undefined): number {
  if (typeof value !== 'object' || value === null) return 1;
  return (isJsonArray(value) ? value : Object.values(value)).reduce<number>(
    (sum, item) => sum + countValues(item),
    1,
  );
}

const isTooMuch = (value: Json | undefined) => countValues(value) > MAX_LISTED_VALUES;

/** `amount_cents` and `amountCents` become "amount cents" and "amount Cents". The style sheet sets the capital. */
const labelOf = (name: string) => visible(name.replace(/(?<=\p{L})_(?=\p{L})|(?<=\p{Ll})(?=\p{Lu})/gu, ' '));

/** Our own words are set apart, so that a text which says "None" cannot pass for no value. */
const ownWord = (word: string) => markup`<em class="quiet">${word}</em>`;

function plainValue(value: Json | undefined, depth = 0): Content {
  if (typeof value === 'boolean') return ownWord(value ? 'Yes' : 'No');
  if (typeof value === 'number') return String(value);
  if (typeof value === 'string') return value === '' ? ownWord('Empty') : wholeText(value);
  if (value && (depth >= MAX_LISTED_DEPTH || (depth === 0 && isTooMuch(value))))
    return wholeText(visibleJson(value));
  if (isJsonArray(value) && value.length > 0)
    return markup`<ol>${value.map((item) => markup`<li>${plainValue(item, depth + 1)}</li>`)}</ol>`;
  const rows = isJsonObject(value) ? Object.entries(value) : [];
  if (rows.length === 0) return ownWord('None');
  return markup`<dl>${rows.map(([name, item]) => markup`<div><dt>${labelOf(name)}</dt><dd>${plainValue(item, depth + 1)}</dd></div>`)}</dl>`;
}

const beforeAndAfter = (before: Json | undefined, after: Json | undefined) =>
  markup`<dl class="change"><div><dt>Before</dt><dd>${plainValue(before)}</dd></div><div><dt>After</dt><dd>${plainValue(after)}</dd></div></dl>`;

const ownField = (value: Readonly<Record<string, Json | undefined>>, name: string) =>
  Object.hasOwn(value, name) ? value[name] : undefined;

/** The fields that change, each under its name. */
function changesBetween(before: Json | undefined, after: Json | undefined): Content {
  if (!isJsonObject(before) || !isJsonObject(after) || isTooMuch([before, after]))
    return beforeAndAfter(before, after);
  const rows = [...new Set([...Object.keys(before), ...Object.keys(after)])].map((name) => {
    const [was, willBe] = [ownField(before, name), ownField(after, name)];
    return (
      findChanges(was, willBe).length > 0 &&
      markup`<div><dt>${labelOf(name)}</dt><dd>${beforeAndAfter(was, willBe)}</dd></div>`
    );
  });
  return rows.some(Boolean)
    ? markup`<dl class="changed">${rows}</dl>`
    : markup`<p>Before and after are the same.</p>`;
}

const section = (heading: string, content: Content) =>
  markup`<section class="part"><h2>${heading}</h2>${content}</section>`;

/** It is given only what the customer may see, so it cannot show more. */
export function questionOf({ summary = '', diff, args, expiresAt }: ShownProposal): Markup {
  const deadline =
    expiresAt &&
    markup`<p id="deadline" class="quiet">You can answer once, until <time datetime="${expiresAt}">${expiresAt}</time>.</p>`;
  return markup`${section('The request', markup`<div class="summary">${wholeText(summary)}</div>`)}
    ${diff && section('What changes', changesBetween(diff.before, diff.after))}
    ${args && Object.keys(args).length > 0 && section('Details', plainValue(args))}${deadline}`;
}
