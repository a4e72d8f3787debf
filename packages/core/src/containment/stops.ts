import { sameJson } from '../values/json.ts';
import { streamOf, type Decision, type Recorded, type StreamKind } from '../log/stream.ts';
import { outcomeOf } from '../operation/phase.ts';
import type { Proposal } from '../operation/proposal.ts';
import { fail, ok } from '../result.ts';
import { foldName, matchesPattern } from '../targets/target.ts';
import { REASON_ERASERS, type ReasonErased } from './reasons.ts';
import { handoffsOf } from './tasks.ts';

/** A stop covers the writes that match every field given. An empty scope is everything. */
export interface StopScope {
  readonly agent?: string;
  /** The id of a handoff. It covers those that were handed down from it too. */
  readonly task?: string;
  readonly action?: string;
  readonly connection?: string;
  /** A pattern, as in an agent's `targets`. */
  readonly target?: string;
  /** `target` is one name, although it holds a `*`. */
  readonly exact?: true;
}

/** A scope that covers exactly one target. An agent may have chosen the name, so a `*` in it is not a wildcard. */
export const scopeOfOneTarget = (target: string): StopScope =>
  target.includes('*') ? { target, exact: true } : { target };

interface StopFacts {
  readonly stopId: string;
  readonly scope: StopScope;
  /** The operator who set it. Null when Countersign did, and then `trigger` says why. */
  readonly by: string | null;
  readonly trigger: string | null;
  /** The proposals that tripped it. */
  readonly evidence: readonly string[];
}

export interface Stop extends StopFacts {
  readonly reason?: string;
  /** Its target was in a payload that is missing, so `scope` covers every target. */
  readonly lacksTarget?: true;
  readonly erased?: true;
  readonly setAtMs: number;
  readonly lifted?: { readonly by: string; readonly timeMs: number; readonly revision: number };
}

export interface Stops {
  /** -1 before the first stop. */
  readonly revision: number;
  readonly all: readonly Stop[];
}

/** The target is private. Only the first release put it in `data.scope`. */
interface StopSet {
  readonly type: 'StopSet';
  readonly data: StopFacts & { readonly hasTarget?: true };
  readonly payload: { readonly reason: string; readonly target?: string };
}

export type StopEvent =
  | StopSet
  | ReasonErased
  | { readonly type: 'StopLifted'; readonly data: { readonly stopId: string; readonly by: string } };

function stopOf({ data, payload, timeMs }: Recorded<StopSet>): Stop {
  const { hasTarget, ...facts } = data;
  const target = payload?.target ?? facts.scope.target;
  const stop = { ...facts, ...(payload && { reason: payload.reason }), setAtMs: timeMs };
  if (target === undefined) return hasTarget ? { ...stop, lacksTarget: true } : stop;
  // Only a person's stop can hold a pattern. An automatic stop names one target.
  return {
    ...stop,
    scope: { ...facts.scope, ...(facts.by === null ? scopeOfOneTarget(target) : { target }) },
  };
}

/** Erasing the payload removes the stop's target too. The stop then covers more writes, never fewer. */
function withoutPayload({ reason, scope: { target, exact, ...scope }, ...stop }: Stop): Stop {
  return { ...stop, scope, erased: true, ...(target !== undefined && { lacksTarget: true }) };
}

const KIND: StreamKind<Stops, StopEvent> = {
  name: 'stops',
  // Only a person resumes, and people act through the approval service.
  signers: {
    StopSet: ['approval', 'proposer', 'executor', 'admin'],
    StopLifted: ['approval'],
    ReasonErased: REASON_ERASERS,
  },
  initial: { revision: -1, all: [] },
  evolve({ all }, event) {
    const { revision, timeMs } = event;
    if (event.type === 'StopSet') return { revision, all: [...all, stopOf(event)] };
    if (event.type === 'ReasonErased')
      return {
        revision,
        all: all.map((stop) => (stop.stopId === event.data.id ? withoutPayload(stop) : stop)),
      };
    const lifted = { by: event.data.by, timeMs, revision };
    return {
      revision,
      all: all.map((stop) => (stop.stopId === event.data.stopId ? { ...stop, lifted } : stop)),
    };
  },
};

export const STOPS = streamOf(KIND);

export const activeStops = (stops: Stops): Stop[] => stops.all.filter((stop) => !stop.lifted);

type StopOrder = StopFacts & { readonly reason: string };

/**
 * The active stop that makes this order needless: the same stop, or one that the same trigger set on the same scope.
 */
export const findStopFor = (stops: Stops, { stopId, scope, by, trigger }: StopOrder): Stop | undefined =>
  activeStops(stops).find(
    (stop) =>
      stop.stopId === stopId || (by === null && stop.trigger === trigger && sameJson(stop.scope, scope)),
  );

export function placeStop(stops: Stops, order: StopOrder): StopEvent[] {
  if (findStopFor(stops, order)) return [];
  const { reason, ...facts } = order;
  const { target, exact, ...scope } = order.scope;
  return target === undefined
    ? [{ type: 'StopSet', data: facts, payload: { reason } }]
    : [{ type: 'StopSet', data: { ...facts, scope, hasTarget: true }, payload: { reason, target } }];
}

export function liftStop(stops: Stops, stopId: string, by: string): Decision<StopEvent> {
  const stop = stops.all.find((candidate) => candidate.stopId === stopId);
  if (!stop) return fail({ code: 'not_found', message: 'There is no such stop.' });
  return ok(stop.lifted ? [] : [{ type: 'StopLifted', data: { stopId, by } }]);
}

export function eraseStopReason(stops: Stops, data: ReasonErased['data']): Decision<StopEvent> {
  const stop = stops.all.find(({ stopId }) => stopId === data.id);
  if (!stop || stop.erased) return ok([]);
  return !stop.lifted && stop.scope.target !== undefined
    ? fail({
        code: 'stop_active',
        message: 'An active stop needs its target, which shares a payload with its reason.',
      })
    : ok([{ type: 'ReasonErased', data }]);
}

export interface Write {
  /** Null for an undo. An operator asks for that, so stopping an agent does not hold back its repair. */
  readonly agent: string | null;
  readonly handoffs: readonly string[];
  readonly action: string | null;
  readonly connection: string | null;
  readonly targets: readonly string[];
}

export function writeOf(proposal: Proposal): Write {
  const { facts, details } = proposal;
  return {
    agent: facts.undoes === null ? facts.agent : null,
    handoffs: handoffsOf(proposal),
    action: facts.action,
    connection: facts.connection,
    targets: details?.review.targets ?? [],
  };
}

export function stopCovers(
  { agent, task, action, connection, target, exact }: StopScope,
  write: Write,
): boolean {
  return (
    (agent === undefined || agent === write.agent) &&
    (task === undefined || write.handoffs.includes(task)) &&
    (action === undefined || action === write.action) &&
    (connection === undefined || connection === write.connection) &&
    (target === undefined ||
      write.targets.some((name) =>
        exact ? foldName(name) === foldName(target) : matchesPattern(target, name),
      ))
  );
}

/**
 * Whether the write has started and not ended. A write that a restore marked `unknown` before any start is not in
 * flight.
 */
export const isInFlight = ({ status, execution }: Proposal): boolean =>
  execution !== undefined && outcomeOf(status) === 'unknown';

/** A stop that was active at the approval, or at any time since, bars the write even once it is lifted. */
export function findBarringStop(stops: Stops, write: Write, approvedAtRevision: number): Stop | undefined {
  return stops.all.find(
    ({ scope, lifted }) => (!lifted || lifted.revision > approvedAtRevision) && stopCovers(scope, write),
  );
}
