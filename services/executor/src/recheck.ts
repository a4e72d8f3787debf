import { momentReadingOf, readsMoment } from '@countersign/config';
import { denialOfUndoConflict } from '@countersign/containment';
import {
  digestOf,
  EARLIER_UNRESOLVED,
  fail,
  findChanges,
  findDrift,
  ok,
  recordedAuthority,
  recordOfMoment,
  sameJson,
  STALE,
  withMovesUndone,
  writesBefore,
} from '@countersign/core';
import type { Denial, Ending, Failure, Obstacle, Result, Translation } from '@countersign/core';
import { loadMomentOfStart, loadProposal, type AtWrite, type LoadedMoment } from '@countersign/log';
import { turnToWorkOn } from '@countersign/process';
import { checkCall, denialOfFailedCheck, denialOfMovedShares } from '@countersign/rules';
import { observeAgain, translateCall, type Sendable } from '@countersign/targets';
import type { Job } from './executor.ts';
import { situationOf } from './moment.ts';
import { reasonNotToSend } from './permission.ts';
import { reasonAgainstLaterSteps } from './plan-steps.ts';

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

async function recheckLaterSteps(job: Job): Promise<Failure<FailedRecheck> | undefined> {
  const reason = await reasonAgainstLaterSteps(job);
  return reason === 'unreadable'
    ? unreadable({ code: 'observation_failed', message: UNREADABLE })
    : reason && ends(reason);
}

/** A write that has passed its re-check. */
export type Rechecked = Sendable & { readonly atWrite?: AtWrite };

/** Ends a proposal that its checks or rules no longer let through, unless a write that still runs may change that. */
function judgedOut(ending: Ending, { review }: Job, { moment, observed }: AtWrite): Failure<FailedRecheck> {
  const { code, message = '', detail } = ending;
  const isRunning = moment && writesBefore(moment).some(({ doubt }) => doubt === 'running');
  if (code === EARLIER_UNRESOLVED.code && isRunning)
    return fail({ type: 'may_pass', obstacle: { status: 'denied', code, message, detail } });
  return ends({
    ...ending,
    ...(moment && { moment: recordOfMoment(moment) }),
    ...(observed && { observed, drift: findChanges(review.observed, observed, 'observed') }),
  });
}

/**
 * Observes the target and translates the call again. The request is returned only if it has the digest that was
 * approved, and if checks and rules hold of the present moment and of the fields that may move.
 */
export async function recheck(job: Job): Promise<Result<Rechecked, FailedRecheck>> {
  const { executor, configuration, connections, proposal, details, review, action, key } = job;
  // Whether the agent still has that authority is for `reasonNotToSend` to say.
  const caller = recordedAuthority(details, action.name);
  const call = checkCall(configuration, caller, {
    action: action.name,
    args: review.args,
    undoes: review.undoes,
  });
  if (!call.ok) return ends({ status: 'denied', ...call.reason.denial });

  let moment: LoadedMoment | undefined;
  const takeMoment = readsMoment(configuration, action)
    ? async () =>
        (moment = await loadMomentOfStart(executor, momentReadingOf(configuration, action), proposal.facts))
    : undefined;
  await turnToWorkOn(job.weight);
  const translated = await translateCall(connections, call.value, key, review, job.replies, takeMoment);
  await turnToWorkOn(job.weight);
  const found: Partial<Translation> = (translated.ok ? translated.value : translated.reason).translation;
  const hasMoved = review.mayMove && !sameJson(found.observed, review.observed);
  const atWrite =
    moment || hasMoved ? { moment, observed: hasMoved ? found.observed : undefined } : undefined;
  // These fields are derived from the action's definition and the other fields. If only they differ, the action was
  // merely reworded, so the approved ones are kept.
  const { summary, diff, recovery } = review;
  const wording = { action: review.action, summary, diff, recovery };
  const now = { ...withMovesUndone(review, found, details.expectedVersion !== null), ...wording };
  if (translated.ok) {
    if (digestOf(details.nonce, { ...review, ...now }) !== proposal.facts.digest)
      return ends({ ...STALE, drift: findDrift(review, now) });
    const miscounted =
      atWrite?.observed && denialOfMovedShares(configuration, action, review, atWrite.observed);
    if (miscounted) return judgedOut({ status: 'stale', ...miscounted }, job, atWrite);
    const conflict = (await recheckUndo(job)) ?? (await recheckLaterSteps(job));
    if (conflict || !atWrite) return conflict ?? ok(translated.value.prepared);
    const ending = await reasonNotToSend({ ...job, atWrite });
    return ending ? judgedOut(ending, job, atWrite) : ok({ atWrite, ...translated.value.prepared });
  }
  const { denial, isLasting, isByCheck } = translated.reason;
  // A failed translation lacks the targets that symlinks lead to, so `targets` is not compared.
  const { targets, ...partial } = now;
  const drift = findDrift(review, partial);
  if (drift.length === 0 && isByCheck && atWrite)
    return judgedOut({ status: 'denied', ...denial }, job, atWrite);
  if (drift.length === 0 && denial.code === 'observation_failed') {
    if (isLasting) return ends({ status: 'denied', ...denial });
    return unreadable(
      job.replies.isCrowded ? { ...denial, detail: `${CROWDED} ${denial.detail ?? ''}` } : denial,
    );
  }
  return ends({ ...STALE, drift, detail: denial.detail ?? denial.message });
}

/** For a resend whose state the target itself checks. That leaves the checks which read `now` or `earlier`. */
export async function recheckMoment(job: Job): Promise<Result<Rechecked, Denial>> {
  const { configuration, review, action } = job;
  if (!readsMoment(configuration, action)) return ok({ request: review.request });
  const situation = await situationOf(job);
  const denial = denialOfFailedCheck(action, situation);
  return denial ? fail(denial) : ok({ request: review.request, atWrite: { moment: situation.moment } });
}
