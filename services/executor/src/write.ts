import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer } from '@countersign/connectors';
import { attemptsOf, EXPIRY, isRefusal } from '@countersign/core';
import { LATE_ANSWER_MS, type Sendable } from '@countersign/resolver';
import { commandProposal } from '@countersign/runtime';
import { apply, openLine } from './apply.ts';
import type { Job } from './executor.ts';
import { STALE } from './job.ts';
import { LEASE_MARGIN_MS } from './lease.ts';
import { doubt, end, signal, succeed } from './outcomes.ts';
import { findBar, findStopOrExpiry } from './permission.ts';
import { isEnding, recheck } from './recheck.ts';
import { findOut } from './reconcile.ts';

/** Attempts made one after another before the status becomes `unknown`, and in all. */
const MAX_PROMPT_ATTEMPTS = 3;
const MAX_ATTEMPTS = 6;
const RESEND_PAUSE_MS = 200;

export const NO_ANSWER = {
  code: 'no_answer',
  message: 'It is not known whether this took effect. Do not propose it again: wait, or ask an operator.',
};

const MANUAL = {
  code: 'manual',
  message: 'A person is to perform this. Its outcome is unknown until they record it.',
};

/** Whether an attempt that starts now is sure to leave while the target still remembers the key. */
function isRepeatable({ connections, proposal, action }: Job, nowMs: number): boolean {
  const timeoutMs = connections.timeoutMsOf(action.connection);
  // It is handed over within its lease, and may then wait one time-out for a connection.
  return nowMs + 2 * timeoutMs + LEASE_MARGIN_MS <= (proposal.execution?.repeatableUntilMs ?? 0);
}

/** Appends the start, which consumes the approval. Of any number of executors, one gets the job back. */
async function start(job: Job, { precondition, idempotentForMs }: Sendable): Promise<Job | undefined> {
  const { executor, configuration, connections, proposal, action } = job;
  const nowMs = executor.world.nowMs();
  // Any amount of time may have passed since the resend was decided on.
  if (attemptsOf(proposal) > 0 && !isRepeatable(job, nowMs)) return undefined;
  const started = await commandProposal(executor, proposal.id, {
    type: 'StartExecution',
    attempt: attemptsOf(proposal),
    leaseUntilMs: nowMs + connections.timeoutMsOf(action.connection) + LEASE_MARGIN_MS,
    repeatableUntilMs: idempotentForMs ? nowMs + idempotentForMs : 0,
    credential: action.manual ? 'none' : `${action.connection}.write`,
    configurationHash: configuration.hash,
    precondition,
    nowMs,
  });
  if (!isRefusal(started)) return { ...job, proposal: started.proposal };
  if (started.code === 'overtaken' || attemptsOf(proposal) > 0) return undefined;
  return end(job, { ...started, status: started.code === 'expired' ? 'expired' : 'denied' });
}

/** Only the first attempt's refusal proves anything: a later one may be refused because the first worked. */
async function conclude(job: Job, write: Sendable, heard: Answer): Promise<undefined> {
  if (heard.outcome === 'done') return succeed(job, { observed: write.observed, ...heard });
  if (heard.outcome === 'unknown' || heard.outcome === 'accepted' || attemptsOf(job.proposal) > 1) {
    return recover(job, [heard.message, heard.detail].join(' ').trim());
  }
  if (heard.outcome !== 'stale') {
    const { outcome, http, ...failure } = heard;
    return end(job, { status: 'failed', ...failure });
  }
  const now = await recheck(job);
  return end(job, { ...STALE, detail: heard.message, drift: (isEnding(now) && now.drift) || [] });
}

/** Starts one attempt, sends it, and records whatever comes of it. */
export async function attemptWrite(approved: Job, write: Sendable): Promise<undefined> {
  const job = await start(approved, write);
  if (!job) return;
  const { executor, connections, proposal, action } = job;
  const isFirst = attemptsOf(proposal) === 1;
  if (!isFirst) await signal(job, ['too_many_retries']);
  const line = action.manual ? undefined : await openLine(job);

  // Stops are read after the start is durable, so any stop that was recorded before it is seen.
  const isPastLease = () => executor.world.nowMs() >= (proposal.execution?.leaseUntilMs ?? 0);
  const bar =
    (await findStopOrExpiry(job)) ?? (isPastLease() ? ({ status: 'failed', ...EXPIRY } as const) : undefined);
  if (bar)
    return isFirst ? end(job, bar) : doubt(job, { ...NO_ANSWER, detail: `Not sent again: ${bar.code}.` });
  if (!line) return doubt(job, MANUAL);
  if ('outcome' in line) return conclude(job, write, line);

  const listening = new AbortController();
  const answer = apply(job, line, write.request, listening.signal);
  const timeoutMs = connections.timeoutMsOf(action.connection);
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<undefined>((resolve) => (timer = setTimeout(resolve, timeoutMs, undefined)));
  const heard = await Promise.race([answer, timeout]);
  clearTimeout(timer);
  if (heard) return conclude(job, write, heard);

  // Nobody resends for a while, since the request is most likely still being worked on.
  const quietUntilMs = executor.world.nowMs() + 3 * timeoutMs + 10_000;
  const recorded = doubt(
    job,
    { ...NO_ANSWER, detail: `No answer came within ${timeoutMs} ms.` },
    quietUntilMs,
  );
  listenOn(job, listening, async () => {
    const [late] = await Promise.all([answer, recorded.catch(() => undefined)]);
    if (late.outcome === 'done' || (late.outcome !== 'unknown' && isFirst)) await conclude(job, write, late);
  });
  return recorded;
}

function listenOn(
  { executor, proposal }: Job,
  listening: AbortController,
  recordAnswer: () => Promise<void>,
): void {
  const giveUp = () => listening.abort();
  const timer = setTimeout(giveUp, LATE_ANSWER_MS).unref();
  executor.shutdown.addEventListener('abort', giveUp);
  void recordAnswer()
    .catch((error: unknown) =>
      executor.logger.error({ proposalId: proposal.id, err: error }, 'A late answer was lost.'),
    )
    .finally(() => {
      clearTimeout(timer);
      executor.shutdown.removeEventListener('abort', giveUp);
    });
}

/** The same request again, if the target will ignore a repeat and nothing now stands against it. */
async function findResend(job: Job): Promise<Sendable | undefined> {
  const { executor, proposal, review } = job;
  const { execution, status } = proposal;
  if (!execution || execution.attempt >= (status === 'executing' ? MAX_PROMPT_ATTEMPTS : MAX_ATTEMPTS))
    return undefined;
  const nowMs = executor.world.nowMs();
  if (nowMs < execution.listeningUntilMs || !isRepeatable(job, nowMs)) return undefined;
  if (await findBar(job)) return undefined;
  if (review.conditional && review.boundContent.length === 0) return { request: review.request };
  const unchanged = await recheck(job);
  return isEnding(unchanged) ? undefined : unchanged;
}

/** The effect may have happened. Finds out, or resends where that is safe, or says that it is unknown. */
export async function recover(job: Job, detail: string): Promise<undefined> {
  const { proposal } = job;
  const finding = await findOut(job);
  if (finding.outcome === 'done') return succeed(job, finding);
  if (finding.outcome === 'never') {
    return end(job, {
      status: 'failed',
      code: 'never_arrived',
      message: 'The target has no record of this write.',
      detail,
    });
  }
  const resend = await findResend(job);
  if (!resend) return proposal.status === 'executing' ? doubt(job, { ...NO_ANSWER, detail }) : undefined;
  await sleep(RESEND_PAUSE_MS * attemptsOf(proposal));
  await attemptWrite(job, resend);
}
