import { previewStop, resume, scopeSchema, stopWrites } from '@countersign/containment';
import { activeStops, isoTime, ok, STOPS, type Stop, type StopsOver } from '@countersign/core';
import { reasonText, routeOf, time, type Route } from '@countersign/http';
import * as z from 'zod';
import type { Approval } from './approval.ts';
import { drillRoute } from './drill.ts';

const route = routeOf<Approval>();

const MAX_KEY_LENGTH = 512;
const MAX_NAMED_STOPS = 20;

const stoppedScopeSchema = scopeSchema.extend({
  exact: z.literal(true).optional().describe('`target` is one name, although it holds a *.'),
});

const stopSchema = z
  .object({
    id: z.string(),
    scope: stoppedScopeSchema,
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

const otherStopsSchema = z
  .object({
    count: z.int(),
    items: z
      .array(
        z.object({
          id: z.string(),
          scope: stoppedScopeSchema,
          coversAll: z.boolean().describe('It covers all of these writes. Otherwise it may cover some.'),
        }),
      )
      .describe(`At most ${MAX_NAMED_STOPS}. Those that cover all come first.`),
  })
  .meta({ id: 'OtherStops', description: 'The active stops that hold back the same writes.' });

export type OtherStopsView = z.output<typeof otherStopsSchema>;

const viewOtherStops = ({ whole, partial }: StopsOver): OtherStopsView => ({
  count: whole.length + partial.length,
  items: [...whole, ...partial]
    .slice(0, MAX_NAMED_STOPS)
    .map(({ stopId, scope }, place) => ({ id: stopId, scope, coversAll: place < whole.length })),
});

const names = z.array(z.string()).readonly();

const previewSchema = z.object({
  agents: names,
  actions: names,
  connections: names,
  includesUndos: z.boolean(),
  unmatched: z.string().optional().describe('Why no write that the configuration allows could match.'),
  writes: z
    .object({
      waiting: z.int(),
      approved: z.int(),
      started: z.int(),
      isComplete: z.boolean().describe('If not, there may be more than these.'),
    })
    .describe('The open writes that it covers.'),
  stoppedBy: otherStopsSchema,
});

export type StopPreviewView = z.output<typeof previewSchema>;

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
    body: z.strictObject({
      scope: scopeSchema.default({}),
      reason: reasonText,
      key: z
        .string()
        .min(1)
        .max(MAX_KEY_LENGTH)
        .optional()
        .describe('While your stop with this key and scope is active, a repeat gives that stop.'),
    }),
    reply: z.object({
      id: z.string(),
      replayed: z.literal(true).optional().describe('The key found a stop that was set before.'),
      inFlight: z
        .array(z.string())
        .nullable()
        .describe('Covered writes that had started and not ended. Null if not known yet.'),
      warning: z.string().optional().describe('Why the stop may cover nothing, where that is not certain.'),
    }),
    async handle(approval, { principal, configuration, body }) {
      const stopped = await stopWrites(approval, configuration, { ...body, by: principal.name });
      if (!stopped.ok) return stopped;
      const { stopId, isNew, ...report } = stopped.value;
      return ok({ created: isNew, body: { id: stopId, ...(!isNew && { replayed: true }), ...report } });
    },
  }),
  route({
    name: 'previewStop',
    method: 'POST',
    path: '/v1/stops/preview',
    summary: 'Say what a stop would cover, and stop nothing',
    access: 'operator',
    worksWhileInactive: true,
    body: z.strictObject({ scope: scopeSchema.default({}) }),
    reply: previewSchema,
    async handle(approval, { configuration, body, signal }) {
      const { stoppedBy, ...preview } = await previewStop(approval, configuration, body.scope, signal);
      return ok({ body: { ...preview, stoppedBy: viewOtherStops(stoppedBy) } });
    },
  }),
  route({
    name: 'resume',
    method: 'DELETE',
    path: '/v1/stops/{id}',
    summary: 'Lift a stop. Nothing that was approved before or during it will run',
    access: 'operator',
    reply: z.object({ ...stopSchema.shape, remaining: otherStopsSchema }),
    async handle(approval, { principal, id }) {
      const lifted = await resume(approval, id, principal.name);
      if (!lifted.ok) return lifted;
      const { stop, remaining } = lifted.value;
      return ok({ body: { ...viewStop(stop), remaining: viewOtherStops(remaining) } });
    },
  }),
  drillRoute,
];
