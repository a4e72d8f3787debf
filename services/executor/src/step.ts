import { operationStream, type Ending } from '@countersign/core';
import { demandsOf, reserveLimits, type Step } from '@countersign/runtime';
import type { Executor, Job } from './executor.ts';
import { takeTargets } from './holds.ts';
import { jobFor } from './job.ts';
import { doubt, end } from './outcomes.ts';
import { findBar } from './permission.ts';
import { read } from './read.ts';
import { isEnding, recheck } from './recheck.ts';
import { attemptWrite, NO_ANSWER, recover } from './write.ts';

const BUSY_PAUSE_MS = 50;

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
  const { demands, denial: fault } = demandsOf(executor.names, configuration, action, review);
  const denial = fault ?? (await reserveLimits(executor, proposal.id, demands));
  return denial && { status: 'denied', ...denial };
}

async function execute(job: Job): ReturnType<Step> {
  const { effect, preview } = job.action;
  const bar = (await findBar(job)) ?? (preview ? PREVIEWED : undefined);
  if (bar) return end(job, bar);
  if (effect !== 'read') {
    const take = await takeTargets(job);
    if (take === 'busy') return { againInMs: BUSY_PAUSE_MS };
    if (take === 'unresolved') return end(job, UNRESOLVED);
  }
  const prepared = await recheck(job);
  if (isEnding(prepared)) return end(job, prepared);
  const exceeded = await reserve(job);
  if (exceeded) return end(job, exceeded);
  return effect === 'read' ? read(job, prepared) : attemptWrite(job, prepared);
}

/** Does whatever an operation needs of an executor. Any number of executors may run this at once. */
export async function advanceOperation(executor: Executor, operationId: string): ReturnType<Step> {
  const operation = await executor.reader.load(operationStream(operationId));
  const proposal = operation.at(-1);
  if (!proposal) return;
  const { status, execution } = proposal;
  const isAbandoned = status === 'executing' && executor.world.nowMs() >= (execution?.leaseUntilMs ?? 0);
  if (status !== 'approved' && status !== 'unknown' && !isAbandoned) return;
  const configuration = await executor.configuration.active();
  if (!configuration) return;

  const job = jobFor(executor, configuration, { operationId, operation, proposal });
  if (!isEnding(job)) return status === 'approved' ? execute(job) : recover(job, 'Its executor fell silent.');
  const held = { executor, configuration, proposal };
  if (status === 'approved') return end(held, job);
  return isAbandoned
    ? doubt(held, { ...NO_ANSWER, detail: 'Its action has changed since it was sent.' })
    : undefined;
}
