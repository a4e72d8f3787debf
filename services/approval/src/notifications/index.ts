import { allOf, type RunningService } from '@countersign/runtime';
import type { Approval } from '../approval.ts';

export const startNotifications: (approval: Approval) => Promise<RunningService> = () =>
  Promise.resolve(allOf());
