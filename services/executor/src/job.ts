import { isDefinedAsShown, type Configuration } from '@countersign/config';
import { digestOf, findChanges, idempotencyKeyFor, isResolved, type Ending } from '@countersign/core';
import { reviewedAction } from '@countersign/resolver';
import type { Found } from '@countersign/runtime';
import type { Executor, Job } from './executor.ts';

export const STALE = {
  status: 'stale',
  code: 'stale',
  message:
    'Something that was approved has changed since, so nothing was done. Propose again with `revises`.',
} as const;

export function jobFor(executor: Executor, configuration: Configuration, found: Found): Job | Ending {
  const { operationId, operation, proposal } = found;
  const { details, facts } = proposal;
  if (!details || !isResolved(details.review) || digestOf(details.nonce, details.review) !== facts.digest) {
    return {
      status: 'denied',
      code: 'record_incomplete',
      message: 'The record of this proposal does not match its digest.',
    };
  }
  const { review } = details;
  const action = configuration.actions.get(review.action.name);
  if (!action || !isDefinedAsShown(action, review.action.definitionHash)) {
    return {
      ...STALE,
      drift: findChanges({ ...review.action }, action && { ...reviewedAction(action) }, 'action'),
    };
  }
  return {
    executor,
    configuration,
    proposal,
    details,
    review,
    action,
    connections: executor.connections.for(configuration),
    key: idempotencyKeyFor(executor.logId, operationId, operation.slice(0, operation.indexOf(proposal))),
  };
}
