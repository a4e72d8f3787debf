import { ok, type Proposal } from '@countersign/core';
import { live, markup, type Content } from '../markup.ts';
import type { PageMaker, Visit } from '../page.ts';
import { emptyState, heading, tabs } from '../parts/blocks.ts';
import { askingVisitor } from '../parts/asking.ts';
import { commonFilterOf, filterForm, kept, readForm, type Filters } from '../parts/filters.ts';
import { describeRow, list, PAGE_SIZE, pager, rows, untrustedNotice } from '../parts/listing.ts';
import { effectBadge, titleOf } from '../parts/status.ts';
import { beginningOf, time } from '../parts/text.ts';
import { QUEUE_PATH, withQuery } from '../paths.ts';
import { findObstacleToVote, HELD_BACK } from '../review/obstacle.ts';
import { votesNeeded } from '../review/votes.ts';

async function row(visit: Visit, proposal: Proposal): Promise<Content> {
  const { id, details, expiresAtMs = 0 } = proposal;
  const obstacle = await findObstacleToVote(visit, proposal);
  return markup`<li>
    <label class="pick"><input type="checkbox" id="pick-${id}" name="id" value="${id}" ${obstacle !== undefined && 'disabled'}><span class="unseen">Select ${beginningOf(titleOf(proposal))}</span></label>
    ${describeRow(proposal, obstacle === HELD_BACK ? obstacle : votesNeeded(visit, proposal))}
    <div class="state">${details && effectBadge(details.review)}</div>
    <div class="when">${time(expiresAtMs, 'left')}</div></li>`;
}

function nothingWaits(isFiltered: boolean, othersCount: number): Content {
  if (isFiltered) return emptyState('Nothing matches', markup`<a href="${QUEUE_PATH}">Clear the filters</a>`);
  if (othersCount === 0)
    return emptyState('Nothing is waiting', 'A proposal appears here as soon as policy asks for a person.');
  return emptyState(
    'Nothing is waiting for you',
    markup`<a href="${QUEUE_PATH}?show=all">See what waits for others</a>`,
  );
}

async function waiting(visit: Visit, filters: Filters): Promise<{ scopes: Content; queue: Content }> {
  const { show, cursor, ...filter } = filters.typed;
  const everyone = { ...(await commonFilterOf(visit, filters)), statuses: ['pending'] } as const;
  const mine = { ...everyone, ...(await askingVisitor(visit)) };
  const listing = await list(
    visit,
    {
      ...(show ? everyone : mine),
      order: 'expiring',
      cursor,
      limit: PAGE_SIZE,
    },
    (proposal) => row(visit, proposal),
  );
  const { search } = visit.context;
  const [myCount, allCount] = await Promise.all([search.count(mine), search.count(everyone)]);
  const tab = (label: string, count: number) =>
    markup`${label} <span class="count">${count.toLocaleString('en')}</span>`;
  const scopes = tabs('Whose proposals', [
    [tab('For you', myCount), withQuery(QUEUE_PATH, filter), !show],
    [tab('All waiting', allCount), withQuery(QUEUE_PATH, { ...filter, show: 'all' }), Boolean(show)],
  ]);
  const caption = markup`<label class="pick"><input type="checkbox" id="pick-all"><span class="unseen">Select all on this page</span></label>
    <button id="review-selected" disabled>Review selected</button> <span class="quiet">Soonest to expire first</span>`;
  const queue =
    listing.items.length === 0
      ? nothingWaits(Object.values(filter).some(Boolean), allCount)
      : markup`<form action="/inbox/batch">${rows(caption, listing.items)}</form>`;
  return {
    scopes: live('scopes', scopes),
    queue: live('queue', [untrustedNotice(listing), queue, pager(visit, filters.typed, listing)]),
  };
}

export const queuePage: PageMaker = async (visit) => {
  const filters = await readForm(visit, ['show']);
  const found = filters.mistakes.size === 0 ? await waiting(visit, filters) : undefined;
  return ok({
    title: 'Queue',
    content: [
      heading('Queue', found?.scopes),
      filterForm(visit, filters, kept(filters, 'show')),
      found?.queue,
    ],
  });
};
