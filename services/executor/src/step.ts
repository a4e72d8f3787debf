import { demandsOf, reserveLimits } from '@countersign/containment';
import {
  attemptsOf,
  isPerformedByAgent,
  proposalAtWork,
  STALE,
  deferOrEnd,
  TARGET_UNRESOLVED,
  UNKNOWN_CAUSES,
  dueWorkOf,
  operationIdOf,
  operationStream,
} from '@countersign/core';
import type { Ending, RequestEnd, StartRequest } from '@countersign/core';
import { commandProposal, unabridged } from '@countersign/log';
import { turnToWorkOn } from '@countersign/process';
import { endingOrDeadlineUnder } from '@countersign/rules';
import type { Sendable } from '@countersign/targets';
import type { WorkHandler } from '@countersign/work';
import type { Executor, Job } from './executor.ts';
import { prepareAgentsHolds, prepareFreeHolds, takeTargets } from './holds.ts';
import { jobFor } from './job.ts';
import { end, record, recordPatiently } from './outcomes.ts';
import { reasonNotToSend } from './permission.ts';
import { read } from './read.ts';
import { recheck } from './recheck.ts';
import { settleReport, settleSilence } from './reports.ts';
import { attemptWrite, recover } from './write.ts';

const BUSY_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

const PREVIEWED: Ending = {
  status: 'previewed',
  code: 'previewed',
  message: 'This action is in preview: it is reviewed but never executed.',
};

const OTHER_ARGUMENTS =
  'The agent would now ask for something other than what was approved, so nothing was started. Propose again.';

async function reserve({
  executor,
  configuration,
  proposal,
  review,
  action,
}: Job): Promise<Ending | undefined> {
  const demands = demandsOf(executor.names, configuration, action, review);
  const denial = demands.ok ? await reserveLimits(executor, proposal.id, demands.value) : demands.reason;
  return denial && { status: 'denied', ...denial };
}

/**
 * Asks to be run again after a pause. If an edit of the rules has brought the deadline forward, this records that
 * first, so that the proposal shows it.
 */
async function wait(
  { executor, configuration, proposal }: Job,
  pauseMs: number,
  orAfter?: string,
): ReturnType<WorkHandler> {
  const next = endingOrDeadlineUnder(configuration, proposal, executor.world.nowMs());
  if (!next.ending && next.deadlineMs !== proposal.expiresAtMs)
    await commandProposal(executor, proposal.id, {
      type: 'ShortenDeadline',
      expiresAtMs: next.deadlineMs,
    });
  return { againInMs: Math.min(pauseMs, LONGEST_PAUSE_MS), orAfter };
}

/** The last steps of any start, once the targets are held or free: the re-check, and the limits. */
async function checkAndReserve(job: Job, keepPlace?: () => Promise<unknown>): Promise<Sendable | undefined> {
  const rechecked = await recheck(job);
  if (!rechecked.ok) {
    const failed = rechecked.reason;
    if (failed.type === 'ends') return end(job, failed.ending);
    await keepPlace?.();
    return record(job, deferOrEnd(job.proposal, failed.obstacle, job.executor.world.nowMs()));
  }
  const exceeded = await reserve(job);
  return exceeded ? end(job, exceeded) : rechecked.value;
}

async function endRequest({ executor, proposal }: Job, cause: RequestEnd): Promise<undefined> {
  const requestNumber = proposal.handover?.requestCount ?? 0;
  await commandProposal(executor, proposal.id, { type: 'EndStartRequest', requestNumber, cause });
}

/** Starts an action for the agent that has asked to, or else ends its request once that runs out. */
async function startForAgent(job: Job, request: StartRequest): ReturnType<WorkHandler> {
  const { executor, proposal, action } = job;
  if (request.argsDiffer) return end(job, { ...STALE, message: OTHER_ARGUMENTS, drift: request.drift });
  const holds = action.effect === 'read' ? [] : await prepareAgentsHolds(job);
  if (!holds) return undefined;
  const nowMs = executor.world.nowMs();
  const leftMs = request.untilMs - nowMs;
  if (!Array.isArray(holds)) {
    if (holds.outcome === 'unresolved') return end(job, { status: 'denied', ...TARGET_UNRESOLVED });
    return leftMs > 0 ? wait(job, leftMs, operationIdOf(holds.holder)) : endRequest(job, 'target_busy');
  }
  if (leftMs <= 0) return endRequest(job, 'delayed');
  const pauseMs = (proposal.deferral?.retryAtMs ?? 0) - nowMs;
  if (pauseMs > 0) return wait(job, Math.min(pauseMs, leftMs));
  const sendable = await checkAndReserve(job);
  // If it did not start, another write may have taken a target first.
  return sendable && !(await attemptWrite(job, sendable, holds)) ? { againInMs: BUSY_PAUSE_MS } : undefined;
}

async function execute(job: Job): ReturnType<WorkHandler> {
  const { executor, proposal, action } = job;
  await turnToWorkOn(job.weight);
  const ending = (await reasonNotToSend(job)) ?? (action.preview ? PREVIEWED : undefined);
  if (ending) return end(job, ending);
  if (isPerformedByAgent(proposal))
    return proposal.handover?.request && startForAgent(job, proposal.handover.request);
  const nowMs = executor.world.nowMs();
  const pauseMs = (proposal.deferral?.retryAtMs ?? 0) - nowMs;
  if (pauseMs > 0) return wait(job, pauseMs);
  const freeHolds = action.effect === 'read' ? [] : await prepareFreeHolds(job);
  if (!freeHolds) {
    const hold = await takeTargets(job);
    if (!hold) return undefined;
    // The holder may be waiting out a rate limit, so the longer it takes the less often we look.
    const busyPauseMs = Math.max(BUSY_PAUSE_MS, (nowMs - proposal.updatedAtMs) / 10);
    if (hold.outcome === 'busy' || hold.outcome === 'full')
      return wait(job, busyPauseMs, operationIdOf(hold.holder));
    if (hold.outcome === 'unresolved') return end(job, { status: 'denied', ...TARGET_UNRESOLVED });
  }
  // A write that is put off keeps its place, or a later one could overtake it.
  const sendable = await checkAndReserve(job, freeHolds?.length ? () => takeTargets(job) : undefined);
  if (!sendable) return undefined;
  if (action.effect === 'read') return read(job, sendable);
  const hasStarted = await attemptWrite(job, sendable, freeHolds ?? []);
  if (hasStarted || !freeHolds?.length) return undefined;
  // Another writer may have come first. This one now takes its turn, and is checked again when that comes.
  return (await takeTargets(job)) && { againInMs: 0 };
}

/** Does whatever an operation needs of an executor. Any number of executors may run this at once. */
export async function advanceOperation(executor: Executor, operationId: string): ReturnType<WorkHandler> {
  const { watcher } = executor;
  await watcher.catchUp();
  const operation = await watcher.load(operationStream(operationId));
  const proposal = proposalAtWork(operation);
  if (!proposal) return;
  const work = dueWorkOf(proposal, executor.world.nowMs());
  if (work !== 'execute' && work !== 'recover' && work !== 'settle') return;
  const configuration = await executor.configuration.active(watcher);
  if (!configuration) return;

  const job = jobFor(
    executor,
    configuration,
    await unabridged(watcher, { operationId, operation, proposal }),
  );
  const context = { executor, configuration, proposal };
  const whole = job.ok ? job.value : undefined;
  if (work === 'settle' && proposal.handover?.report) {
    await settleReport(context, proposal.handover.report, whole).finally(() => whole?.replies.release());
    return proposal === operation.at(-1) ? undefined : { againInMs: 0 };
  }
  if (proposal.status === 'executing' && isPerformedByAgent(proposal)) return settleSilence(context, whole);
  if (job.ok)
    return (work === 'execute' ? execute : recover)(job.value).finally(() => job.value.replies.release());
  if (work === 'execute') return end(context, job.reason);
  if (proposal.status === 'unknown') return;
  const cause = {
    ...UNKNOWN_CAUSES.noAnswer,
    detail: 'The configuration no longer leads to where it was sent.',
  };
  await recordPatiently(context, {
    type: 'MarkUnknown',
    attempt: attemptsOf(proposal),
    cause,
    listeningUntilMs: 0,
  });
}
