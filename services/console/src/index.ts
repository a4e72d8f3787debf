import type { Server } from '@countersign/http';
import { allOf, type RunningService } from '@countersign/process';
import { ACTIVATION_ROUTES } from './activations/routes.ts';
import { AUDIT_ROUTES } from './audit/index.ts';
import { mountConfirmationPage } from './confirmation/index.ts';
import type { ConsoleContext } from './context.ts';
import { startInbox } from './inbox/index.ts';
import { INCIDENT_ROUTES } from './incidents/index.ts';
import { LISTING_ROUTES } from './listing-routes.ts';
import { startNotifications } from './notifications/index.ts';
import { OVERVIEW_ROUTE } from './overview-route.ts';

export { impactOf } from '@countersign/audit';
export type { EffectView, IncidentView } from './incidents/index.ts';

export const CONSOLE_ROUTES = [
  ...LISTING_ROUTES,
  OVERVIEW_ROUTE,
  ...INCIDENT_ROUTES,
  ...AUDIT_ROUTES,
  ...ACTIVATION_ROUTES,
];

/** What people read and are told: lists, the inbox, a customer's page, incidents, the audit's routes and notifications. */
export async function startConsole(context: ConsoleContext, server: Server): Promise<RunningService> {
  server.mount(context, CONSOLE_ROUTES);
  await mountConfirmationPage(context, server);
  return allOf(await startInbox(context, server), await startNotifications(context));
}
export * from './context.ts';
