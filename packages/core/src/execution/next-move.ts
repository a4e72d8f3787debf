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

/** Attempts made one after another before the status becomes `unknown`, and in all. */
const MAX_PROMPT_ATTEMPTS = 3;
const MAX_ATTEMPTS = 6;
const RESEND_PAUSE_MS = 200;
/** A target may show a write a moment after it has answered, so it gets this long before it is believed. */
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
  /** Missing unless a write that `reconcile` cannot find by then has certainly failed. */
  readonly settlesWithinMs: number | undefined;
  readonly nowMs: number;
}

/** Why the outcome is open. It travels from move to move until it is recorded or settled. */
export interface OpenOutcome {
  readonly cause: Explanation & { readonly code: string };
  /** The answer that holds if the state shows no trace of the write. */
  readonly refusal?: Refused;
  readonly quietUntilMs?: number;
}

/** What looking for a write has shown. `never` is a connector's promise; `missing` is only a search that failed. */
export type WriteSearch =
  | { readonly shows: 'found'; readonly result: Json; readonly effect: Explanation }
  | { readonly shows: 'missing'; readonly askedAtMs: number }
  | { readonly shows: 'never' | 'nothing' };

/** What has just happened to a write. `kept` is what may be recorded of the target's reply. */
export type WriteUpdate =
  | { readonly type: 'held_back'; readonly ending: Ending }
  | { readonly type: 'not_sent'; readonly obstacle: Obstacle }
  | { readonly type: 'left_to_a_person' | 'timed_out' | 'woken' }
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

/** What the executor does next. The first three bring news, and the last two end its turn. */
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

/** The state can settle a write that the target has taken or may have refused in error. Silence needs a record. */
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
  const because = (cause: OpenOutcome['cause']) => ({ ...kept, ...cause, detail });
  if (answer.outcome === 'accepted') return search({ cause: because(UNKNOWN_CAUSES.accepted) });
  if (answer.outcome === 'unknown') return search({ cause: because(UNKNOWN_CAUSES.noAnswer) });

  const isPause = answer.outcome === 'deferred';
  const quietUntilMs = isPause ? write.nowMs + (answer.retryAfterMs ?? 0) : 0;
  const unknownCause = isPause ? UNKNOWN_CAUSES.doubtfulRateLimit : UNKNOWN_CAUSES.doubtfulRefusal;
  const cause = because(answer.mayFollowEffect ? unknownCause : UNKNOWN_CAUSES.noAnswer);
  if (!isFirstAttempt(write)) return search({ cause, quietUntilMs });
  const openOutcome = { cause, quietUntilMs, refusal: answer };
  if (answer.mayFollowEffect) return search(openOutcome, answer.outcome === 'stale' ? 0 : LAG_MS);
  // The state is read only to say what moved.
  if (answer.outcome === 'stale') return { type: 'search', openOutcome, readsState: true, afterMs: 0 };
  return takeRefusal(write, answer, kept);
}

function hasSettled({ proposal, timeoutMs, settlesWithinMs }: StartedWrite, askedAtMs: number): boolean {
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
    // A refusal's body is no result of the write that went before it.
    const effect = code === UNKNOWN_CAUSES.accepted.code ? kept : { ...kept, result: null };
    return { type: 'read_back', effect, afterMs: 0 };
  }
  // A target that is declared to lag may yet show the write in a state that has not moved.
  const mayLag =
    write.settlesWithinMs !== undefined &&
    !state?.hasNewTag &&
    sameJson(state?.observed, write.review.observed);
  if (refusal && state && !mayLag && refusalStands(refusal, write.review, state))
    return takeRefusal(write, refusal, { detail, ...kept }, state);
  if (found.shows === 'never' || (found.shows === 'missing' && hasSettled(write, found.askedAtMs))) {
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
  // The target has reported this write, so only the state can still settle it.
  if (code === UNKNOWN_CAUSES.unverified.code) return { type: 'read_back', effect, afterMs: 0 };
  return search({ cause: { ...explanation, code } });
}

/** All that follows the start of a write. `done` needs the target's word or record, and `none` needs proof. */
export function nextMove(write: StartedWrite, update: WriteUpdate): Move {
  const { proposal, timeoutMs, nowMs } = write;
  switch (update.type) {
    case 'held_back': {
      const { code, message } = update.ending;
      if (!isFirstAttempt(write)) return notSentAgain(write, code);
      // The start is given back, and whichever executor comes next meets the same bar and ends the proposal.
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
