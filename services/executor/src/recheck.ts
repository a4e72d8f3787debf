import { digestOf, findDrift, type Ending } from '@countersign/core';
import { checkCall, findChangeSince, resolve, type Sendable } from '@countersign/resolver';
import { loadProposal } from '@countersign/runtime';
import type { Job } from './executor.ts';
import { STALE } from './job.ts';

async function findUndoConflict({
  executor,
  configuration,
  connections,
  review,
}: Job): Promise<Ending | undefined> {
  const original = review.undoes === null ? undefined : await loadProposal(executor.reader, review.undoes);
  const denial = original && (await findChangeSince(connections, configuration, original.proposal));
  return denial && { ...denial, status: denial.drift ? 'stale' : 'denied' };
}

/** Observes and resolves again. The request is returned only if it has the digest that was approved. */
export async function recheck(job: Job): Promise<Sendable | Ending> {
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
  if ('denial' in call) return { status: 'denied', ...call.denial };

  const resolved = await resolve(connections, call, key);
  // These follow from the definition and the rest, so only a rewording can move them.
  const { summary, diff, recovery } = review;
  Object.assign(resolved.resolution, { action: review.action, summary, diff, recovery });
  if (
    !resolved.denial &&
    digestOf(details.nonce, { ...review, ...resolved.resolution }) === proposal.facts.digest
  ) {
    return (await findUndoConflict(job)) ?? resolved.prepared;
  }
  // Targets that were reached through links are known only once resolving has finished.
  const { targets, ...partial } = resolved.resolution;
  const drift = findDrift(review, resolved.denial ? partial : resolved.resolution);
  if (drift.length === 0 && resolved.denial?.code === 'observation_failed')
    return { status: 'denied', ...resolved.denial };
  return { ...STALE, drift, detail: resolved.denial?.detail ?? resolved.denial?.message };
}

export const isEnding = (value: object): value is Ending => 'status' in value;
