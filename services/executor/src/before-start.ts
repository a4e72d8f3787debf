import { deferOrEnd } from '@countersign/core';
import { commandProposal } from '@countersign/log';
import { endingOrDeadlineUnder } from '@countersign/rules';
import type { WorkHandler } from '@countersign/work';
import type { Job } from './executor.ts';
import { keepWithinLimits } from './limits.ts';
import { end, record } from './outcomes.ts';
import { recheck, type Rechecked } from './recheck.ts';

export const BUSY_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

/**
 * Asks to be run again after a pause. If an edit of the rules has brought the deadline forward, this records that
 * first, so that the proposal shows it.
 */
export async function wait(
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
export async function checkAndReserve(
  job: Job,
  keepPlace?: () => Promise<unknown>,
): Promise<Rechecked | undefined> {
  const rechecked = await recheck(job);
  if (!rechecked.ok) {
    const failed = rechecked.reason;
    if (failed.type === 'ends') return end(job, failed.ending);
    await keepPlace?.();
    return record(job, deferOrEnd(job.proposal, failed.obstacle, job.executor.world.nowMs()));
  }
  return (await keepWithinLimits(job)) ? rechecked.value : undefined;
}
