import { sameJson, type Json } from '../values/json.ts';
import type { ProposalCommand } from '../operation/decide.ts';
import { attemptsOf, openAttemptsOf, type Ending } from '../operation/execution-commands.ts';
import type { Explanation, Proposal } from '../operation/proposal.ts';
import { findChanges, type Review } from '../operation/review.ts';
import type { Answer } from './answer.ts';
import { deferOrEnd, type Obstacle } from './deferral.ts';
import { UNKNOWN_CAUSES, isTakenByTarget } from './unknown-causes.ts';
import { isRepeatable, latestDepartureMs } from './lease.ts';
import { refusalStands, type Refused, type StateAfter } from './refusals.ts';

/** How many attempts are made in a row before the status becomes `unknown`. `MAX_ATTEMPTS` also counts later ones. */
const MAX_PROMPT_ATTEMPTS = 3;
const MAX_ATTEMPTS = 6;
const RESEND_PAUSE_MS = 200;
/**
 * A target's reads may lag a moment behind its writes, so we wait this long before trusting a read that shows no
 * write.
 */
const LAG_MS = 1000;

export const STALE = {
  status: 'stale',
  code: 'stale',
  message:
    'Something that was approved has changed since, so nothing was done. Propose again with `revises`.',
} as const;

/** A write that has started. */
export interface StartedWrite {
  readonly proposal: Proposal;
  readonly review: Pick<Review, 'observed' | 'request' | 'undoes'>;
  readonly timeoutMs: number;
  /**
   * The action's `settles_within`: how long the target may take to show a write. If `reconcile` finds nothing after
   * that, the write has failed.
   */
  readonly settlesWithinMs: number | undefined;
  readonly nowMs: number;
}

/**
 * Why a write's outcome is not known yet. It is passed from move to move until it is recorded, or the outcome is
 * found.
 */
export interface OpenOutcome {
  readonly cause: Explanation & { readonly code: string };
  /** The target's refusal, which is believed if the state shows no trace of the write. */
  readonly refusal?: Refused;
  readonly quietUntilMs?: number;
}

/**
 * The result of searching the target for a write. `missing` means only that `reconcile` did not find it. `never` is a
 * connector's promise that it did not and cannot happen. `nothing` means that the search told us nothing.
 */
export type WriteSearch =
  | { readonly shows: 'found'; readonly result: Json; readonly effect: Explanation }
  | { readonly shows: 'missing'; readonly askedAtMs: number }
  | { readonly shows: 'never' | 'nothing' };

/** What has just happened to a write. `kept` is what may be recorded of the target's reply. */
export type WriteUpdate =
  | { readonly type: 'held_back'; readonly ending: Ending }
  | { readonly type: 'not_sent'; readonly obstacle: Obstacle }
  | { readonly type: 'left_to_a_person' | 'timed_out' | 'woken' }
  | { readonly type: 'left_to_the_agent'; readonly leaseMs: number }
  | { readonly type: 'answered'; readonly answer: Answer; readonly kept: Explanation }
  | {
      readonly type: 'searched';
      readonly openOutcome: OpenOutcome;
      readonly search: WriteSearch;
      readonly state?: StateAfter;
    }
  | { readonly type: 'not_resent'; readonly openOutcome: OpenOutcome }
  | {
      readonly type: 'read_back';
      readonly effect: Explanation;
      readonly left: Json | undefined;
      /** The expression of a `verify` that does not hold. */
      readonly unmet: string | undefined;
      readonly mayLag: boolean;
    };

/**
 * What the executor does next. `read_back`, `search` and `resend` each produce another update. `record` and `rest`
 * end its work on the write.
 */
export type Move =
  | { readonly type: 'read_back'; readonly effect: Explanation; readonly afterMs: number }
  | {
      readonly type: 'search';
      readonly openOutcome: OpenOutcome;
      readonly readsState: boolean;
      readonly afterMs: number;
    }
  | { readonly type: 'resend'; readonly openOutcome: OpenOutcome; readonly afterMs: number }
  | { readonly type: 'record'; readonly command: ProposalCommand }
  | { readonly type: 'rest' };

const record = (command: ProposalCommand): Move => ({ type: 'record', command });

const end = ({ proposal }: StartedWrite, ending: Ending): Move =>
  record({ type: 'EndWithoutEffect', attempt: attemptsOf(proposal), ending });

function leaveUnknown({ proposal }: StartedWrite, { cause, quietUntilMs = 0 }: OpenOutcome): Move {
  if (proposal.status === 'unknown' && (!isTakenByTarget(cause.code) || isTakenByTarget(proposal.code)))
    return { type: 'rest' };
  return record({
    type: 'MarkUnknown',
    attempt: attemptsOf(proposal),
    cause,
    listeningUntilMs: quietUntilMs,
  });
}

/**
 * For these causes, reading the target's state can show whether the write happened. If no answer came at all, only
 * the target's own record of the write can.
 */
const STATE_CAN_SETTLE: readonly string[] = [
  UNKNOWN_CAUSES.accepted.code,
  UNKNOWN_CAUSES.doubtfulRefusal.code,
  UNKNOWN_CAUSES.doubtfulRateLimit.code,
];

const search = (openOutcome: OpenOutcome, afterMs = 0): Move => ({
  type: 'search',
  openOutcome,
  readsState: STATE_CAN_SETTLE.includes(openOutcome.cause.code),
  afterMs,
});

/** Only the first attempt can prove "no effect": a later one may be refused because the first worked. */
const isFirstAttempt = ({ proposal }: StartedWrite) => openAttemptsOf(proposal) === 1;

const notSentAgain = (write: StartedWrite, why: string) =>
  leaveUnknown(write, { cause: { ...UNKNOWN_CAUSES.noAnswer, detail: `Not sent again: ${why}.` } });

function takeRefusal(write: StartedWrite, refusal: Refused, kept: Explanation, state?: StateAfter): Move {
  const { proposal, review, nowMs } = write;
  if (refusal.outcome === 'stale') {
    const drift = state ? findChanges(review.observed, state.observed, 'observed') : [];
    return end(write, { ...STALE, detail: refusal.message, drift });
  }
  const { code, message } = refusal;
  const failure = { ...kept, status: 'failed', code, message } as const;
  return refusal.outcome === 'failed'
    ? end(write, failure)
    : record(deferOrEnd(proposal, { ...failure, retryAfterMs: refusal.retryAfterMs }, nowMs));
}

function afterAnswer(write: StartedWrite, answer: Answer, kept: Explanation): Move {
  if (answer.outcome === 'done') return { type: 'read_back', effect: kept, afterMs: 0 };
  const detail = [answer.message, kept.detail].join(' ').trim();
  const causeWith = (cause: OpenOutcome['cause']) => ({ ...kept, ...cause, detail });
  if (answer.outcome === 'accepted') return search({ cause: causeWith(UNKNOWN_CAUSES.accepted) });
  if (answer.outcome === 'unknown') {
    // An earlier attempt may still arrive.
    const isOver = answer.freesTarget && isFirstAttempt(write);
    return search({ cause: causeWith(isOver ? UNKNOWN_CAUSES.errorReply : UNKNOWN_CAUSES.noAnswer) });
  }

  const isPause = answer.outcome === 'deferred';
  const quietUntilMs = isPause ? write.nowMs + (answer.retryAfterMs ?? 0) : 0;
  const unknownCause = isPause ? UNKNOWN_CAUSES.doubtfulRateLimit : UNKNOWN_CAUSES.doubtfulRefusal;
  const cause = causeWith(answer.mayFollowEffect ? unknownCause : UNKNOWN_CAUSES.noAnswer);
  if (!isFirstAttempt(write)) return search({ cause, quietUntilMs });
  const openOutcome = { cause, quietUntilMs, refusal: answer };
  if (answer.mayFollowEffect) return search(openOutcome, answer.outcome === 'stale' ? 0 : LAG_MS);
  // The refusal is certain. The state is read only to report what changed.
  if (answer.outcome === 'stale') return { type: 'search', openOutcome, readsState: true, afterMs: 0 };
  return takeRefusal(write, answer, kept);
}

function isPastSettlingTime(
  { proposal, timeoutMs, settlesWithinMs }: StartedWrite,
  askedAtMs: number,
): boolean {
  if (!proposal.execution || openAttemptsOf(proposal) === 0 || settlesWithinMs === undefined) return false;
  return askedAtMs >= latestDepartureMs(proposal.execution, timeoutMs) + settlesWithinMs;
}

function mayResend(
  { proposal, timeoutMs, nowMs }: StartedWrite,
  { cause, quietUntilMs = 0 }: OpenOutcome,
): boolean {
  const attempts = openAttemptsOf(proposal);
  const maxAttempts = proposal.status === 'executing' ? MAX_PROMPT_ATTEMPTS : MAX_ATTEMPTS;
  return (
    attempts > 0 &&
    attempts < maxAttempts &&
    !isTakenByTarget(cause.code) &&
    nowMs >= Math.max(quietUntilMs, proposal.execution?.listeningUntilMs ?? 0) &&
    isRepeatable(proposal, timeoutMs, nowMs)
  );
}

function afterSearch(
  write: StartedWrite,
  openOutcome: OpenOutcome,
  found: WriteSearch,
  state: StateAfter | undefined,
): Move {
  const { refusal, cause } = openOutcome;
  const { code, message, detail, ...kept } = cause;
  if (refusal && !refusal.mayFollowEffect) return takeRefusal(write, refusal, kept, state);
  if (found.shows === 'found') return { type: 'read_back', effect: { ...kept, ...found.effect }, afterMs: 0 };
  if (state?.isAsIntended) {
    // The body of a refusal is not the result of the earlier copy that worked, so it is dropped.
    const effect = code === UNKNOWN_CAUSES.accepted.code ? kept : { ...kept, result: null };
    return { type: 'read_back', effect, afterMs: 0 };
  }
  // `settles_within` declares that the target lags, so an unchanged state may still come to show the write.
  const mayLag =
    write.settlesWithinMs !== undefined &&
    !state?.hasNewTag &&
    sameJson(state?.observed, write.review.observed);
  if (refusal && state && !mayLag && refusalStands(refusal, write.review, state))
    return takeRefusal(write, refusal, { detail, ...kept }, state);
  if (found.shows === 'never' || (found.shows === 'missing' && isPastSettlingTime(write, found.askedAtMs))) {
    const never = { code: 'never_arrived', message: 'The target has no record of this write.' };
    return end(write, { status: 'failed', detail, result: kept.result, ...never });
  }
  if (!mayResend(write, openOutcome)) return leaveUnknown(write, openOutcome);
  return { type: 'resend', openOutcome, afterMs: RESEND_PAUSE_MS * openAttemptsOf(write.proposal) };
}

function afterWaking({ proposal, nowMs }: StartedWrite): Move {
  const { status, code = UNKNOWN_CAUSES.noAnswer.code, explanation = {}, execution } = proposal;
  if (status === 'executing' && nowMs >= (execution?.leaseUntilMs ?? 0))
    return search({ cause: { ...UNKNOWN_CAUSES.noAnswer, detail: 'Its executor fell silent.' } });
  if (status !== 'unknown') return { type: 'rest' };
  const { message, detail, left, ...effect } = explanation;
  // The target reported success and `verify` failed, so only reading the state again can settle this.
  if (code === UNKNOWN_CAUSES.unverified.code) return { type: 'read_back', effect, afterMs: 0 };
  return search({ cause: { ...explanation, code } });
}

/**
 * Decides each step after a write has started. The outcome becomes `done` only if the target says or shows so, and
 * `none` only with proof that nothing happened.
 */
export function nextMove(write: StartedWrite, update: WriteUpdate): Move {
  const { proposal, timeoutMs, nowMs } = write;
  switch (update.type) {
    case 'held_back': {
      const { code, message } = update.ending;
      if (!isFirstAttempt(write)) return notSentAgain(write, code);
      // Nothing was sent, so the proposal goes back to `approved`. The next executor meets the same stop, deadline or
      // revocation, and ends it.
      return record({
        type: 'DeferExecution',
        attempt: attemptsOf(proposal),
        cause: { code, message },
        retryAtMs: nowMs,
      });
    }
    case 'not_sent':
      return isFirstAttempt(write)
        ? record(deferOrEnd(proposal, update.obstacle, nowMs))
        : notSentAgain(write, update.obstacle.code);
    case 'left_to_a_person':
      return leaveUnknown(write, { cause: UNKNOWN_CAUSES.manual });
    case 'left_to_the_agent':
      return record({ type: 'GrantStart', attempt: attemptsOf(proposal), leaseMs: update.leaseMs, nowMs });
    case 'timed_out':
      // Nobody resends for a while, since the request is most likely still being worked on.
      return leaveUnknown(write, {
        cause: { ...UNKNOWN_CAUSES.noAnswer, detail: `No answer came within ${timeoutMs} ms.` },
        quietUntilMs: nowMs + 3 * timeoutMs + 10_000,
      });
    case 'woken':
      return afterWaking(write);
    case 'answered':
      return afterAnswer(write, update.answer, update.kept);
    case 'searched':
      return afterSearch(write, update.openOutcome, update.search, update.state);
    case 'not_resent':
      return leaveUnknown(write, update.openOutcome);
    case 'read_back': {
      const { effect, left, unmet, mayLag } = update;
      if (unmet === undefined)
        return record({ type: 'RecordEffect', explanation: { left, ...effect }, stopIsSet: false });
      if (mayLag && proposal.status === 'executing') return { type: 'read_back', effect, afterMs: LAG_MS };
      const explanation = { ...effect, left, detail: `This does not hold: ${unmet}` };
      return record({ type: 'RecordEffect', explanation, stopIsSet: false, failsVerify: true });
    }
  }
}
