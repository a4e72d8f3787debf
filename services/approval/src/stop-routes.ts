import { resume, scopeSchema, stopWrites } from '@countersign/containment';
import { activeStops, isoTime, ok, STOPS, type Stop } from '@countersign/core';
import { reasonText, routeOf, time, type Route } from '@countersign/http';
import { z } from 'zod';
import type { Approval } from './approval.ts';
import { drillRoute } from './drill.ts';

const route = routeOf<Approval>();

const stopSchema = z
  .object({
    id: z.string(),
    scope: scopeSchema.extend({
      exact: z.literal(true).optional().describe('`target` is one name, although it holds a *.'),
    }),
    reason: z.string().optional(),
    by: z.string().nullable().describe('Null when Countersign set it.'),
    trigger: z.string().nullable(),
    evidence: z.array(z.string()).readonly().describe('The proposals that tripped it.'),
    setAt: time,
    liftedBy: z.string().optional(),
    liftedAt: time.optional(),
  })
  .meta({ id: 'Stop' });

export type StopView = z.output<typeof stopSchema>;

function viewStop({ stopId, scope, reason, by, trigger, evidence, setAtMs, lifted }: Stop): StopView {
  const end = lifted && { liftedBy: lifted.by, liftedAt: isoTime(lifted.timeMs) };
  return { id: stopId, scope, reason, by, trigger, evidence, setAt: isoTime(setAtMs), ...end };
}

export const STOP_ROUTES: readonly Route<Approval>[] = [
  route({
    name: 'listStops',
    method: 'GET',
    path: '/v1/stops',
    summary: 'The active stops',
    access: 'staff',
    worksWhileInactive: true,
    reply: z.object({ items: z.array(stopSchema) }),
    handle: async ({ reader }) =>
      ok({ body: { items: activeStops(await reader.load(STOPS)).map(viewStop) } }),
  }),
  route({
    name: 'stop',
    method: 'POST',
    path: '/v1/stops',
    summary: 'Stop writes. An empty scope is everything',
    access: 'operator',
    creates: true,
    worksWhileInactive: true,
    body: z.strictObject({ scope: scopeSchema.default({}), reason: reasonText }),
    reply: z.object({
      id: z.string(),
      inFlight: z
        .array(z.string())
        .nullable()
        .describe('Covered writes that had started and not ended. Null if not known yet.'),
      warning: z.string().optional().describe('Why the stop may cover nothing, where that is not certain.'),
    }),
    async handle(approval, { principal, configuration, body }) {
      const stopped = await stopWrites(approval, configuration, { ...body, by: principal.name });
      if (!stopped.ok) return stopped;
      const { stopId, ...report } = stopped.value;
      return ok({ created: true, body: { id: stopId, ...report } });
    },
  }),
  route({
    name: 'resume',
    method: 'DELETE',
    path: '/v1/stops/{id}',
    summary: 'Lift a stop. Nothing that was approved before or during it will run',
    access: 'operator',
    reply: stopSchema,
    async handle(approval, { principal, id }) {
      const lifted = await resume(approval, id, principal.name);
      return lifted.ok ? ok({ body: viewStop(lifted.value) }) : lifted;
    },
  }),
  drillRoute,
];
