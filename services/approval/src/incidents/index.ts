import type { Route } from '@countersign/http';
import type { Approval } from '../approval.ts';

export const INCIDENT_ROUTES: readonly Route<Approval>[] = [];
