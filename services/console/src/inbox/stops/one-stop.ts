import { findStartedUnder, loadGrounds, loadStopLiftedAt } from '@countersign/containment';
import { activeStops, findKnownStop, widestFirst, type Stop, type Stops } from '@countersign/core';
import type { Content } from '../markup.ts';
import { isOperator, type Visit } from '../page.ts';
import { notice } from '../parts/blocks.ts';
import { PAGE_SIZE } from '../parts/listing.ts';
import { nothingStopped } from './active.ts';
import { stopCard } from './card.ts';
import { liftForm, whatFollows } from './lifting.ts';
import { evidenceRows, startedRows, type Window } from './proposals.ts';
import { stopPath } from './scope.ts';

interface StopQuery {
  readonly stop?: string;
  readonly lifting?: number;
  /** Where each list of proposals begins. */
  readonly started?: number;
  readonly evidence?: number;
  /** The operator's press found the stop that an earlier press had set. */
  readonly replayed?: string;
}

export async function findStop(
  { context: { reader } }: Visit,
  stops: Stops,
  { stop: id = '', lifting }: StopQuery,
): Promise<Stop | undefined> {
  const known = findKnownStop(stops, id);
  if (known) return loadGrounds(reader, known);
  const old = lifting === undefined ? undefined : await loadStopLiftedAt(reader, lifting);
  return old?.stopId === id ? old : undefined;
}

const REPLAYED = notice(
  'plain',
  'Your earlier press had been recorded.',
  'There is one stop, and it has the reason that you gave then.',
);

export async function describeOneStop(
  visit: Visit,
  stops: Stops,
  stop: Stop,
  query: StopQuery,
): Promise<Content> {
  const active = activeStops(stops);
  const windowOf = (list: 'started' | 'evidence'): Window => ({
    from: query[list] ?? 0,
    size: PAGE_SIZE,
    pathFrom: (place) => stopPath(stop, { lifting: query.lifting?.toString(), [list]: String(place) }),
  });
  // Without its target, nothing shows which writes a lifted stop had covered.
  const isScopeKnown = !(stop.lifted && stop.lacksTarget);
  const lifting = stop.lifted ? whatFollows(stop, active) : isOperator(visit) && liftForm(stop, active);
  return [
    query.replayed && !stop.lifted && REPLAYED,
    stopCard(stop, undefined, isScopeKnown && lifting),
    isScopeKnown &&
      (await startedRows(visit, await findStartedUnder(visit.context, stop), windowOf('started'))),
    await evidenceRows(visit, stop.evidence, windowOf('evidence')),
    widestFirst(active).length === 0 && nothingStopped(visit),
  ];
}
