import { targetPattern, type Configuration } from '@countersign/config';
import { canonicalTarget, HANDOFF_ID, liftStop, STOPS } from '@countersign/core';
import type { Refusal, Stop, StopScope } from '@countersign/core';
import { invalidRequest } from '@countersign/http';
import { setStop } from '@countersign/runtime';
import { z } from 'zod';
import type { Approval } from './approval.ts';
import { coversEarlierWork, describeIdleness } from './idle-stops.ts';
import { findInFlight } from './in-flight.ts';

const VIEWS_TIMEOUT_MS = 5000;

export const scopeSchema = z.strictObject({
  agent: z.string().optional(),
  task: z
    .string()
    .regex(HANDOFF_ID, 'must be the id of a handoff, such as handoff_5ecaba7f15c1.')
    .optional()
    .describe('The id of a handoff. Those handed down from it are covered too.'),
  action: z.string().optional(),
  connection: z.string().optional(),
  target: targetPattern.optional(),
});

export interface Stopped {
  readonly stopId: string;
  readonly inFlight: string[] | null;
  readonly warning?: string;
}

/** Views that are being rebuilt, or cannot be written, must not keep an operator waiting. */
const unlessSlow = <Value>(work: Promise<Value>): Promise<Value | null> =>
  Promise.race([
    work.catch(() => null),
    new Promise<null>((resolve) => setTimeout(resolve, VIEWS_TIMEOUT_MS, null).unref()),
  ]);

/** Null if that cannot be told. A service that lacks the active configuration does not know what exists. */
async function coversAnythingElse(approval: Approval, configuration: Configuration, scope: StopScope) {
  const isActive = (await approval.configuration.active())?.hash === configuration.hash;
  return isActive ? unlessSlow(coversEarlierWork(approval, configuration, scope)) : null;
}

/** A stop that covers nothing would look like protection and be none, so it is refused where that is certain. */
export async function stopWrites(
  approval: Approval,
  configuration: Configuration,
  request: { readonly scope: StopScope; readonly reason: string; readonly by: string },
): Promise<Stopped | Refusal> {
  const { target } = request.scope;
  const scope = { ...request.scope, ...(target && { target: canonicalTarget(target) }) };
  const idleness = describeIdleness(scope, configuration);
  const covers = idleness === undefined || (await coversAnythingElse(approval, configuration, scope));
  if (covers === false) return invalidRequest(`Nothing was stopped: ${idleness}`);

  const after = await approval.reader.store.head();
  const stopId = await setStop(approval, { ...request, scope });
  const inFlight = await unlessSlow(findInFlight(approval, { stopId, scope, after }));
  const warning = `This stop may cover nothing. Under this service's configuration, ${idleness}`;
  return { stopId, inFlight, ...(covers === null && { warning }) };
}

export async function resume({ journal }: Approval, stopId: string, by: string): Promise<Stop | Refusal> {
  const { state, refusal } = await journal.change(STOPS, (stops) => liftStop(stops, stopId, by));
  return refusal ?? (state.all.find((stop) => stop.stopId === stopId) as Stop);
}
