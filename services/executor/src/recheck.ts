import { findUndoConflict } from '@countersign/containment';
import { digestOf, findDrift, STALE, type Denial, type Ending, type Obstacle } from '@countersign/core';
import { loadProposal } from '@countersign/log';
import { checkCall } from '@countersign/rules';
import { observeAgain, resolve, type Sendable } from '@countersign/targets';
import type { Job } from './executor.ts';

export type Rechecked =
  { readonly write: Sendable } | { readonly ending: Ending } | { readonly obstacle: Obstacle };

const UNREADABLE = "The target's state could not be read again.";

const unreadable = ({ code, detail }: Denial): Rechecked => ({
  obstacle: { status: 'denied', code, message: UNREADABLE, detail },
});

async function recheckUndo({
  executor,
  configuration,
  connections,
  review,
}: Job): Promise<Rechecked | undefined> {
  const original = review.undoes === null ? undefined : await loadProposal(executor.reader, review.undoes);
  if (!original) return undefined;
  const { facts, details } = original.proposal;
  const action = configuration.actions.get(facts.action ?? '');
  const observed = action && details && (await observeAgain(connections, action, details.review));
  const denial = await findUndoConflict(executor, {
    original: original.proposal,
    args: review.args,
    observed,
  });
  return denial && (denial.drift ? { ending: { ...denial, status: 'stale' } } : unreadable(denial));
}

/** Observes and resolves again. The request is returned only if it has the digest that was approved. */
export async function recheck(job: Job): Promise<Rechecked> {
  const { configuration, connections, proposal, details, review, action, key } = job;
  const caller = {
    agent: review.agent,
    context: review.context,
    actions: [action.name],
    scope: details.scope,
  };
  const call = checkCall(configuration, caller, {
    action: action.name,
    args: review.args,
    undoes: review.undoes,
  });
  if ('denial' in call) return { ending: { status: 'denied', ...call.denial } };

  const resolved = await resolve(connections, call, key, review);
  // These follow from the definition and the rest, so only a rewording can move them.
  const { summary, diff, recovery } = review;
  Object.assign(resolved.resolution, { action: review.action, summary, diff, recovery });
  if (
    !resolved.denial &&
    digestOf(details.nonce, { ...review, ...resolved.resolution }) === proposal.facts.digest
  ) {
    return (await recheckUndo(job)) ?? { write: resolved.prepared };
  }
  // Targets that were reached through links are known only once resolving has finished.
  const { targets, ...partial } = resolved.resolution;
  const drift = findDrift(review, resolved.denial ? partial : resolved.resolution);
  if (resolved.denial && drift.length === 0 && resolved.denial.code === 'observation_failed') {
    const isLasting = 'isLasting' in resolved && resolved.isLasting;
    return isLasting ? { ending: { status: 'denied', ...resolved.denial } } : unreadable(resolved.denial);
  }
  return { ending: { ...STALE, drift, detail: resolved.denial?.detail ?? resolved.denial?.message } };
}
