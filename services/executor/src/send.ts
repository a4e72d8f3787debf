import { leaseMsOf } from '@countersign/config';
import { performerOf, type Answer, type WriteUpdate, type Obstacle } from '@countersign/core';
import { tryWithin } from '@countersign/process';
import { LATE_ANSWER_MS, type Sendable } from '@countersign/targets';
import { apply, connect } from './apply.ts';
import type { Executor, Job } from './executor.ts';
import { reasonToHoldBack } from './permission.ts';
import { STORE_OUTAGE } from './start.ts';

/** How long a connector gets to say that a write which has timed out never left. */
const UNSENT_GRACE_MS = 50;
/** An answer that waits for room is read this long before its time-out, room or not. */
const READING_MS = 1000;
export const WITHDRAWING_EVENTS = ['StopSet', 'TokensRevoked', 'StandingEnded'];

const TOO_LATE: Obstacle = {
  status: 'failed',
  code: 'executor_delayed',
  message: 'Its executor was held up before this was sent.',
};

type Sent =
  | { readonly type: 'answered'; readonly answer: Answer }
  | { readonly type: 'timed_out'; readonly lateAnswer: () => Promise<Answer> }
  | { readonly type: 'unsent'; readonly update: WriteUpdate };

/** Lets a stop or a revocation reach the writes that have started, but still wait for a socket or a session. */
export const alertUnsentWrites = ({ watcher, unsent }: Executor): (() => void) =>
  watcher.onEvent(({ type }) => {
    if (WITHDRAWING_EVENTS.includes(type)) for (const checkAgain of unsent) checkAgain();
  });

/**
 * The last check before sending. The journal has read the log to its end after recording the start, so this sees every
 * stop that was set before the start.
 */
async function checkBeforeSending(job: Job): Promise<WriteUpdate | undefined> {
  const { executor, proposal } = job;
  try {
    const ending = await reasonToHoldBack(job);
    if (ending) return { type: 'held_back', ending };
  } catch (error) {
    executor.logger.error({ proposalId: proposal.id, err: error }, 'A write was held back.');
    return { type: 'not_sent', obstacle: STORE_OUTAGE };
  }
  const isPastLease = executor.world.nowMs() >= (proposal.execution?.leaseUntilMs ?? 0);
  return isPastLease ? { type: 'not_sent', obstacle: TOO_LATE } : undefined;
}

/** Undefined if the answer has not come in time. It may still come later. */
const within = (timeoutMs: number, answer: Promise<Answer>): Promise<Answer | undefined> =>
  tryWithin(timeoutMs, () => answer);

function listenForLateAnswer(
  { shutdown }: Executor,
  listening: AbortController,
  answer: Promise<Answer>,
): Promise<Answer> {
  const giveUp = () => listening.abort();
  const timer = setTimeout(giveUp, LATE_ANSWER_MS).unref();
  shutdown.addEventListener('abort', giveUp);
  return answer.finally(() => {
    clearTimeout(timer);
    shutdown.removeEventListener('abort', giveUp);
  });
}

async function sendUnlessHeldBack(job: Job, { request }: Sendable, holding: AbortController): Promise<Sent> {
  const { executor, connections, proposal, action } = job;
  const connected = await connect(job);
  const update = await checkBeforeSending(job);
  if (update) return { type: 'unsent', update };
  if (!connected.ok) return { type: 'answered', answer: connected.reason };

  const listening = new AbortController();
  const timeoutMs = connections.timeoutMsOf(action.connection);
  const answering = apply(job, connected.value, request, {
    signal: listening.signal,
    holdBack: holding.signal,
    room: job.replies.forAnswer(timeoutMs - READING_MS),
  });
  const approvedForMs = (proposal.expiresAtMs ?? Infinity) - executor.world.nowMs();
  const expiry = approvedForMs < timeoutMs ? setTimeout(() => holding.abort(), approvedForMs) : undefined;
  let answer = await within(timeoutMs, answering);
  clearTimeout(expiry);
  if (!answer) {
    holding.abort();
    answer = await within(UNSENT_GRACE_MS, answering);
  }
  return answer
    ? { type: 'answered', answer }
    : { type: 'timed_out', lateAnswer: () => listenForLateAnswer(executor, listening, answering) };
}

async function sendAsExecutor(job: Job, write: Sendable): Promise<Sent> {
  const { unsent } = job.executor;
  const holding = new AbortController();
  const checkAgain = () => void checkBeforeSending(job).then((update) => update && holding.abort());
  unsent.add(checkAgain);
  try {
    return await sendUnlessHeldBack(job, write, holding);
  } finally {
    unsent.delete(checkAgain);
  }
}

/** Hands one attempt of a write that has started to whoever performs it. */
export async function send(job: Job, write: Sendable): Promise<Sent> {
  switch (performerOf(job.action)) {
    case 'executor':
      return sendAsExecutor(job, write);
    case 'person':
      return { type: 'unsent', update: (await checkBeforeSending(job)) ?? { type: 'left_to_a_person' } };
    case 'agent': {
      const handedOver = { type: 'left_to_the_agent', leaseMs: leaseMsOf(job.action) } as const;
      return { type: 'unsent', update: (await checkBeforeSending(job)) ?? handedOver };
    }
  }
}
