import {
  operationIdOf,
  STALE,
  TARGET_UNRESOLVED,
  type RequestEnd,
  type StartRequest,
} from '@countersign/core';
import { commandProposal } from '@countersign/log';
import type { WorkHandler } from '@countersign/work';
import { BUSY_PAUSE_MS, checkAndReserve, wait } from './before-start.ts';
import type { Job } from './executor.ts';
import { prepareAgentsHolds } from './holds.ts';
import { end } from './outcomes.ts';
import { attemptWrite } from './write.ts';

const OTHER_ARGUMENTS =
  'The agent would now ask for something other than what was approved, so nothing was started. Propose again.';

async function endRequest({ executor, proposal }: Job, cause: RequestEnd): Promise<undefined> {
  const requestNumber = proposal.handover?.requestCount ?? 0;
  await commandProposal(executor, proposal.id, { type: 'EndStartRequest', requestNumber, cause });
}

/** Starts an action for the agent that has asked to, or else ends its request once that runs out. */
export async function startForAgent(job: Job, request: StartRequest): ReturnType<WorkHandler> {
  const { executor, proposal, action } = job;
  if (request.argsDiffer)
    return end(job, { ...STALE, message: OTHER_ARGUMENTS, drift: request.drift ?? [{ path: 'args' }] });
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
