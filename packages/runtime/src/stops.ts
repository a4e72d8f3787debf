import { activeStops, sameJson, STOPS, type StopEvent, type StopScope } from '@countersign/core';
import type { ServiceContext } from './service.ts';
import { randomId } from './world.ts';

export interface NewStop {
  readonly scope: StopScope;
  readonly reason: string;
  readonly by?: string;
  readonly trigger?: string;
  readonly evidence?: readonly string[];
}

/** Returns the stop's id. A trigger that has already stopped this scope does not pile up another. */
export async function setStop(
  { journal, world }: Pick<ServiceContext, 'journal' | 'world'>,
  { scope, reason, by, trigger, evidence = [] }: NewStop,
): Promise<string> {
  const data = { stopId: randomId(world, 'stop'), scope, by: by ?? null, trigger: trigger ?? null, evidence };
  const isSame = (stop: typeof data) =>
    stop.stopId === data.stopId ||
    (by === undefined && stop.trigger === trigger && sameJson(stop.scope, scope));
  const { state } = await journal.change(STOPS, (stops): StopEvent[] =>
    activeStops(stops).some(isSame) ? [] : [{ type: 'StopSet', data, payload: { reason } }],
  );
  return activeStops(state).find(isSame)?.stopId ?? data.stopId;
}
