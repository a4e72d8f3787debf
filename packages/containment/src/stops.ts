import { findStopFor, placeStop, STOPS, withGrounds } from '@countersign/core';
import type { Recorded, Stop, StopScope, StopSet } from '@countersign/core';
import type { LogReader } from '@countersign/log';
import { randomId } from '@countersign/process';
import type { ServiceContext } from '@countersign/service';

interface NewStop {
  readonly scope: StopScope;
  readonly reason: string;
  readonly by?: string;
  readonly trigger?: string;
  readonly evidence?: readonly string[];
  readonly key?: string;
}

type Recorder = Pick<ServiceContext, 'journal' | 'world'>;

/** Sets a stop, unless its trigger or its key has stopped this scope already. */
export async function ensureStop(
  { journal, world }: Recorder,
  { scope, reason, by, trigger, evidence = [], key }: NewStop,
): Promise<{ readonly stopId: string; readonly isNew: boolean }> {
  const newId = randomId(world, 'stop');
  const order = { stopId: newId, scope, by: by ?? null, trigger: trigger ?? null, evidence, reason, key };
  const state = await journal.record(STOPS, (stops) => placeStop(stops, order));
  const stopId = findStopFor(state, order)?.stopId ?? newId;
  return { stopId, isNew: stopId === newId };
}

/** Returns the id of the new stop, or of the one by which the trigger has stopped this scope already. */
export const setStop = async (context: Recorder, stop: NewStop): Promise<string> =>
  (await ensureStop(context, stop)).stopId;

/** The state keeps no reason or evidence of a lifted stop, so this reads them from the event that set it. */
export async function loadGrounds(reader: LogReader, stop: Stop): Promise<Stop> {
  return stop.lifted
    ? withGrounds(stop, (await reader.cited(STOPS, stop.origin)) as Recorded<StopSet>)
    : stop;
}
