import { UNKNOWN_CAUSES, performerOf, sameJson } from '@countersign/core';
import type { OpenOutcome, Json, WriteSearch, StateAfter } from '@countersign/core';
import { withDeadline } from '@countersign/process';
import { makeLookUp, observeAgain } from '@countersign/targets';
import { evaluateVerify } from './aftermath.ts';
import { connect } from './apply.ts';
import type { Job } from './executor.ts';
import { stateAtStartOf } from './moment.ts';
import { recheck } from './recheck.ts';
import { describeEffect, type ReplyContext } from './replies.ts';

const NOTHING: WriteSearch = { shows: 'nothing' };

const found = (job: Job, result: Json, { observed }: ReplyContext): WriteSearch => ({
  shows: 'found',
  result,
  effect: describeEffect(job, { result, observed }),
});

async function askReconcile(
  job: Job,
  { cause }: OpenOutcome,
  replyContext: ReplyContext,
): Promise<WriteSearch> {
  const { executor, connections, review, action, key } = job;
  const { reconcile: step } = action;
  if (!step) return NOTHING;
  const askedAtMs = executor.world.nowMs();
  const place = { where: 'reconcile', use: 'reconcile', observations: {} } as const;
  const isAccepted = cause.code === UNKNOWN_CAUSES.accepted.code;
  const more = { key, answer: cause.result ?? null };
  const looked = await makeLookUp(connections, {
    ...place,
    action,
    situation: review,
    step,
    more,
    isAccepted,
    replies: job.replies,
  });
  if (!looked.ok) return NOTHING;
  if (looked.value !== null) return found(job, looked.value, replyContext);
  // An edited action's `reconcile` was written for a different request. It may find this write, but cannot rule it
  // out.
  return job.definition === 'edited' ? NOTHING : { shows: 'missing', askedAtMs };
}

async function askConnector(job: Job, replyContext: ReplyContext): Promise<WriteSearch> {
  const { connections, proposal, review, action, key } = job;
  const connected = await connect(job);
  if (!connected.ok || !proposal.execution) return NOTHING;
  const { precondition } = proposal.execution;
  const send = { credential: connected.value.credential, key, writes: true, precondition };
  const finding = await withDeadline(connections.timeoutMsOf(action.connection), async ({ signal }) =>
    connected.value.connector.confirm?.(review.request, { ...send, signal }),
  );
  if (finding?.outcome === 'done') return found(job, finding.result, replyContext);
  return finding?.outcome === 'never' ? { shows: 'never' } : NOTHING;
}

/** Asks whether a write happened, without causing it. A failure to find out proves nothing. */
export function searchFor(
  job: Job,
  openOutcome: OpenOutcome,
  replyContext: ReplyContext,
): Promise<WriteSearch> {
  const { action } = job;
  // A connector knows only of the writes that it sent itself.
  const asksConnector = !action.reconcile && performerOf(action) === 'executor';
  return (
    asksConnector ? askConnector(job, replyContext) : askReconcile(job, openOutcome, replyContext)
  ).catch(() => NOTHING);
}

async function hasNewTag(job: Job): Promise<boolean> {
  const now = await recheck(job);
  return now.ok && !sameJson(now.value.precondition, job.proposal.execution?.precondition);
}

/**
 * Reads the target's state after a write. Undefined if it cannot be read, or could not show whether the write
 * happened.
 */
export async function readState(
  job: Job,
  { refusal }: OpenOutcome,
  replyContext: ReplyContext,
): Promise<StateAfter | undefined> {
  const { connections, action, review } = job;
  if (!refusal && action.verify === undefined) return undefined;
  const observed = await observeAgain(connections, action, review, job.replies);
  if (!observed) return undefined;
  // A `verify` that is true of the state before the write says nothing about whether the write happened.
  const canTell = evaluateVerify(job, replyContext, stateAtStartOf(job)) === false;
  const isAsIntended = canTell ? evaluateVerify(job, replyContext, observed) : undefined;
  const needsTag =
    refusal?.outcome === 'stale' && refusal.mayFollowEffect && sameJson(observed, stateAtStartOf(job));
  return { observed, isAsIntended, hasNewTag: needsTag === true && (await hasNewTag(job)) };
}
