import { setTimeout as sleep } from 'node:timers/promises';
import {
  nextMove,
  openAttemptsOf,
  operationIdOf,
  parseDurationMs,
  StoreUnavailableError,
} from '@countersign/core';
import type { Answer, Explanation, Move, StartedWrite, WriteUpdate } from '@countersign/core';
import { loadProposal, type PreparedHold } from '@countersign/log';
import { readBack } from './aftermath.ts';
import type { Job } from './executor.ts';
import { timeoutMsOf } from './job.ts';
import { stateAtStartOf } from './moment.ts';
import { record, tellBreakers } from './outcomes.ts';
import { reasonNotToSend } from './permission.ts';
import { recheck, recheckMoment, type Rechecked } from './recheck.ts';
import { readState, searchFor } from './reconcile.ts';
import { interpretAnswer, type ReplyContext } from './replies.ts';
import { send } from './send.ts';
import { start } from './start.ts';

/** What one executor knows of a write, beyond what is recorded. */
interface WriteState {
  readonly job: Job;
  readonly update: WriteUpdate;
  readonly replyContext: ReplyContext;
  readonly drewWarning?: boolean;
  /** Present if the time-out passed first. */
  readonly lateAnswer?: () => Promise<Answer>;
}

function startedWriteOf(job: Job): StartedWrite {
  const { executor, proposal, review, action } = job;
  const { settles_within: settlesWithin } = action;
  return {
    proposal,
    review: { observed: stateAtStartOf(job), request: review.request, undoes: review.undoes },
    timeoutMs: timeoutMsOf(job),
    settlesWithinMs: settlesWithin === undefined ? undefined : parseDurationMs(settlesWithin),
    nowMs: executor.world.nowMs(),
  };
}

const answered = (job: Job, answer: Answer, { observed }: ReplyContext): WriteState => ({
  job,
  update: interpretAnswer(job, answer, observed),
  replyContext: { result: answer.result, http: answer.http, observed },
  drewWarning: Boolean(answer.warnings?.length),
});

/** Starts one attempt and sends it. Undefined if it could not be started. */
async function attempt(
  before: Job,
  write: Rechecked,
  holds: readonly PreparedHold[] = [],
): Promise<WriteState | undefined> {
  const job = await start(before, write, holds);
  if (!job) return undefined;
  if (openAttemptsOf(job.proposal) > 1) await tellBreakers(job, ['too_many_retries']);
  const sent = await send(job, write);
  const replyContext = { observed: write.observed };
  switch (sent.type) {
    case 'answered':
      return answered(job, sent.answer, replyContext);
    case 'unsent':
      return { job, replyContext, update: sent.update };
    case 'timed_out':
      return { job, replyContext, update: { type: 'timed_out' }, lateAnswer: sent.lateAnswer };
  }
}

/** Sends the same request again, if it is still allowed and passes the re-check. */
async function resend(job: Job): Promise<WriteState | undefined> {
  const { review, definition } = job;
  if (definition !== 'active' || (await reasonNotToSend(job))) return undefined;
  // The target itself checks a conditional write, so the recorded request is resent without a re-check, provided that
  // it was recorded whole.
  const isWhole = review.boundContent.length === 0;
  const rechecked = await (review.conditional && isWhole ? recheckMoment : recheck)(job);
  return rechecked.ok ? attempt(job, rechecked.value) : undefined;
}

/** Carries out a move, and returns the write's state with the update that came of it. */
async function carryOut(current: WriteState, move: Extract<Move, { afterMs: number }>): Promise<WriteState> {
  const { job, replyContext } = current;
  if (move.afterMs > 0) await sleep(move.afterMs);
  switch (move.type) {
    case 'read_back':
      return {
        ...current,
        update: await readBack(job, move.effect, replyContext, current.update.type !== 'read_back'),
      };
    case 'search': {
      const { openOutcome, readsState } = move;
      const search = await searchFor(job, openOutcome, replyContext);
      const state = readsState ? await readState(job, openOutcome, replyContext) : undefined;
      const update = { type: 'searched', openOutcome, search, state } as const;
      const reply =
        search.shows === 'found' ? { result: search.result, observed: replyContext.observed } : replyContext;
      return { ...current, update, replyContext: reply };
    }
    case 'resend': {
      // An outage must not end this loop before `unknown` is recorded, since only this process may still have the
      // action as it was sent.
      const resent = await resend(job).catch((error: unknown) => {
        if (error instanceof StoreUnavailableError) return undefined;
        throw error;
      });
      return resent ?? { ...current, update: { type: 'not_resent', openOutcome: move.openOutcome } };
    }
  }
}

async function followLateAnswer(
  { job, replyContext }: WriteState,
  answering: Promise<Answer>,
  recording: Promise<unknown>,
) {
  const [answer] = await Promise.all([answering, recording.catch(() => undefined)]);
  // A late answer belongs to the attempt that was sent. So the fresh proposal is used only if no later attempt has
  // started.
  const now = await loadProposal(job.executor.reader, job.proposal.id).catch(() => undefined);
  const isCurrent = now !== undefined && now.proposal.execution?.attempt === job.proposal.execution?.attempt;
  const late = answered(isCurrent ? { ...job, proposal: now.proposal } : job, answer, replyContext);
  if (late.update.type === 'answered' && late.update.answer.outcome !== 'unknown') await follow(late);
}

/** The loop around the core's `nextMove`. It runs until there is something to record, or nothing to do. */
async function follow(first: WriteState): Promise<undefined> {
  for (let current = first; ;) {
    const { job, update, lateAnswer } = current;
    const move = nextMove(startedWriteOf(job), update);
    if (move.type === 'rest') return;
    if (move.type !== 'record') {
      current = await carryOut(current, move);
      continue;
    }
    const recording = record(job, move.command, current.drewWarning);
    if (lateAnswer) {
      const listening = followLateAnswer(current, lateAnswer(), recording).catch((error: unknown) =>
        job.executor.logger.error({ proposalId: job.proposal.id, err: error }, 'A late answer was lost.'),
      );
      // The request still holds its socket and its memory.
      job.executor.scheduler.keepPlace(operationIdOf(job.proposal.id) ?? '', listening);
      job.replies.keepUntil(listening);
    }
    return recording;
  }
}

/** Sends an approved write that has passed its re-check, and records whatever comes of it. False if it did not start. */
export async function attemptWrite(
  job: Job,
  write: Rechecked,
  holds: readonly PreparedHold[],
): Promise<boolean> {
  const current = await attempt(job, write, holds);
  if (current) await follow(current);
  return current !== undefined;
}

/** Goes on from a success that an agent has reported, as from one that a target has. */
export const followSuccess = (job: Job, kept: Explanation, replyContext: ReplyContext): Promise<undefined> =>
  follow({
    job,
    replyContext,
    update: { type: 'answered', answer: { outcome: 'done', result: null }, kept },
  });

/** Takes up a write whose outcome is open, whichever executor sent it. */
export const recover = (job: Job): Promise<undefined> =>
  follow({ job, update: { type: 'woken' }, replyContext: { result: job.proposal.explanation?.result } });
