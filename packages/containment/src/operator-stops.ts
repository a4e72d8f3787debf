import { targetPattern, type Configuration } from '@countersign/config';
import {
  activeStops,
  canonicalTarget,
  fail,
  findKnownStop,
  HANDOFF_ID,
  invalidRequest,
  liftStop,
  ok,
  STOPS,
  stopsOver,
} from '@countersign/core';
import type { Result, Stop, StopScope, StopsOver } from '@countersign/core';
import { tryWithin } from '@countersign/process';
import * as z from 'zod';
import type { SearchingContext } from './context.ts';
import { coversEarlierWork, describeIdleness } from './idle-stops.ts';
import { findInFlight } from './in-flight.ts';
import { ensureStop, loadGrounds } from './stops.ts';

const VIEWS_TIMEOUT_MS = 5000;
/** An index that is still filling in history may need hours more. */
const PARTIAL_VIEWS_TIMEOUT_MS = 500;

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

interface Stopped {
  readonly stopId: string;
  /** False if the request's key found a stop that was active already. */
  readonly isNew: boolean;
  readonly inFlight: string[] | null;
  readonly warning?: string;
}

/** Views that are being rebuilt, or cannot be written, must not keep an operator waiting. */
const patienceMsOf = ({ search }: SearchingContext) =>
  search.isComplete() ? VIEWS_TIMEOUT_MS : PARTIAL_VIEWS_TIMEOUT_MS;

/**
 * Whether the scope covers work that an earlier configuration allowed. Undefined if that cannot be told, because the
 * search is slow or this service does not have the active configuration.
 */
async function coversAnythingElse(context: SearchingContext, configuration: Configuration, scope: StopScope) {
  const isActive = (await context.configuration.active())?.hash === configuration.hash;
  return isActive
    ? tryWithin(patienceMsOf(context), () => coversEarlierWork(context, configuration, scope))
    : undefined;
}

export const canonicalScope = (scope: StopScope): StopScope =>
  scope.target === undefined ? scope : { ...scope, target: canonicalTarget(scope.target) };

interface StopRequest {
  readonly scope: StopScope;
  readonly reason: string;
  readonly by: string;
  readonly key?: string;
}

/** A stop that covers nothing would look like protection and be none, so it is refused where that is certain. */
export async function stopWrites(
  context: SearchingContext,
  configuration: Configuration,
  request: StopRequest,
): Promise<Result<Stopped>> {
  const scope = canonicalScope(request.scope);
  const idleness = describeIdleness(scope, configuration);
  const covers = idleness === undefined || (await coversAnythingElse(context, configuration, scope));
  if (covers === false) return fail(invalidRequest(`Nothing was stopped: ${idleness}`));

  const after = await context.reader.store.head();
  const { stopId, isNew } = await ensureStop(context, { ...request, scope });
  const inFlight = await tryWithin(patienceMsOf(context), () =>
    findInFlight(context, { stopId, scope, after }),
  );
  const warning = `This stop may cover nothing. Under this service's configuration, ${idleness}`;
  return ok({ stopId, isNew, inFlight: inFlight ?? null, ...(covers === undefined && { warning }) });
}

interface Resumed {
  readonly stop: Stop;
  /** The active stops that still hold back its writes. */
  readonly remaining: StopsOver;
}

export async function resume(
  { journal, reader }: SearchingContext,
  stopId: string,
  by: string,
): Promise<Result<Resumed>> {
  const changed = await journal.change(STOPS, (stops) => liftStop(stops, stopId, by));
  if (!changed.ok) return changed;
  const stop = await loadGrounds(reader, findKnownStop(changed.value, stopId) as Stop);
  return ok({ stop, remaining: stopsOver(activeStops(changed.value), stop) });
}
