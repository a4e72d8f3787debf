import {
  isJsonArray,
  isJsonObject,
  labelOfMember,
  visibleJson,
  type Json,
  type Member,
} from '@countersign/core';
import { markup, type Content, type Markup } from '../markup.ts';
import { counted, folded, isLong, visible, wholeText } from './text.ts';

/** A structure with more lines is shown as plain JSON, which costs the browser far less. */
export const MAX_TREE_LINES = 3000;
/** Where folding is allowed, a nested structure with more lines starts folded. */
const MAX_OPEN_LINES = 14;
/** A list with more lines shows its first items, and folds the rest. */
const MAX_OPEN_LIST_LINES = 30;

/** Words to show in the place of values that the page shows elsewhere. */
export type StandIns = ReadonlyMap<Json, Content>;

interface Drawing {
  readonly mayFold?: boolean;
  /** Every item of a list is shown, because the reader has asked for them or must not miss one. */
  readonly isOpen?: boolean;
  readonly standIns?: StandIns;
}

function membersOf(value: Json): Member[] {
  if (isJsonArray(value)) return value.map((item, index) => [index, item]);
  return isJsonObject(value) ? Object.entries(value) : [];
}

export function countLines(value: Json, standIns?: StandIns): number {
  if (typeof value !== 'object' || value === null || standIns?.has(value)) return 1;
  return (isJsonArray(value) ? value : Object.values(value)).reduce<number>(
    (sum, item) => sum + countLines(item, standIns),
    1,
  );
}

/** The style sheet puts quotes around a string, so that "42" and 42 differ and spaces at its ends show. */
function leaf(value: Json): Markup {
  if (typeof value !== 'string') return markup`<span class="literal">${JSON.stringify(value)}</span>`;
  return markup`<div class="string${(isLong(value) || value.includes('\n')) && ' block'}">${wholeText(value)}</div>`;
}

export function showMembers(members: readonly Member[], drawing: Drawing, depth = 0): Markup {
  const rows = members.map(([name, item]) => {
    const standIn = drawing.standIns?.get(item);
    const size = standIn ? 0 : membersOf(item).length;
    const startsFolded = drawing.mayFold && depth > 0 && countLines(item) > MAX_OPEN_LINES;
    const nested = standIn ?? tree(item, startsFolded ? { ...drawing, isOpen: true } : drawing, depth + 1);
    const shown = startsFolded ? folded(counted(size, isJsonArray(item) ? 'item' : 'field'), nested) : nested;
    return markup`<div class="${size > 0 ? 'branch' : 'field'}"><dt>${visible(labelOfMember(name))}</dt><dd>${shown}</dd></div>`;
  });
  return markup`<dl class="tree">${rows}</dl>`;
}

/** How many items of a list are shown before its fold. */
function countOpen(items: readonly Json[]): number {
  let lines = 0;
  const over = items.findIndex((item) => (lines += countLines(item)) > MAX_OPEN_LIST_LINES);
  return over < 0 || over >= items.length - 1 ? items.length : Math.max(1, over);
}

function tree(value: Json, drawing: Drawing, depth = 0): Content {
  const members = membersOf(value);
  if (members.length === 0) return leaf(value);
  const openCount = isJsonArray(value) && !drawing.isOpen ? countOpen(value) : members.length;
  const rest = members.slice(openCount);
  return [
    showMembers(members.slice(0, openCount), drawing, depth),
    rest.length > 0 &&
      folded(counted(rest.length, 'more item'), showMembers(rest, { ...drawing, isOpen: true }, depth)),
  ];
}

const draw = (value: Json, drawing: Drawing) =>
  markup`<div class="value">${countLines(value, drawing.standIns) > MAX_TREE_LINES ? wholeText(visibleJson(value)) : tree(value, drawing)}</div>`;

/** Any JSON value, whole. */
export const showValue = (value: Json, mode?: 'may fold'): Markup =>
  draw(value, { mayFold: mode !== undefined });

export const showValueWith = (value: Json, standIns: StandIns): Markup => draw(value, { standIns });

export const isEmpty = (value: Json | undefined): value is undefined =>
  value === undefined || (typeof value === 'object' && membersOf(value).length === 0);

/** A list of labelled values. Empty ones are left out. */
export const facts = (rows: Readonly<Record<string, Content>>): Markup =>
  markup`<dl class="facts">${Object.entries(rows).map(
    ([term, content]) => Boolean(content) && markup`<div><dt>${term}</dt><dd>${content}</dd></div>`,
  )}</dl>`;
