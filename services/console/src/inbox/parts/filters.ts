// The filters of the queue and of History: what a person typed, what is wrong with it, and the form that shows both.
import { DECIDERS, PERIOD_NAMES, STATUSES } from '@countersign/core';
import { hasWords, isCursor, MAX_SEARCH_LENGTH, type ProposalFilter } from '@countersign/search';
import * as z from 'zod';
import { markup, type Content, type Markup } from '../markup.ts';
import type { Visit } from '../page.ts';
import { notice } from './blocks.ts';
import { select } from './forms.ts';
import { beginningOf } from './text.ts';

const MAX_TYPED_LENGTH = 1024;
const MAX_QUOTED_LENGTH = 40;

/** Says what is wrong with a value, or nothing. */
type Check = (value: string) => Content;

const quoted = (value: string) => markup`“${beginningOf(value, MAX_QUOTED_LENGTH)}”`;

const tooLong = (label: string, value: string, length: number) =>
  value.length > length && `${label} takes at most ${length.toLocaleString('en')} characters.`;

const words =
  (label: string): Check =>
  (value) =>
    tooLong(label, value, MAX_SEARCH_LENGTH) || (!hasWords(value) && `${label} needs a letter or a digit.`);

const date: Check = (value) =>
  !z.iso.date().safeParse(value).success &&
  markup`${quoted(value)} is not a date. Give a year, month and day, such as 2027-01-31.`;

const oneOf =
  (what: string, choices: readonly string[]): Check =>
  (value) =>
    !choices.includes(value) && markup`There is no ${what} called ${quoted(value)}.`;

const CHECKS = {
  text: words('Search'),
  person: words('Person'),
  target: (value) =>
    tooLong('Target', value, MAX_TYPED_LENGTH) ||
    (!value.includes('*') && !hasWords(value) && 'Target needs a letter, a digit or a *.'),
  agent: (value) => tooLong('Agent', value, MAX_TYPED_LENGTH),
  action: (value) => tooLong('Action', value, MAX_TYPED_LENGTH),
  status: oneOf('status', STATUSES),
  from: date,
  to: date,
  period: oneOf('period', PERIOD_NAMES),
  decider: oneOf('kind of decision', DECIDERS),
  show: oneOf('list', ['all']),
  cursor: (value) => !isCursor(value) && 'The link to this page of the list is damaged.',
} satisfies Record<string, Check>;

type Name = keyof typeof CHECKS;

export interface Filters {
  /** Without the empty fields, which a form sends too. */
  readonly typed: Readonly<Partial<Record<Name, string>>>;
  /** Nothing is listed while there is one, since a list that ignored a filter would mislead. */
  readonly mistakes: ReadonlyMap<Name, Content>;
}

export function readFilters({ query }: Visit, names: readonly Name[]): Filters {
  const typed: Partial<Record<Name, string>> = {};
  const mistakes = new Map<Name, Content>();
  for (const name of names) {
    const given = [(query as Record<string, string | string[] | undefined>)[name] ?? []].flat();
    const [value, other] = new Set(given.map((text) => text.trim()).filter(Boolean));
    if (value === undefined) continue;
    typed[name] = value;
    const mistake =
      other === undefined
        ? CHECKS[name](value)
        : markup`One filter takes one value, and this link gives both ${quoted(value)} and ${quoted(other)}.`;
    if (mistake) mistakes.set(name, mistake);
  }
  const { from, to } = typed;
  if (from && to && from > to && !mistakes.has('from') && !mistakes.has('to'))
    mistakes.set('to', 'The last day is before the first.');
  return { typed, mistakes };
}

export interface FormFilters extends Filters {
  readonly choices: Readonly<Record<'agent' | 'action', readonly string[]>>;
}

/** Reads the fields that every list's form has, and `more`. An agent or action that was removed can still be chosen. */
export async function readForm(visit: Visit, more: readonly Name[]): Promise<FormFilters> {
  const { context, configuration } = visit;
  const { typed, ...read } = readFilters(visit, ['text', 'agent', 'action', 'target', ...more, 'cursor']);
  const mistakes = new Map(read.mistakes);
  const isComplete = context.search.isComplete();
  const indexed = await context.search.names();
  function choicesOf(name: 'agent' | 'action'): string[] {
    const configured = Object.keys(configuration.document[`${name}s`]);
    const known = [...configured, ...indexed.flatMap((names) => names[name] ?? [])];
    const chosen = typed[name];
    const mistake = chosen !== undefined && isComplete && oneOf(name, known)(chosen);
    if (mistake) mistakes.set(name, mistake);
    return [...new Set(chosen === undefined || mistake ? known : [...known, chosen])];
  }
  return { typed, mistakes, choices: { agent: choicesOf('agent'), action: choicesOf('action') } };
}

/** People type a pattern, a whole name such as `order/1172`, or only a part of one. */
async function targetFilterOf({ context }: Visit, target: string | undefined): Promise<ProposalFilter> {
  if (target === undefined || target.includes('*')) return { target };
  const isWholeName = target.includes('/') && (await context.search.count({ target })) > 0;
  return isWholeName ? { target } : { inTarget: target };
}

/** What the fields that every list's form has ask of the index. */
export async function commonFilterOf(visit: Visit, { typed }: Filters): Promise<ProposalFilter> {
  const { text, agent, action, target } = typed;
  return { text, agent, action, ...(await targetFilterOf(visit, target)) };
}

export const field = (filters: Filters, name: Name, label: string, attributes: Markup): Markup =>
  markup`<label class="filter-${name}">${label} <input name="${name}" value="${filters.typed[name]}" ${attributes}
    ${filters.mistakes.has(name) && markup`aria-invalid="true" aria-describedby="filter-mistakes"`}></label>`;

/** For a filter that came with a link, and that the form has no field for. */
export const kept = ({ typed, mistakes }: Filters, name: Name): Content =>
  typed[name] && !mistakes.has(name) && markup`<input type="hidden" name="${name}" value="${typed[name]}">`;

export const mistakesNotice = ({ path }: Visit, { mistakes }: Filters): Content =>
  mistakes.size > 0 &&
  markup`<div id="filter-mistakes" role="alert">${notice(
    'warning',
    [...mistakes.values()].map((mistake) => [mistake, ' ']),
    markup`<a href="${path}">Start again</a>`,
  )}</div>`;

export const filterForm = (visit: Visit, filters: FormFilters, more: Content): Markup =>
  markup`<form class="filters" action="${visit.path}" role="search">
    ${field(filters, 'text', 'Search', markup`id="search" type="search" placeholder="Words, a number, a name or an id"`)}
    ${select('agent', 'Agent', filters.choices.agent, filters.typed.agent)}
    ${select('action', 'Action', filters.choices.action, filters.typed.action)}
    ${field(filters, 'target', 'Target', markup`placeholder="Name, part or pattern"`)}
    ${more}<button>Filter</button></form>${mistakesNotice(visit, filters)}`;
