import type { Refusal } from '@countersign/core';
import type { PersonPrincipal } from '@countersign/identity';

export const NO_SUCH_ACTIVATION: Refusal = { code: 'not_found', message: 'There is no such activation.' };

export const ACTIVATION_NUMBER = /^[1-9]\d{0,14}$/;

/** The configuration says where every limit and rule ends, so an approver is not shown it. */
export const maySeeActivations = ({ voter: { roles } }: PersonPrincipal): boolean =>
  roles.includes('operator') || roles.includes('auditor');

export const ROLE_REQUIRED: Refusal = {
  code: 'role_required',
  message: 'This needs the role operator or auditor.',
};
