import type { Server } from '@countersign/http';
import { allOf, startLoop, type RunningService } from '@countersign/process';
import type { Approval } from './approval.ts';
import { DECISION_ROUTES } from './decision-routes.ts';
import { startExpiry } from './expiry.ts';
import { STOP_ROUTES } from './stop-routes.ts';

export type { DrillReport } from './drill.ts';
export type { StopView } from './stop-routes.ts';

/** Queries catch up by themselves. This only keeps what they have to catch up on small. */
const VIEW_PAUSE_MS = 1000;

export const APPROVAL_ROUTES = [...DECISION_ROUTES, ...STOP_ROUTES];

export async function startApproval(approval: Approval, server: Server): Promise<RunningService> {
  const { views, logger } = approval;
  server.mount(approval, APPROVAL_ROUTES);
  return allOf(
    await startExpiry(approval),
    startLoop({ name: 'Updating the views', pauseMs: VIEW_PAUSE_MS, logger }, () => views.catchUp()),
  );
}
