import { readStopHistory } from '@countersign/containment';
import { activeStops, generationAt, isDrill, type Stops } from '@countersign/core';
import { markup, type Content } from '../markup.ts';
import { isOperator, type Visit } from '../page.ts';
import { emptyState, notice } from '../parts/blocks.ts';
import { apiForm } from '../parts/forms.ts';
import { pager } from '../parts/listing.ts';
import { counted, time } from '../parts/text.ts';
import { stopCard } from './card.ts';
import { stopPath } from './scope.ts';

const PAGE_SIZE = 20;

const NONE = {
  lifted: emptyState('No stop has been lifted', 'Every stop is kept here once it is lifted.'),
  drills: emptyState('No drill has been run', 'A drill tests that every executor would obey a stop.'),
};

const SET_ASIDE = notice(
  'warning',
  'Older stops cannot be shown.',
  'Their record was damaged, and an operator set it aside.',
);

/** A drill lifts itself within seconds, unless its service ends first. */
const unliftedDrills = (visit: Visit, stops: Stops): Content[] =>
  activeStops(stops)
    .filter(isDrill)
    .slice(-PAGE_SIZE)
    .map((stop) => {
      const form = { id: `lift-${stop.stopId}`, path: `/v1/stops/${stop.stopId}`, method: 'DELETE' } as const;
      return stopCard(
        stop,
        undefined,
        isOperator(visit) && apiForm(form, markup`<div><button>End this drill</button></div>`),
      );
    });

/** The lifted stops, or the drills, the last to be lifted first. */
export async function historyList(
  visit: Visit,
  stops: Stops,
  show: 'lifted' | 'drills',
  cursor?: number,
): Promise<Content> {
  const kind = show === 'drills' ? 'drills' : 'stops';
  const { items, next } = await readStopHistory(visit.context.reader, {
    kind,
    from: cursor,
    limit: PAGE_SIZE,
  });
  const cards = [
    ...(kind === 'drills' && cursor === undefined ? unliftedDrills(visit, stops) : []),
    ...items.map(({ stop, revision }) => {
      if (kind === 'drills') return stopCard(stop, undefined);
      const href = stopPath(stop, { lifting: String(revision) });
      const evidenceCount = new Set(stop.evidence).size;
      return stopCard(
        stop,
        href,
        evidenceCount > 0 &&
          markup`<p><a href="${href}">Set off by ${counted(evidenceCount, 'proposal')}</a></p>`,
      );
    }),
  ];
  const isSetAside = generationAt(stops.revision) > 0;
  const nothing =
    cursor === undefined
      ? NONE[show]
      : emptyState('There are no older ones', 'This is where the record begins.');
  return [
    cards,
    next &&
      items.length < PAGE_SIZE &&
      markup`<p class="quiet">This page reaches back to ${time(next.timeMs)}. The next one goes on from there.</p>`,
    !next && (isSetAside ? SET_ASIDE : cards.length === 0 && nothing),
    pager(
      visit,
      { show, cursor: cursor?.toString() },
      { items: [], untrusted: [], next: next ? String(next.from) : null },
    ),
  ];
}
