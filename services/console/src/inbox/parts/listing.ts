import type { Proposal } from '@countersign/core';
import { canSee } from '@countersign/identity';
import { loadPage, type ProposalQuery } from '@countersign/search';
import { z } from 'zod';
import { joined, markup, type Content, type Markup } from '../markup.ts';
import type { Visit } from '../page.ts';
import { reviewPath, withQuery } from '../paths.ts';
import { notice, untrustedLabel } from './blocks.ts';
import { select } from './forms.ts';
import { statusBadge, titleOf } from './status.ts';
import { beginningOf, code, counted, time } from './text.ts';

export const PAGE_SIZE = 50;
/** A page ends early once it has read so much, since every row's proposal must be verified whole. */
export const MAX_PAGE_WEIGHT = 32 * 1024 * 1024;
const MAX_TARGETS_LENGTH = 80;

/** A form sends its empty fields too. */
export const filterText = z
  .string()
  .trim()
  .max(1024)
  .transform((text) => text || undefined)
  .optional();

export const filterSchema = z.object({
  text: filterText,
  agent: filterText,
  action: filterText,
  target: filterText,
  cursor: filterText,
});

interface Listing<Row> {
  readonly items: readonly Row[];
  readonly untrusted: readonly string[];
  readonly next: string | null;
}

/**
 * The views only find proposals. What is shown comes from their verified streams. Only its row is kept of each
 * proposal.
 */
export const list = <Row>(
  { context, principal }: Visit,
  query: ProposalQuery,
  rowOf: (proposal: Proposal) => Row,
  maxWeight = MAX_PAGE_WEIGHT,
): Promise<Listing<Row>> =>
  loadPage(
    context,
    query,
    ({ proposal }) => (canSee(context.names, principal, proposal) ? rowOf(proposal) : undefined),
    maxWeight,
  );

export function filterForm(
  { path, configuration }: Visit,
  filter: z.output<typeof filterSchema>,
  more: Content,
): Markup {
  const { agents, actions } = configuration.document;
  return markup`<form class="filters" action="${path}" role="search">
    <label class="wide">Search <input id="search" type="search" name="text" value="${filter.text}" placeholder="Summary, id or reference"></label>
    ${select('agent', 'Agent', Object.keys(agents), filter.agent)}
    ${select('action', 'Action', Object.keys(actions), filter.action)}
    <label>Target <input name="target" value="${filter.target}" placeholder="Name or pattern"></label>
    ${more}<button>Filter</button></form>`;
}

export function describeRow(proposal: Proposal, more?: Content): Markup {
  const { id, facts, details } = proposal;
  const { targets, action } = details?.review ?? {};
  const where = targets && markup`<code>${beginningOf(targets.join(', '), MAX_TARGETS_LENGTH)}</code>`;
  return markup`<div class="what"><a id="open-${id}" class="title" href="${reviewPath(id)}">${beginningOf(titleOf(proposal))}</a>
    <div class="quiet">${joined([facts.agent, facts.action, where, action?.environment], ' · ')}</div>
    ${more && markup`<div class="quiet">${more}</div>`}</div>`;
}

export const historyRow = (proposal: Proposal): Markup =>
  markup`<li>${describeRow(proposal)}<div class="state">${proposal.code && proposal.code !== proposal.status && code(proposal.code)}
    ${statusBadge(proposal)}</div><div class="when">${time(proposal.proposedAtMs, 'age')}</div></li>`;

export const untrustedNotice = ({ untrusted }: Pick<Listing<unknown>, 'untrusted'>): Content =>
  untrusted.length > 0 &&
  notice(
    'bad',
    `${counted(untrusted.length, 'proposal')} cannot be shown, because the log does not verify:`,
    joined(untrusted.map(code)),
  );

export const rows = (caption: Content, items: Content): Markup =>
  markup`<div class="card"><header><div>${caption}</div>${untrustedLabel('summaries quote agents and targets')}</header>
    <ul class="rows">${items}</ul></div>`;

export function pager(
  { path }: Visit,
  query: Record<string, string | undefined>,
  { next }: Listing<unknown>,
): Content {
  const link = (id: string, label: string, cursor?: string) =>
    markup`<a id="${id}" class="button" href="${withQuery(path, { ...query, cursor })}">${label}</a>`;
  if (!next && !query.cursor) return undefined;
  return markup`<nav class="pager" aria-label="Pages">${query.cursor && link('first-page', 'First page')}${next && link('next-page', 'Next page', next)}</nav>`;
}
