import { ok, STATUSES } from '@countersign/core';
import { parseInput } from '@countersign/http';
import { z } from 'zod';
import { live, markup } from '../markup.ts';
import type { PageMaker } from '../page.ts';
import { emptyState, heading } from '../parts/blocks.ts';
import { select } from '../parts/forms.ts';
import {
  filterForm,
  filterSchema,
  filterText,
  historyRow,
  list,
  PAGE_SIZE,
  pager,
  rows,
  untrustedNotice,
} from '../parts/listing.ts';
import { counted } from '../parts/text.ts';

const querySchema = filterSchema.extend({ status: filterText.pipe(z.enum(STATUSES).optional()).optional() });

export const historyPage: PageMaker = async (visit) => {
  const query = parseInput('filter', querySchema, visit.query);
  const filter = { ...query, statuses: query.status && [query.status] };
  const listing = await list(visit, { ...filter, limit: PAGE_SIZE }, historyRow);
  const caption = `${counted(await visit.context.search.count(filter), 'proposal')}, newest first`;
  const nothing = Object.values(query).some(Boolean)
    ? emptyState('Nothing matches', markup`<a href="${visit.path}">Clear the filters</a>`)
    : emptyState('Nothing has been proposed yet', 'Every proposal is kept here, whatever came of it.');
  return ok({
    title: 'History',
    content: [
      heading('History'),
      filterForm(visit, query, select('status', 'Status', STATUSES, query.status)),
      live('history', [
        untrustedNotice(listing),
        listing.items.length === 0 ? nothing : rows(caption, listing.items),
        pager(visit, query, listing),
      ]),
    ],
  });
};

export const unknownPage: PageMaker = async (visit) => {
  const query = parseInput('filter', filterSchema.pick({ cursor: true }), visit.query);
  const listing = await list(visit, { ...query, statuses: ['unknown'], limit: PAGE_SIZE }, historyRow);
  const advice = markup`<p class="quiet">These writes may or may not have taken effect, or wait to be done by hand.
    Look at the target, then record what happened.</p>`;
  return ok({
    title: 'Unknown outcomes',
    content: [
      heading('Unknown outcomes'),
      live('unknown', [
        untrustedNotice(listing),
        listing.items.length === 0
          ? emptyState(
              'Every outcome is known',
              'A write appears here when Countersign cannot tell whether it took effect.',
            )
          : [advice, rows('Newest first', listing.items)],
        pager(visit, query, listing),
      ]),
    ],
  });
};
