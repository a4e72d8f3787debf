import type { Decision } from '../log/stream.ts';
import { fail, ok } from '../result.ts';
import { sameJson } from '../values/json.ts';
import type { ReasonErased } from './reasons.ts';
import type { Stop, StopEvent, StopFacts } from './stop-events.ts';
import type { StopScope } from './stop-scope.ts';
import { activeStopsNear, findKnownStop, type Stops } from './stops.ts';

type StopOrder = StopFacts & { readonly reason: string; readonly key?: string };

/** Every active stop on this scope, or on its task, is among these. */
export const activeStopsLike = (stops: Stops, { task, target }: StopScope): Stop[] =>
  activeStopsNear(stops, {
    handoffs: task === undefined ? [] : [task],
    targets: target === undefined ? [] : [target],
  });

/**
 * The active stop that makes this order needless: the same stop, one that the same trigger set on the same scope, or
 * one that the same person set on the same scope with the same key. A lifted stop is never the answer, since the caller
 * would be told that writes are stopped while they run.
 */
export function findStopFor(stops: Stops, { stopId, scope, by, trigger, key }: StopOrder): Stop | undefined {
  const mayRepeat = by === null || key !== undefined;
  const isSameOrder = (stop: Stop) =>
    by === null ? stop.trigger === trigger : stop.by === by && stop.key === key;
  return (
    stops.active.get(stopId) ??
    (mayRepeat ? activeStopsLike(stops, scope) : []).find(
      (stop) => isSameOrder(stop) && sameJson(stop.scope, scope),
    )
  );
}

export function placeStop(stops: Stops, order: StopOrder): StopEvent[] {
  if (findStopFor(stops, order)) return [];
  const { reason, key, ...facts } = order;
  const { target, exact, ...scope } = order.scope;
  const payload = { reason, ...(key !== undefined && { key }) };
  return target === undefined
    ? [{ type: 'StopSet', data: facts, payload }]
    : [{ type: 'StopSet', data: { ...facts, scope, hasTarget: true }, payload: { ...payload, target } }];
}

export function liftStop(stops: Stops, stopId: string, by: string): Decision<StopEvent> {
  const stop = findKnownStop(stops, stopId);
  if (!stop) {
    const message = `There is no such stop${stops.forgottenRevision < 0 ? '' : ', or it was lifted long ago'}.`;
    return fail({ code: 'not_found', message });
  }
  return ok(
    stop.lifted ? [] : [{ type: 'StopLifted', data: { stopId, by, reasonRevision: stop.origin.revision } }],
  );
}

/** For a stop whose reason the log still holds. If the stop is not known, it was lifted long ago. */
export function eraseStopReason(stops: Stops, data: ReasonErased['data']): Decision<StopEvent> {
  const stop = findKnownStop(stops, data.id);
  if (stop?.erased) return ok([]);
  return stop && !stop.lifted && stop.scope.target !== undefined
    ? fail({
        code: 'stop_active',
        message: 'An active stop needs its target, which shares a payload with its reason.',
      })
    : ok([{ type: 'ReasonErased', data }]);
}
