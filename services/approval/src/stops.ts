import { suggest, targetPattern, type Configuration } from '@countersign/config';
import { canonicalTarget, liftStop, stopCovers, STOPS, writeOf } from '@countersign/core';
import type { Refusal, Stop, StopScope } from '@countersign/core';
import { invalidRequest } from '@countersign/http';
import { setStop } from '@countersign/runtime';
import { z } from 'zod';
import type { Approval } from './approval.ts';
import { loadListed } from './listing-routes.ts';

const MAX_REPORTED_IN_FLIGHT = 10_000;
const IN_FLIGHT_TIMEOUT_MS = 5000;

export const scopeSchema = z.strictObject({
  agent: z.string().optional(),
  action: z.string().optional(),
  connection: z.string().optional(),
  target: targetPattern.optional(),
});

/** A stop on a misspelt name would look like protection and be none. */
function refuseUnknownNames(scope: StopScope, { document }: Configuration): Refusal | undefined {
  const defined = { agent: document.agents, action: document.actions, connection: document.connections };
  for (const field of ['agent', 'action', 'connection'] as const) {
    const [name, known] = [scope[field], Object.keys(defined[field])];
    if (name !== undefined && !known.includes(name)) {
      return invalidRequest(
        `Nothing was stopped: there is no ${field} ${JSON.stringify(name)}. ${suggest(name, known)}`,
      );
    }
  }
  return undefined;
}

/** Writes that started before the stop, and so may still reach their target. */
async function findInFlight(approval: Approval, scope: StopScope): Promise<string[]> {
  const { ids } = await approval.views.find({
    statuses: ['executing', 'unknown'],
    limit: MAX_REPORTED_IN_FLIGHT,
  });
  const { found } = await loadListed(approval, ids);
  return found.flatMap(({ proposal }) => (stopCovers(scope, writeOf(proposal)) ? [proposal.id] : []));
}

export async function stopWrites(
  approval: Approval,
  configuration: Configuration,
  request: { readonly scope: StopScope; readonly reason: string; readonly by: string },
): Promise<{ stopId: string; inFlight: string[] | null } | Refusal> {
  const refusal = refuseUnknownNames(request.scope, configuration);
  if (refusal) return refusal;
  const { target } = request.scope;
  const scope = { ...request.scope, ...(target && { target: canonicalTarget(target) }) };
  const stopId = await setStop(approval, { ...request, scope });
  // The stop holds already, so views that are being rebuilt must not keep the operator waiting.
  const inFlight = await Promise.race([
    findInFlight(approval, scope).catch(() => null),
    new Promise<null>((resolve) => setTimeout(resolve, IN_FLIGHT_TIMEOUT_MS, null).unref()),
  ]);
  return { stopId, inFlight };
}

export async function resume({ journal }: Approval, stopId: string, by: string): Promise<Stop | Refusal> {
  const { state, refusal } = await journal.change(STOPS, (stops) => liftStop(stops, stopId, by));
  return refusal ?? (state.all.find((stop) => stop.stopId === stopId) as Stop);
}
