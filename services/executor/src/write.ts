import { setTimeout as sleep } from 'node:timers/promises';
import { nextMove, ok, openAttemptsOf, parseDurationMs, StoreUnavailableError } from '@countersign/core';
import type { Answer, Move, News, StartedWrite } from '@countersign/core';
import { loadProposal } from '@countersign/log';
import type { Sendable } from '@countersign/targets';
import { readBack } from './aftermath.ts';
import type { Job } from './executor.ts';
import { record, signal } from './outcomes.ts';
import { reasonNotToSend } from './permission.ts';
import { recheck } from './recheck.ts';
import { readState, searchFor } from './reconcile.ts';
import { hear, type Exchange } from './replies.ts';
import { send } from './send.ts';
import { start } from './start.ts';

/** What one executor knows of a write, beyond what is recorded. */
interface Turn {
  readonly job: Job;
  readonly news: News;
  readonly exchange: Exchange;
  readonly drewWarning?: boolean;
  /** Present if the time-out passed first. */
  readonly lateAnswer?: () => Promise<Answer>;
}

function writeOf({ executor, connections, proposal, review, action }: Job): StartedWrite {
  const { connection, settles_within: settlesWithin } = action;
  return {
    proposal,
    review,
    timeoutMs: connections.timeoutMsOf(connection),
    settlesWithinMs: settlesWithin === undefined ? undefined : parseDurationMs(settlesWithin),
    nowMs: executor.world.nowMs(),
  };
}

const answered = (job: Job, answer: Answer, { observed }: Exchange): Turn => ({
  job,
  news: hear(job, answer, observed),
  exchange: { result: answer.result, http: answer.http, observed },
  drewWarning: Boolean(answer.warnings?.length),
});

/** Starts one attempt and sends it. Nothing, if it could not be started. */
async function attempt(before: Job, write: Sendable): Promise<Turn | undefined> {
  const job = await start(before, write);
  if (!job) return undefined;
  if (openAttemptsOf(job.proposal) > 1) await signal(job, ['too_many_retries']);
  const sent = await send(job, write);
  const exchange = { observed: write.observed };
  switch (sent.type) {
    case 'answered':
      return answered(job, sent.answer, exchange);
    case 'unsent':
      return { job, exchange, news: sent.news };
    case 'timed_out':
      return { job, exchange, news: { type: 'timed_out' }, lateAnswer: sent.lateAnswer };
  }
}

/** The same request again, if nothing now stands against it. */
async function resend(job: Job): Promise<Turn | undefined> {
  const { review, definition } = job;
  if (definition !== 'active' || (await reasonNotToSend(job))) return undefined;
  // The target guards a conditional write itself, so the record will do where it holds every byte.
  const isWhole = review.boundContent.length === 0;
  const rechecked = review.conditional && isWhole ? ok({ request: review.request }) : await recheck(job);
  return rechecked.ok ? attempt(job, rechecked.value) : undefined;
}

/** Does what a move asks, and brings the news. */
async function carryOut(turn: Turn, move: Extract<Move, { afterMs: number }>): Promise<Turn> {
  const { job, exchange } = turn;
  if (move.afterMs > 0) await sleep(move.afterMs);
  switch (move.type) {
    case 'read_back':
      return { ...turn, news: await readBack(job, move.effect, exchange, turn.news.type !== 'read_back') };
    case 'search': {
      const { doubt, readsState } = move;
      const search = await searchFor(job, doubt, exchange);
      const state = readsState ? await readState(job, doubt, exchange) : undefined;
      const news = { type: 'searched', doubt, search, state } as const;
      const reply =
        search.shows === 'found' ? { result: search.result, observed: exchange.observed } : exchange;
      return { ...turn, news, exchange: reply };
    }
    case 'resend': {
      // The doubt must outlast an outage, since only this turn may still know the action as it was sent.
      const resent = await resend(job).catch((error: unknown) => {
        if (error instanceof StoreUnavailableError) return undefined;
        throw error;
      });
      return resent ?? { ...turn, news: { type: 'not_resent', doubt: move.doubt } };
    }
  }
}

async function followLateAnswer(
  { job, exchange }: Turn,
  answering: Promise<Answer>,
  recording: Promise<unknown>,
) {
  const [answer] = await Promise.all([answering, recording.catch(() => undefined)]);
  // The answer is to this attempt, whatever has been started since.
  const now = await loadProposal(job.executor.reader, job.proposal.id).catch(() => undefined);
  const isCurrent = now !== undefined && now.proposal.execution?.attempt === job.proposal.execution?.attempt;
  const late = answered(isCurrent ? { ...job, proposal: now.proposal } : job, answer, exchange);
  if (late.news.type === 'answered' && late.news.answer.outcome !== 'unknown') await follow(late);
}

/** The loop around the core's `nextMove`. It runs until there is something to record, or nothing to do. */
async function follow(first: Turn): Promise<undefined> {
  for (let turn = first; ;) {
    const { job, news, lateAnswer } = turn;
    const move = nextMove(writeOf(job), news);
    if (move.type === 'rest') return;
    if (move.type !== 'record') {
      turn = await carryOut(turn, move);
      continue;
    }
    const recording = record(job, move.command, turn.drewWarning);
    if (lateAnswer) {
      followLateAnswer(turn, lateAnswer(), recording).catch((error: unknown) =>
        job.executor.logger.error({ proposalId: job.proposal.id, err: error }, 'A late answer was lost.'),
      );
    }
    return recording;
  }
}

/** Sends an approved write that has passed its re-check, and records whatever comes of it. */
export async function attemptWrite(job: Job, write: Sendable): Promise<undefined> {
  const turn = await attempt(job, write);
  return turn && follow(turn);
}

/** Takes up a write whose outcome is open, whichever executor sent it. */
export const recover = (job: Job): Promise<undefined> =>
  follow({ job, news: { type: 'woken' }, exchange: { result: job.proposal.explanation?.result } });
