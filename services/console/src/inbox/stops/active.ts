import { findOpenUnder, loadGrounds } from '@countersign/containment';
import { activeStops, isDrill, widestFirst, type Stop, type Stops } from '@countersign/core';
import { markup, type Content } from '../markup.ts';
import { isOperator, type Visit } from '../page.ts';
import { emptyState } from '../parts/blocks.ts';
import { pager } from '../parts/listing.ts';
import { stopCard } from './card.ts';
import { liftForm, whatFollows } from './lifting.ts';
import { evidenceRows, openRows, type Window } from './proposals.ts';
import { stopPath } from './scope.ts';

const PAGE_SIZE = 10;
const MAX_ROWS_IN_CARD = 3;
const MAX_RECENTLY_LIFTED = 3;

export const nothingStopped = (visit: Visit): Content =>
  emptyState(
    'Nothing is stopped',
    isOperator(visit)
      ? '“Stop writes” is at the top of every page.'
      : 'An operator can stop writes at any time.',
  );

async function activeCards(visit: Visit, shown: readonly Stop[], active: readonly Stop[]): Promise<Content> {
  const open = await findOpenUnder(visit.context, shown);
  const cards: Content[] = [];
  for (const stop of shown) {
    const window: Window = { from: 0, size: MAX_ROWS_IN_CARD, pathFrom: () => stopPath(stop) };
    cards.push(
      stopCard(stop, stopPath(stop), [
        await openRows(visit, open?.get(stop.stopId), window),
        await evidenceRows(visit, stop.evidence, window),
        isOperator(visit) && liftForm(stop, active),
      ]),
    );
  }
  return cards;
}

/** An operator who has just lifted a stop reads here what followed. */
async function recentlyLifted({ context }: Visit, stops: Stops): Promise<Content> {
  const recent = stops.lifted.filterNot(isDrill).takeLast(MAX_RECENTLY_LIFTED).reverse();
  const lifted = await Promise.all(recent.map((stop) => loadGrounds(context.reader, stop)));
  return [
    lifted.length > 0 && markup`<h2 class="section">Lifted most recently</h2>`,
    lifted.map((stop) =>
      stopCard(stop, stopPath(stop), !stop.lacksTarget && whatFollows(stop, activeStops(stops))),
    ),
  ];
}

/** The active stops, widest first, from a place in that order. */
export async function activeList(visit: Visit, stops: Stops, cursor = 0): Promise<Content> {
  const active = activeStops(stops);
  const ordered = widestFirst(active);
  // Lifting the only stop of the last page must not leave that page empty.
  const from = cursor < ordered.length ? cursor : 0;
  const end = from + PAGE_SIZE;
  const next = end < ordered.length ? String(end) : null;
  return [
    ordered.length === 0 ? nothingStopped(visit) : await activeCards(visit, ordered.slice(from, end), active),
    pager(visit, { cursor: from > 0 ? String(from) : undefined }, { items: [], untrusted: [], next }),
    await recentlyLifted(visit, stops),
  ];
}
