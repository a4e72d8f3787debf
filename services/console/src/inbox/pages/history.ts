import { DECIDERS, ok, PERIOD_NAMES, periodEndingAt, STATUSES } from '@countersign/core';
import type { ProposalFilter } from '@countersign/search';
import { live, markup, type Content } from '../markup.ts';
import type { PageMaker, Visit } from '../page.ts';
import { emptyState, heading } from '../parts/blocks.ts';
import { commonFilterOf, field, filterForm, kept, mistakesNotice } from '../parts/filters.ts';
import { readFilters, readForm, type Filters, type FormFilters } from '../parts/filters.ts';
import { select } from '../parts/forms.ts';
import { historyRow, list, PAGE_SIZE, pager, rows, untrustedNotice } from '../parts/listing.ts';
import { PERIOD_WORDS } from '../parts/periods.ts';
import { counted } from '../parts/text.ts';
import { withQuery } from '../paths.ts';

/** The overview's links name a period, and may name who decided. They list the writes that it counted. */
const overviewChoiceOf = ({ typed }: Filters) => ({
  period: PERIOD_NAMES.find((name) => name === typed.period),
  decider: DECIDERS.find((name) => name === typed.decider),
});

async function filterOf(visit: Visit, filters: Filters): Promise<ProposalFilter> {
  const { person, status, from, to } = filters.typed;
  const { period, decider } = overviewChoiceOf(filters);
  const periodMs = period && periodEndingAt(period, visit.context.world.nowMs()).sinceMs;
  const starts = [
    from ? Date.parse(`${from}T00:00:00.000Z`) : undefined,
    decider ? undefined : periodMs,
  ].filter((timeMs) => timeMs !== undefined);
  return {
    ...(await commonFilterOf(visit, filters)),
    person,
    statuses: status ? STATUSES.filter((name) => name === status) : undefined,
    asShown: true,
    sinceMs: starts.length > 0 ? Math.max(...starts) : undefined,
    untilMs: to ? Date.parse(`${to}T23:59:59.999Z`) : undefined,
    decider,
    decidedSinceMs: decider && periodMs,
    exceptEffect: (period ?? decider) && 'read',
    exceptSteps: period && !decider ? true : undefined,
  };
}

function describeOverviewChoice({ path }: Visit, filters: Filters): Content {
  const { period, decider } = overviewChoiceOf(filters);
  if (!period && !decider) return undefined;
  const what = decider ? `decided by ${decider === 'person' ? 'people' : 'checks and policy'}` : 'proposed';
  const without = withQuery(path, {
    ...filters.typed,
    period: undefined,
    decider: undefined,
    cursor: undefined,
  });
  return markup`<p class="quiet">Only writes that were ${what}${period && ` in the last ${PERIOD_WORDS[period].length}`}.
    <a href="${without}">Show the others too</a></p>`;
}

function form(visit: Visit, filters: FormFilters): Content {
  const people = Object.keys(visit.configuration.document.people);
  return filterForm(visit, filters, [
    select('status', 'Status', STATUSES, filters.typed.status),
    field(filters, 'person', 'Person', markup`list="people" placeholder="Who voted, edited or resolved"`),
    markup`<datalist id="people">${people.map((name) => markup`<option value="${name}"></option>`)}</datalist>`,
    field(filters, 'from', 'Proposed from (UTC)', markup`type="date"`),
    field(filters, 'to', 'Up to and including (UTC)', markup`type="date"`),
    kept(filters, 'period'),
    kept(filters, 'decider'),
  ]);
}

async function matches(visit: Visit, filters: Filters): Promise<Content> {
  const { typed } = filters;
  const filter = await filterOf(visit, filters);
  const listing = await list(visit, { ...filter, cursor: typed.cursor, limit: PAGE_SIZE }, (proposal) =>
    historyRow(visit, proposal),
  );
  // Counting reads every row again, which a list of one page has no need of.
  const count =
    (typed.cursor ?? listing.next) ? await visit.context.search.count(filter) : listing.items.length;
  const nothing =
    Object.keys(typed).length > 0
      ? emptyState('Nothing matches', markup`<a href="${visit.path}">Clear the filters</a>`)
      : emptyState('Nothing has been proposed yet', 'Every proposal is kept here, whatever came of it.');
  return live('history', [
    describeOverviewChoice(visit, filters),
    untrustedNotice(listing),
    listing.items.length === 0 ? nothing : rows(`${counted(count, 'proposal')}, newest first`, listing.items),
    pager(visit, typed, listing),
  ]);
}

export const historyPage: PageMaker = async (visit) => {
  const filters = await readForm(visit, ['status', 'person', 'from', 'to', 'period', 'decider']);
  const found = filters.mistakes.size === 0 && (await matches(visit, filters));
  return ok({ title: 'History', content: [heading('History'), form(visit, filters), found] });
};

async function unknownOutcomes(visit: Visit, { typed }: Filters): Promise<Content> {
  const query = { cursor: typed.cursor, statuses: ['unknown'], limit: PAGE_SIZE } as const;
  const listing = await list(visit, query, (proposal) => historyRow(visit, proposal));
  const advice = markup`<p class="quiet">These writes may or may not have taken effect, or wait to be done by hand.
    Look at the target, then record what happened.</p>`;
  return live('unknown', [
    untrustedNotice(listing),
    listing.items.length === 0
      ? emptyState(
          'Every outcome is known',
          'A write appears here when Countersign cannot tell whether it took effect.',
        )
      : [advice, rows('Newest first', listing.items)],
    pager(visit, typed, listing),
  ]);
}

export const unknownPage: PageMaker = async (visit) => {
  const filters = readFilters(visit, ['cursor']);
  const content = mistakesNotice(visit, filters) || (await unknownOutcomes(visit, filters));
  return ok({ title: 'Unknown outcomes', content: [heading('Unknown outcomes'), content] });
};
