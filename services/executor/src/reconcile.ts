import { DOUBTS, performerOf, sameJson } from '@countersign/core';
import type { Doubt, Json, Finding, StateAfter } from '@countersign/core';
import { withDeadline } from '@countersign/process';
import { look, observeAgain } from '@countersign/targets';
import { verify } from './aftermath.ts';
import { connect } from './apply.ts';
import type { Job } from './executor.ts';
import { recheck } from './recheck.ts';
import { describeEffect, type Exchange } from './replies.ts';

const NOTHING: Finding = { shows: 'nothing' };

const found = (job: Job, result: Json, { observed }: Exchange): Finding => ({
  shows: 'found',
  result,
  effect: describeEffect(job, { result, observed }),
});

async function askReconcile(job: Job, { cause }: Doubt, exchange: Exchange): Promise<Finding> {
  const { executor, connections, review, action, key } = job;
  const { reconcile: step } = action;
  if (!step) return NOTHING;
  const askedAtMs = executor.world.nowMs();
  const place = { where: 'reconcile', use: 'reconcile', observations: {} } as const;
  const isAccepted = cause.code === DOUBTS.accepted.code;
  const more = { key, answer: cause.result ?? null };
  const looked = await look(connections, { ...place, action, situation: review, step, more, isAccepted });
  if (!looked.ok) return NOTHING;
  if (looked.value !== null) return found(job, looked.value, exchange);
  // A look-up that was written for another request may find this one, but cannot rule it out.
  return job.definition === 'edited' ? NOTHING : { shows: 'missing', askedAtMs };
}

async function askConnector(job: Job, exchange: Exchange): Promise<Finding> {
  const { connections, proposal, review, action, key } = job;
  const connected = await connect(job);
  if (!connected.ok || !proposal.execution) return NOTHING;
  const { precondition } = proposal.execution;
  const send = { credential: connected.value.credential, key, writes: true, precondition };
  const finding = await withDeadline(connections.timeoutMsOf(action.connection), async ({ signal }) =>
    connected.value.connector.confirm?.(review.request, { ...send, signal }),
  );
  if (finding?.outcome === 'done') return found(job, finding.result, exchange);
  return finding?.outcome === 'never' ? { shows: 'never' } : NOTHING;
}

/** Asks whether a write happened, without causing it. A failure to find out proves nothing. */
export function searchFor(job: Job, doubt: Doubt, exchange: Exchange): Promise<Finding> {
  const { action } = job;
  // A connector knows only of the writes that it sent itself.
  const asksConnector = !action.reconcile && performerOf(action) === 'executor';
  return (asksConnector ? askConnector(job, exchange) : askReconcile(job, doubt, exchange)).catch(
    () => NOTHING,
  );
}

async function hasNewTag(job: Job): Promise<boolean> {
  const now = await recheck(job);
  return now.ok && !sameJson(now.value.precondition, job.proposal.execution?.precondition);
}

/** Nothing, if the state cannot be read or could settle nothing. */
export async function readState(
  job: Job,
  { refusal }: Doubt,
  exchange: Exchange,
): Promise<StateAfter | undefined> {
  const { connections, action, review } = job;
  if (!refusal && action.verify === undefined) return undefined;
  const observed = await observeAgain(connections, action, review);
  if (!observed) return undefined;
  // A `verify` that is true of the state before the write says nothing about whether the write happened.
  const canTell = verify(job, exchange, review.observed) === false;
  const isAsIntended = canTell ? verify(job, exchange, observed) : undefined;
  const needsTag =
    refusal?.outcome === 'stale' && refusal.mayFollowEffect && sameJson(observed, review.observed);
  return { observed, isAsIntended, hasNewTag: needsTag === true && (await hasNewTag(job)) };
}
