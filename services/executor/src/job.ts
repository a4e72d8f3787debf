import { isDefinedAsShown, NO_CONNECTION, type Action, type Configuration } from '@countersign/config';
import { ReplyAccount } from '@countersign/connectors';
import {
  digestOf,
  fail,
  findChanges,
  idempotencyKeyFor,
  isPerformedByAgent,
  isTranslated,
  ok,
  STALE,
  weightOf,
} from '@countersign/core';
import type { Ending, JsonObject, Proposal, Result, Review } from '@countersign/core';
import type { LoadedProposal } from '@countersign/log';
import { isSameDestination, reviewedAction } from '@countersign/targets';
import { flowOf } from '@countersign/work';
import type { Executor, Job } from './executor.ts';

/**
 * The parts of an action that are needed to find out a write's outcome. They are recorded when it becomes `unknown`.
 */
export function definitionToRecord({ action, definition, review }: Job): JsonObject | undefined {
  const { argumentSchema, args, description, checks, verbatimHash, ...rest } = action;
  // `verbatimHash` could confirm a guess at a typed secret, so it is kept only if the proposal holds it anyway.
  const { definitionHash } = review.action;
  const needed = { ...rest, definitionHash, ...(verbatimHash === definitionHash && { verbatimHash }) };
  return definition === 'active' ? (JSON.parse(JSON.stringify(needed)) as JsonObject) : undefined;
}

function actionFor(
  { actions }: Configuration,
  { status, execution }: Proposal,
  review: Review,
): Pick<Job, 'action' | 'definition'> | undefined {
  const action = actions.get(review.action.name);
  const recorded = status === 'approved' ? undefined : (execution?.definition as Action | undefined);
  if (action && isDefinedAsShown(action, review.action.definitionHash)) {
    const { reconcile, settles_within } = recorded ?? action;
    const hasLostReconcile = reconcile && !action.reconcile;
    return {
      action: hasLostReconcile ? { ...action, reconcile, settles_within } : action,
      definition: 'active',
    };
  }
  if (recorded) return { action: recorded, definition: 'recorded' };
  const hasSamePerformer = (action?.performed_by === 'agent') === (review.action.performedBy === 'agent');
  return action && hasSamePerformer && status !== 'approved' ? { action, definition: 'edited' } : undefined;
}

/** How long the executor has, once it has recorded a start, to hand the action to its agent. */
const HANDOVER_MS = 2000;

/** How long the executor's own part of one attempt may take. */
export const timeoutMsOf = ({ connections, proposal, action }: Job): number =>
  isPerformedByAgent(proposal) ? HANDOVER_MS : connections.timeoutMsOf(action.connection);

export function jobFor(
  executor: Executor,
  configuration: Configuration,
  found: LoadedProposal,
): Result<Job, Ending> {
  const { operationId, operation, proposal } = found;
  const { details, facts } = proposal;
  if (
    !details ||
    !isTranslated(details.review) ||
    digestOf(details.nonce, details.review) !== facts.digest ||
    details.review.action.performedBy !== (isPerformedByAgent(proposal) ? 'agent' : undefined)
  ) {
    return fail({
      status: 'denied',
      code: 'record_incomplete',
      message: 'The record of this proposal does not match its digest.',
    });
  }
  const { review } = details;
  const defined = actionFor(configuration, proposal, review);
  const connections = executor.connections.for(configuration);
  const leadsToSameTarget = (action: Action) =>
    [action.connection, action.reconcile?.connection ?? action.connection].every(
      (name) => name === NO_CONNECTION || Object.hasOwn(configuration.document.connections, name),
    ) && isSameDestination(connections, review, action);
  // A write that has not started needs no test of its destination here, because the re-check finds any change.
  if (!defined || (proposal.status !== 'approved' && !leadsToSameTarget(defined.action))) {
    const now = configuration.actions.get(review.action.name);
    return fail({
      ...STALE,
      drift: findChanges({ ...review.action }, now && { ...reviewedAction(now) }, 'action'),
    });
  }
  return ok({
    executor,
    configuration,
    proposal,
    details,
    review,
    action: defined.action,
    definition: defined.definition,
    connections,
    weight: weightOf(review),
    replies: new ReplyAccount(`executing ${flowOf(facts)}`),
    key: idempotencyKeyFor(executor.logId, operationId, operation.slice(0, operation.indexOf(proposal))),
  });
}
