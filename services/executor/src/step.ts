import {
  attemptsOf,
  dueWorkOf,
  isPerformedByAgent,
  isPlan,
  operationIdOf,
  operationStream,
  proposalAtWork,
  TARGET_UNRESOLVED,
  taskOf,
  UNKNOWN_CAUSES,
} from '@countersign/core';
import type { Ending } from '@countersign/core';
import { unabridged } from '@countersign/log';
import { turnToWorkOn } from '@countersign/process';
import type { WorkHandler } from '@countersign/work';
import { startForAgent } from './agent-start.ts';
import { BUSY_PAUSE_MS, checkAndReserve, wait } from './before-start.ts';
import type { Executor, Job } from './executor.ts';
import { prepareFreeHolds, takeTargets } from './holds.ts';
import { jobFor } from './job.ts';
import { end, recordPatiently } from './outcomes.ts';
import { reasonNotToSend } from './permission.ts';
import { startPlan } from './plan-start.ts';
import { read } from './read.ts';
import { settleReport, settleSilence } from './reports.ts';
import { attemptWrite, recover } from './write.ts';

const PREVIEWED: Ending = {
  status: 'previewed',
  code: 'previewed',
  message: 'This action is in preview: it is reviewed but never executed.',
};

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
  if (hasStarted) return undefined;
  // Another write of its task may have come first.
  if (!freeHolds?.length) return taskOf(proposal) || proposal.facts.undoes ? { againInMs: 0 } : undefined;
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
  if (isPlan(proposal))
    return work === 'execute' ? startPlan({ executor, configuration, proposal }) : undefined;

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
