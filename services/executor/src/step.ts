import { demandsOf, reserveLimits } from '@countersign/containment';
import { attemptsOf, deferOrEnd, DOUBTS, dueTaskOf, operationIdOf, operationStream } from '@countersign/core';
import type { Ending } from '@countersign/core';
import { commandProposal } from '@countersign/log';
import { prospectUnder } from '@countersign/rules';
import type { Step } from '@countersign/work';
import type { Executor, Job } from './executor.ts';
import { takeTargets } from './holds.ts';
import { jobFor } from './job.ts';
import { end, record, recordPatiently } from './outcomes.ts';
import { reasonNotToSend } from './permission.ts';
import { read } from './read.ts';
import { recheck } from './recheck.ts';
import { attemptWrite, recover } from './write.ts';

const BUSY_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

const PREVIEWED: Ending = {
  status: 'previewed',
  code: 'previewed',
  message: 'This action is in preview: it is reviewed but never executed.',
};

const UNRESOLVED: Ending = {
  status: 'denied',
  code: 'target_unresolved',
  message: 'An earlier write to this target has an unknown outcome. Propose again once that is resolved.',
};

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

/** A write that waits shows its deadline, which an edit of the rules may have brought forward. */
async function wait(
  { executor, configuration, proposal }: Job,
  pauseMs: number,
  orAfter?: string,
): ReturnType<Step> {
  const prospect = prospectUnder(configuration, proposal, executor.world.nowMs());
  if (!prospect.ending && prospect.deadlineMs !== proposal.expiresAtMs)
    await commandProposal(executor, proposal.id, {
      type: 'ShortenDeadline',
      expiresAtMs: prospect.deadlineMs,
    });
  return { againInMs: Math.min(pauseMs, LONGEST_PAUSE_MS), orAfter };
}

async function execute(job: Job): ReturnType<Step> {
  const { executor, proposal, action } = job;
  const ending = (await reasonNotToSend(job)) ?? (action.preview ? PREVIEWED : undefined);
  if (ending) return end(job, ending);
  const nowMs = executor.world.nowMs();
  const pauseMs = (proposal.deferral?.retryAtMs ?? 0) - nowMs;
  if (pauseMs > 0) return wait(job, pauseMs);
  if (action.effect !== 'read') {
    const take = await takeTargets(job);
    if (!take) return undefined;
    // The holder may be waiting out a rate limit, so the longer it takes the less often we look.
    const busyPauseMs = Math.max(BUSY_PAUSE_MS, (nowMs - proposal.updatedAtMs) / 10);
    if (take.outcome === 'busy' || take.outcome === 'full')
      return wait(job, busyPauseMs, operationIdOf(take.holder));
    if (take.outcome === 'unresolved') return end(job, UNRESOLVED);
  }
  const rechecked = await recheck(job);
  if (!rechecked.ok) {
    const failed = rechecked.reason;
    return failed.type === 'ends'
      ? end(job, failed.ending)
      : record(job, deferOrEnd(proposal, failed.obstacle, executor.world.nowMs()));
  }
  const exceeded = await reserve(job);
  if (exceeded) return end(job, exceeded);
  return action.effect === 'read' ? read(job, rechecked.value) : attemptWrite(job, rechecked.value);
}

/** Does whatever an operation needs of an executor. Any number of executors may run this at once. */
export async function advanceOperation(executor: Executor, operationId: string): ReturnType<Step> {
  const operation = await executor.reader.load(operationStream(operationId));
  const proposal = operation.at(-1);
  if (!proposal) return;
  const task = dueTaskOf(proposal, executor.world.nowMs());
  if (task !== 'execute' && task !== 'recover') return;
  const configuration = await executor.configuration.active();
  if (!configuration) return;

  const job = jobFor(executor, configuration, { operationId, operation, proposal });
  const held = { executor, configuration, proposal };
  if (task === 'execute') return job.ok ? execute(job.value) : end(held, job.reason);
  if (job.ok) return recover(job.value);
  if (proposal.status === 'unknown') return;
  const doubt = { ...DOUBTS.noAnswer, detail: 'The configuration no longer leads to where it was sent.' };
  await recordPatiently(held, {
    type: 'RecordDoubt',
    attempt: attemptsOf(proposal),
    doubt,
    listeningUntilMs: 0,
  });
}
