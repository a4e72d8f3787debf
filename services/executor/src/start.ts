import {
  attemptsOf,
  deferOrEnd,
  isRepeatable,
  LEASE_MARGIN_MS,
  performerOf,
  recordOfMoment,
  roundOf,
  StoreUnavailableError,
  UNKNOWN_CAUSES,
} from '@countersign/core';
import type { Obstacle } from '@countersign/core';
import { commandProposal, type PreparedHold } from '@countersign/log';
import { randomHex } from '@countersign/process';
import type { Job } from './executor.ts';
import { timeoutMsOf } from './job.ts';
import { startWithinTask } from './moment.ts';
import { end, record, recordPatiently } from './outcomes.ts';
import { turnAwayUsedUp } from './permission.ts';
import { USED_UP, withUse } from './standing.ts';
import type { Rechecked } from './recheck.ts';

export const STORE_OUTAGE: Obstacle = {
  status: 'failed',
  code: 'store_unavailable',
  message: "Countersign's own log could not be used before this was sent.",
};

/**
 * Puts a write off after the store failed while recording its start. The start may or may not be in the log, but
 * nothing was sent, and only this executor knows that.
 */
async function deferUnconfirmedStart(job: Job, claim: string): Promise<void> {
  const { executor, proposal } = job;
  const nowMs = executor.world.nowMs();
  const next = deferOrEnd(proposal, STORE_OUTAGE, nowMs);
  const { status, ...cause } = STORE_OUTAGE;
  const deferral =
    next.type === 'DeferExecution'
      ? next
      : ({ type: 'DeferExecution', attempt: next.attempt, cause, retryAtMs: nowMs } as const);
  await recordPatiently(job, { ...deferral, claim });
}

/**
 * If a resend's start is in the log after all, its doubt is recorded now. Whoever found it later might no longer have
 * the action as it was sent, and so could never settle it.
 */
const doubtUnconfirmedResend = (job: Job, claim: string): Promise<undefined> =>
  record(job, {
    type: 'MarkUnknown',
    attempt: attemptsOf(job.proposal) + 1,
    claim,
    cause: UNKNOWN_CAUSES.noAnswer,
    listeningUntilMs: 0,
  });

/**
 * Appends the start, which consumes the approval, together with any `holds` that are not recorded yet and the use of
 * a standing approval. Of any number of executors, one gets the job back.
 */
export async function start(
  job: Job,
  { precondition, idempotentForMs, atWrite = {} }: Rechecked,
  holds: readonly PreparedHold[],
): Promise<Job | undefined> {
  const { executor, configuration, proposal, action } = job;
  const nowMs = executor.world.nowMs();
  const timeoutMs = timeoutMsOf(job);
  const isResend = proposal.status !== 'approved';
  // Any amount of time may have passed since the resend was decided on.
  if (isResend && !isRepeatable(proposal, timeoutMs, nowMs)) return undefined;
  const claim = randomHex(executor.world).slice(0, 12);
  try {
    const command = {
      type: 'StartExecution',
      attempt: attemptsOf(proposal),
      claim,
      isResend,
      leaseUntilMs: nowMs + timeoutMs + LEASE_MARGIN_MS,
      repeatableUntilMs: idempotentForMs ? nowMs + idempotentForMs : 0,
      credential: performerOf(action) === 'executor' ? `${action.connection}.write` : 'none',
      configurationHash: configuration.hash,
      precondition,
      moment: atWrite.moment && recordOfMoment(atWrite.moment),
      observed: atWrite.observed,
      round: roundOf(proposal),
      requestNumber: proposal.handover?.requestCount,
      nowMs,
    } as const;
    const started = await withUse(job, (uses) =>
      startWithinTask(job, atWrite, (listing) =>
        commandProposal(executor, proposal.id, command, [...listing, ...holds, ...uses]),
      ),
    );
    if (started === USED_UP) {
      await turnAwayUsedUp(job);
      return undefined;
    }
    if (started.ok) return { ...job, proposal: started.value.proposal };
    const { code, message } = started.reason;
    if (code === 'overtaken' || isResend) return undefined;
    await end(job, { code, message, status: code === 'expired' ? 'expired' : 'denied' });
  } catch (error) {
    if (!(error instanceof StoreUnavailableError)) throw error;
    await (isResend ? doubtUnconfirmedResend : deferUnconfirmedStart)(job, claim);
  }
  return undefined;
}
