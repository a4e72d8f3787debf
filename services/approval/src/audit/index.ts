import type { Route } from '@countersign/http';
import type { Approval } from '../approval.ts';

export const AUDIT_ROUTES: readonly Route<Approval>[] = [];
