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
}

/** Returns the id of the new stop, or of the one by which the trigger has stopped this scope already. */
export async function setStop(
  { journal, world }: Pick<ServiceContext, 'journal' | 'world'>,
  { scope, reason, by, trigger, evidence = [] }: NewStop,
): Promise<string> {
  const stopId = randomId(world, 'stop');
  const order = { stopId, scope, by: by ?? null, trigger: trigger ?? null, evidence, reason };
  const state = await journal.record(STOPS, (stops) => placeStop(stops, order));
  return findStopFor(state, order)?.stopId ?? stopId;
}

/** The state keeps no reason or evidence of a lifted stop, so this reads them from the event that set it. */
export async function loadGrounds(reader: LogReader, stop: Stop): Promise<Stop> {
  return stop.lifted
    ? withGrounds(stop, (await reader.cited(STOPS, stop.origin)) as Recorded<StopSet>)
    : stop;
}
