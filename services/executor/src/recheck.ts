import { denialOfUndoConflict } from '@countersign/containment';
import { digestOf, fail, findDrift, ok, recordedAuthority, STALE } from '@countersign/core';
import type { Denial, Ending, Failure, Obstacle, Result } from '@countersign/core';
import { loadProposal } from '@countersign/log';
import { turnToWorkOn } from '@countersign/process';
import { checkCall } from '@countersign/rules';
import { observeAgain, translateCall, type Sendable } from '@countersign/targets';
import type { Job } from './executor.ts';

/** A proposal that fails its re-check ends, unless the cause may pass and it is worth another try. */
type FailedRecheck =
  | { readonly type: 'ends'; readonly ending: Ending }
  | { readonly type: 'may_pass'; readonly obstacle: Obstacle };

const UNREADABLE = "The target's state could not be read again.";

const CROWDED = 'Too many large replies were being worked on.';

const ends = (ending: Ending) => fail<FailedRecheck>({ type: 'ends', ending });

const unreadable = ({ code, detail }: Denial) =>
  fail<FailedRecheck>({
    type: 'may_pass',
    obstacle: { status: 'denied', code, message: UNREADABLE, detail },
  });

async function recheckUndo({
  executor,
  configuration,
  connections,
  review,
  replies,
}: Job): Promise<Failure<FailedRecheck> | undefined> {
  const original = review.undoes === null ? undefined : await loadProposal(executor.reader, review.undoes);
  if (!original) return undefined;
  const { facts, details } = original.proposal;
  const action = configuration.actions.get(facts.action ?? '');
  const observed = action && details && (await observeAgain(connections, action, details.review, replies));
  const denial = await denialOfUndoConflict(executor, {
    original: original.proposal,
    args: review.args,
    observed,
  });
  return denial && (denial.drift ? ends({ ...denial, status: 'stale' }) : unreadable(denial));
}

/**
 * Observes the target and translates the call again. The request is returned only if it has the digest that was
 * approved.
 */
export async function recheck(job: Job): Promise<Result<Sendable, FailedRecheck>> {
  const { configuration, connections, proposal, details, review, action, key } = job;
  // Whether the agent still has that authority is for `reasonNotToSend` to say.
  const caller = recordedAuthority(details, action.name);
  const call = checkCall(configuration, caller, {
    action: action.name,
    args: review.args,
    undoes: review.undoes,
  });
  if (!call.ok) return ends({ status: 'denied', ...call.reason.denial });

  await turnToWorkOn(job.weight);
  const translated = await translateCall(connections, call.value, key, review, job.replies);
  await turnToWorkOn(job.weight);
  // These fields are derived from the action's definition and the other fields. If only they differ, the action was
  // merely reworded, so the approved ones are kept.
  const { summary, diff, recovery } = review;
  const wording = { action: review.action, summary, diff, recovery };
  if (translated.ok) {
    const now = { ...translated.value.translation, ...wording };
    if (digestOf(details.nonce, { ...review, ...now }) !== proposal.facts.digest)
      return ends({ ...STALE, drift: findDrift(review, now) });
    return (await recheckUndo(job)) ?? ok(translated.value.prepared);
  }
  const { denial, isLasting } = translated.reason;
  // A failed translation lacks the targets that symlinks lead to, so `targets` is not compared.
  const { targets, ...partial } = translated.reason.translation;
  const drift = findDrift(review, { ...partial, ...wording });
  if (drift.length === 0 && denial.code === 'observation_failed') {
    if (isLasting) return ends({ status: 'denied', ...denial });
    return unreadable(
      job.replies.isCrowded ? { ...denial, detail: `${CROWDED} ${denial.detail ?? ''}` } : denial,
    );
  }
  return ends({ ...STALE, drift, detail: denial.detail ?? denial.message });
}
