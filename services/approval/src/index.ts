import type { Server } from '@countersign/http';
import { allOf, type RunningService } from '@countersign/process';
import type { Approval } from './approval.ts';
import { confirmationLinkRoute, mountConfirmationAnswer } from './confirmation-routes.ts';
import { DECISION_ROUTES } from './decision-routes.ts';
import { startEscalation } from './escalation.ts';
import { startExpiry } from './expiry.ts';
import { PLAN_DECISION_ROUTES } from './plan-routes.ts';
import { STANDING_ROUTES } from './standing-routes.ts';
import { startEndingOutdatedStanding } from './standing-upkeep.ts';
import { mountSlack } from './slack/route.ts';
import { STOP_ROUTES } from './stop-routes.ts';

export type { DrillReport } from './drill.ts';
export type { OtherStopsView, StopPreviewView, StopView } from './stop-routes.ts';

export const APPROVAL_ROUTES = [
  ...DECISION_ROUTES,
  ...PLAN_DECISION_ROUTES,
  confirmationLinkRoute,
  ...STANDING_ROUTES,
  ...STOP_ROUTES,
];

export async function startApproval(approval: Approval, server: Server): Promise<RunningService> {
  server.mount(approval, APPROVAL_ROUTES);
  mountConfirmationAnswer(approval, server);
  return allOf(
    await mountSlack(approval, server),
    await startExpiry(approval),
    startEscalation(approval),
    startEndingOutdatedStanding(approval),
  );
}
