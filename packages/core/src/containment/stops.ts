import { List, Map as PersistentMap } from 'immutable';
import { generationAt, generationOf, placeInLineage } from '../log/lineage.ts';
import {
  isSnapshotTaken,
  streamOf,
  type Recorded,
  type Snapshots,
  type Stream,
  type StreamKind,
} from '../log/stream.ts';
import { sameJson } from '../values/json.ts';
import { REASON_ERASERS } from './reasons.ts';
import { stopOf, withoutGrounds, withoutPayload } from './stop-events.ts';
import type { CitedStop, Stop, StopEvent, StopSet, StopsSnapshot } from './stop-events.ts';
import { EMPTY_STOP_INDEX, indexStop, stopIdsNear, unindexStop, type StopIndex } from './stop-index.ts';
import { stopCovers, type Write } from './stop-scope.ts';

const MAX_REMEMBERED_LIFTS = 200;
/** A snapshot has no room to cite more. */
const MAX_ACTIVE_IN_SNAPSHOT = 1400;
/** Roughly the bytes of one stop in memory. */
const STOP_SIZE = 500;

export interface Stops {
  /** -1 before the first stop. This, `forgottenRevision` and a lifting's revision are places in the lineage. */
  readonly revision: number;
  readonly active: PersistentMap<string, Stop>;
  readonly index: StopIndex;
  /** The stops that were lifted after `forgottenRevision`, in the order of their lifting and without their grounds. */
  readonly lifted: List<Stop>;
  readonly forgottenRevision: number;
}

const withActive = (stops: Stops, stop: Stop): Stops => ({
  ...stops,
  active: stops.active.set(stop.stopId, stop),
  index: indexStop(stops.index, stop.stopId, stop.scope),
});

const withoutActive = (stops: Stops, { stopId, scope }: Stop): Stops => ({
  ...stops,
  active: stops.active.delete(stopId),
  index: unindexStop(stops.index, stopId, scope),
});

function withErased(stops: Stops, id: string): Stops {
  const active = stops.active.get(id);
  if (active) return withActive(withoutActive(stops, active), withoutPayload(active));
  const [place, lifted] = stops.lifted.findLastEntry(({ stopId }) => stopId === id) ?? [];
  return place === undefined || !lifted
    ? stops
    : { ...stops, lifted: stops.lifted.set(place, withoutPayload(lifted)) };
}

/** Folds an event, and forgets no lifted stop. */
export function evolveStops(before: Stops, event: Recorded<StopEvent>): Stops {
  const [revision, { timeMs }] = [placeInLineage(event), event];
  const stops = { ...before, revision };
  switch (event.type) {
    case 'StopSet':
      return withActive(stops, stopOf(event));
    case 'StopLifted': {
      const stop = stops.active.get(event.data.stopId);
      if (!stop) return stops;
      const lifted = { ...withoutGrounds(stop), lifted: { by: event.data.by, timeMs, revision } };
      return { ...withoutActive(stops, stop), lifted: stops.lifted.push(lifted) };
    }
    case 'ReasonErased':
      return withErased(stops, event.data.id);
    case 'SnapshotTaken':
      return stops;
  }
}

/**
 * For a reader of the whole log: the state that an event of this stream follows. A successor begins empty. Undefined if
 * a successor has taken the stream's place.
 */
export function stopsBefore(stops: Stops, stream: string): Stops | undefined {
  const [own, current] = [generationOf(stream), generationAt(stops.revision)];
  if (own < current) return undefined;
  return own > current ? KIND.initial : stops;
}

function forgetOldestLift(stops: Stops): Stops {
  const oldest = stops.lifted.size > MAX_REMEMBERED_LIFTS ? stops.lifted.first()?.lifted : undefined;
  return oldest ? { ...stops, lifted: stops.lifted.shift(), forgottenRevision: oldest.revision } : stops;
}

const oldestFirst = (left: Stop, right: Stop) => left.origin.revision - right.origin.revision;

const listings = new WeakMap<Stops['active'], readonly Stop[]>();

/** Oldest first. Every page of the inbox asks, so each set of stops is sorted once. */
export function activeStops({ active }: Stops): readonly Stop[] {
  const listed = listings.get(active) ?? [...active.values()].sort(oldestFirst);
  listings.set(active, listed);
  return listed;
}

/** Throws if a reader that began at this snapshot would have other stops active than one that read every event. */
export function requireTrueSnapshot(stops: Stops, { data }: StopsSnapshot): void {
  const originsOf = (some: readonly CitedStop[]) => some.map(({ origin }) => origin);
  if (!sameJson(originsOf(data.active), originsOf(activeStops(stops))))
    throw new Error('its snapshot does not list the stops that were active');
}

const cite = ({ origin, erased, lifted }: Stop): CitedStop => ({
  origin,
  ...(erased && { erased }),
  ...(lifted && { lifted }),
});

const SNAPSHOTS: Snapshots<Stops, StopEvent> = {
  isOne: isSnapshotTaken,
  take(stops) {
    if (stops.active.size > MAX_ACTIVE_IN_SNAPSHOT) return undefined;
    const [active, lifted] = [activeStops(stops).map(cite), stops.lifted.toArray().map(cite)];
    return { type: 'SnapshotTaken', data: { active, lifted, forgottenRevision: stops.forgottenRevision } };
  },
  cites: ({ data }: Recorded<StopsSnapshot>) => [...data.active, ...data.lifted].map(({ origin }) => origin),
  restore({ data }: Recorded<StopsSnapshot>, cited) {
    const origins = new Map(cited.map((event) => [event.revision, event as Recorded<StopSet>]));
    const stopCited = ({ origin, erased, lifted }: CitedStop): Stop => {
      const whole = stopOf(origins.get(origin.revision) as Recorded<StopSet>);
      const stop = erased ? withoutPayload(whole) : whole;
      return lifted ? { ...withoutGrounds(stop), lifted } : stop;
    };
    const past = { lifted: List(data.lifted.map(stopCited)), forgottenRevision: data.forgottenRevision };
    return data.active.map(stopCited).reduce(withActive, { ...KIND.initial, ...past });
  },
};

const KIND: StreamKind<Stops, StopEvent> = {
  name: 'stops',
  // Only a person resumes, and people act through the approval service. A snapshot that left a stop out would lift it.
  signers: {
    StopSet: ['approval', 'proposer', 'executor', 'admin'],
    StopLifted: ['approval'],
    SnapshotTaken: ['approval'],
    ReasonErased: REASON_ERASERS,
  },
  initial: {
    revision: -1,
    active: PersistentMap(),
    index: EMPTY_STOP_INDEX,
    lifted: List(),
    forgottenRevision: -1,
  },
  snapshots: SNAPSHOTS,
  sizeOf: ({ active, lifted }) => (active.size + lifted.size) * STOP_SIZE,
  evolve(stops, event) {
    if (event.type === 'SnapshotTaken') requireTrueSnapshot(stops, event);
    return forgetOldestLift(evolveStops(stops, event));
  },
};

/** Its state is the active stops, and those that were lifted most recently. */
export const STOPS = streamOf(KIND);

/** Whether these stops include every one that was lifted after an approval. If not, load `stopsSince`. */
export const reachesBackTo = (stops: Stops, approvedAtRevision: number): boolean =>
  stops.forgottenRevision <= approvedAtRevision;

/** The stops, with every one that was lifted after an approval however old. */
export const stopsSince = (approvedAtRevision: number): Stream<Stops, StopEvent> => ({
  name: STOPS.name,
  variant: `since ${approvedAtRevision}`,
  kind: {
    ...KIND,
    snapshots: {
      ...SNAPSHOTS,
      isOne: (event) =>
        isSnapshotTaken(event) && (event as StopsSnapshot).data.forgottenRevision <= approvedAtRevision,
    },
    evolve(stops, event) {
      const next = evolveStops(stops, event);
      return next.revision <= approvedAtRevision ? forgetOldestLift(next) : next;
    },
  },
});

/** An active stop, or one of those that were lifted most recently. */
export const findKnownStop = ({ active, lifted }: Stops, id: string): Stop | undefined =>
  active.get(id) ?? lifted.findLast(({ stopId }) => stopId === id);

/** The active stops that name one of these tasks or targets, or no single one. Oldest first. */
export const activeStopsNear = (
  { active, index }: Stops,
  write: Pick<Write, 'handoffs' | 'targets'>,
): Stop[] =>
  stopIdsNear(index, write)
    .flatMap((id) => active.get(id) ?? [])
    .sort(oldestFirst);

/** Throws unless the stops reach back to the approval, since a forgotten stop might bar the write. */
export function stopsLiftedSince(stops: Stops, approvedAtRevision: number): Stop[] {
  if (!reachesBackTo(stops, approvedAtRevision))
    throw new Error(`The stops that were lifted after revision ${approvedAtRevision} are not all loaded.`);
  const found: Stop[] = [];
  for (let place = stops.lifted.size - 1; place >= 0; place--) {
    const stop = stops.lifted.get(place);
    if (!(stop?.lifted && stop.lifted.revision > approvedAtRevision)) break;
    found.push(stop);
  }
  return found;
}

/** A stop that was active at the approval, or at any time since, bars the write even once it is lifted. */
export const findBarringStop = (stops: Stops, write: Write, approvedAtRevision: number): Stop | undefined =>
  [...stopsLiftedSince(stops, approvedAtRevision), ...activeStopsNear(stops, write)]
    .sort(oldestFirst)
    .find(({ scope }) => stopCovers(scope, write));
