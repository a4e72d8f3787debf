import type { Server } from '@countersign/http';
import { allOf, type RunningService } from '@countersign/runtime';
import type { Approval } from '../approval.ts';

export const startInbox: (approval: Approval, server: Server) => Promise<RunningService> = () =>
  Promise.resolve(allOf());
