import { ok } from '@countersign/core';
import { routeOf, type Route } from '@countersign/http';
import type { ConsoleContext } from '../context.ts';
import { openIncident } from './open.ts';
import { incidentRequestSchema, incidentSchema } from './schema.ts';

export type { EffectView, IncidentView } from './schema.ts';

export const INCIDENT_ROUTES: readonly Route<ConsoleContext>[] = [
  routeOf<ConsoleContext>()({
    name: 'openIncident',
    method: 'POST',
    path: '/v1/incidents',
    summary: 'Stop a sequence if asked to, list its effects and notify their recovery owners',
    access: 'operator',
    creates: true,
    worksWhileInactive: true,
    body: incidentRequestSchema,
    reply: incidentSchema,
    async handle(context, { principal, configuration, body }) {
      const incident = await openIncident(context, configuration, { ...body, by: principal.name });
      return incident.ok ? ok({ created: true, body: incident.value }) : incident;
    },
  }),
];
