import { isJsonArray, isJsonObject, visibleJson, type Json } from '@countersign/core';
import { markup, type Content, type Markup } from '../markup.ts';
import { counted, folded, isLong, visible, wholeText } from './text.ts';

/** A structure with more lines is shown as plain JSON, which costs the browser far less. */
const MAX_TREE_LINES = 3000;
/** Where folding is allowed, a nested structure with more lines starts folded. */
const MAX_OPEN_LINES = 14;

function entriesOf(value: Json): [string, Json][] {
  if (isJsonArray(value)) return value.map((item, index) => [`[${index}]`, item]);
  return isJsonObject(value) ? Object.entries(value) : [];
}

function countLines(value: Json): number {
  if (typeof value !== 'object' || value === null) return 1;
  return (isJsonArray(value) ? value : Object.values(value)).reduce<number>(
    (sum, item) => sum + countLines(item),
    1,
  );
}

/** The style sheet puts quotes around a string, so that "42" and 42 differ and spaces at its ends show. */
function leaf(value: Json): Markup {
  if (typeof value !== 'string') return markup`<span class="literal">${JSON.stringify(value)}</span>`;
  return markup`<div class="string${(isLong(value) || value.includes('\n')) && ' block'}">${wholeText(value)}</div>`;
}

function tree(value: Json, mayFold: boolean, depth = 0): Markup {
  const entries = entriesOf(value);
  if (entries.length === 0) return leaf(value);
  const rows = entries.map(([key, item]) => {
    const size = entriesOf(item).length;
    const nested = tree(item, mayFold, depth + 1);
    const startsFolded = mayFold && depth > 0 && countLines(item) > MAX_OPEN_LINES;
    const shown = startsFolded ? folded(counted(size, isJsonArray(item) ? 'item' : 'field'), nested) : nested;
    return markup`<div class="${size > 0 ? 'branch' : 'field'}"><dt>${visible(key)}</dt><dd>${shown}</dd></div>`;
  });
  return markup`<dl class="tree">${rows}</dl>`;
}

/** Any JSON value, whole. */
export const showValue = (value: Json, mode?: 'may fold'): Markup =>
  markup`<div class="value">${countLines(value) > MAX_TREE_LINES ? wholeText(visibleJson(value)) : tree(value, mode !== undefined)}</div>`;

export const isEmpty = (value: Json | undefined): value is undefined =>
  value === undefined || (typeof value === 'object' && entriesOf(value).length === 0);

/** A list of labelled values. Empty ones are left out. */
export const facts = (rows: Readonly<Record<string, Content>>): Markup =>
  markup`<dl class="facts">${Object.entries(rows).map(
    ([term, content]) => Boolean(content) && markup`<div><dt>${term}</dt><dd>${content}</dd></div>`,
  )}</dl>`;
