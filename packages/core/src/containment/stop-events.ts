import type { StreamHead } from '../log/event.ts';
import { placeInLineage } from '../log/lineage.ts';
import type { Recorded, SnapshotTaken } from '../log/stream.ts';
import type { ReasonErased } from './reasons.ts';
import { scopeOfOneTarget, type StopScope } from './stop-scope.ts';

export interface StopFacts {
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
  /** What the operator sent so that a retry would find this stop. */
  readonly key?: string;
  /** Its target was in a payload that is missing, so `scope` covers every target. */
  readonly lacksTarget?: true;
  readonly erased?: true;
  readonly setAtMs: number;
  /** The event that set it. */
  readonly origin: StreamHead;
  readonly lifted?: { readonly by: string; readonly timeMs: number; readonly revision: number };
}

/** The target is private. Only the first release put it in `data.scope`. */
export interface StopSet {
  readonly type: 'StopSet';
  readonly data: StopFacts & { readonly hasTarget?: true };
  readonly payload: { readonly reason: string; readonly target?: string; readonly key?: string };
}

export interface StopLifted {
  readonly type: 'StopLifted';
  /** `reasonRevision` is that of the `StopSet`. The first release did not record it. */
  readonly data: { readonly stopId: string; readonly by: string; readonly reasonRevision?: number };
}

/** What a snapshot says of a stop. The rest is in the event that it cites. */
export type CitedStop = Pick<Stop, 'origin' | 'erased' | 'lifted'>;

export type StopsSnapshot = SnapshotTaken<{
  readonly active: readonly CitedStop[];
  readonly lifted: readonly CitedStop[];
  readonly forgottenRevision: number;
}>;

export type StopEvent = StopSet | StopLifted | ReasonErased | StopsSnapshot;

export function stopOf({ data, payload, timeMs, revision, hash }: Recorded<StopSet>): Stop {
  const { hasTarget, ...facts } = data;
  const target = payload?.target ?? facts.scope.target;
  const stop = {
    ...facts,
    ...(payload && { reason: payload.reason }),
    ...(payload?.key !== undefined && { key: payload.key }),
    setAtMs: timeMs,
    origin: { revision, hash },
  };
  if (target === undefined) return hasTarget ? { ...stop, lacksTarget: true } : stop;
  // Only a person's stop can hold a pattern. An automatic stop names one target.
  return {
    ...stop,
    scope: { ...facts.scope, ...(facts.by === null ? scopeOfOneTarget(target) : { target }) },
  };
}

/** Erasing the payload removes the stop's target too. The stop then covers more writes, never fewer. */
export function withoutPayload({ reason, key, scope: { target, exact, ...scope }, ...stop }: Stop): Stop {
  return { ...stop, scope, erased: true, ...(target !== undefined && { lacksTarget: true }) };
}

/** A lifted stop is kept only to bar older approvals, which needs neither its reason nor its evidence. */
export const withoutGrounds = ({ reason, key, ...stop }: Stop): Stop => ({ ...stop, evidence: [] });

/** Gives a lifted stop its reason and evidence back, from the event that set it. */
export const withGrounds = (stop: Stop, { data, payload }: Recorded<StopSet>): Stop => ({
  ...stop,
  evidence: data.evidence,
  ...(payload && !stop.erased && { reason: payload.reason }),
});

/** A lifted stop with its grounds, from the two events that it began and ended with. */
export function liftedStopOf(set: Recorded<StopSet>, lifting: Recorded<StopLifted>): Stop {
  const { key, ...stop } = stopOf(set);
  return {
    ...stop,
    lifted: { by: lifting.data.by, timeMs: lifting.timeMs, revision: placeInLineage(lifting) },
  };
}
