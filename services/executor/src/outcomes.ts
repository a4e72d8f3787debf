import { setTimeout as sleep } from 'node:timers/promises';
import type { Configuration, Trigger } from '@countersign/config';
import {
  attemptsOf,
  isRefusal,
  type Ending,
  type Explanation,
  type Proposal,
  type ProposalCommand,
} from '@countersign/core';
import { commandProposal, setStop, signalBreakers } from '@countersign/runtime';
import { StoreUnavailableError } from '@countersign/store';
import { describeEffect, type Success } from './aftermath.ts';
import type { Executor, Job } from './executor.ts';

const MAX_RECORDING_TRIES = 300;
const RECORDING_PAUSE_MS = 1000;

/** Enough of a job to end its proposal. */
export interface Held {
  readonly executor: Executor;
  readonly configuration: Configuration;
  readonly proposal: Proposal;
}

/** What we know of an outcome exists nowhere else, so we wait out an outage of the store. */
async function recordPatiently({ executor, proposal }: Held, command: ProposalCommand) {
  for (let tries = 1; ; tries++) {
    try {
      return await commandProposal(executor, proposal.id, command);
    } catch (error) {
      if (!(error instanceof StoreUnavailableError) || tries === MAX_RECORDING_TRIES) throw error;
      await sleep(RECORDING_PAUSE_MS, undefined, { signal: executor.shutdown });
    }
  }
}

/** A breaker that cannot count must not keep an outcome from being recorded. */
export async function signal(
  { executor, configuration, proposal }: Held,
  triggers: readonly Trigger[],
): Promise<void> {
  await signalBreakers(executor, configuration, proposal, triggers).catch((error: unknown) =>
    executor.logger.error(
      { proposalId: proposal.id, err: error },
      'A breaker could not count this proposal.',
    ),
  );
}

export async function end(held: Held, ending: Ending): Promise<undefined> {
  const ended = await recordPatiently(held, {
    type: 'EndWithoutEffect',
    attempt: attemptsOf(held.proposal),
    ending,
  });
  if (isRefusal(ended)) return;
  const triggers: Trigger[] = [];
  if (ending.status === 'stale') triggers.push('version_mismatch');
  if (ending.code === 'target_unauthorized') triggers.push('authorization_error');
  if (ending.warnings?.length) triggers.push('platform_warning');
  await signal(held, triggers);
}

export async function doubt(
  held: Held,
  reason: Explanation & { code: string },
  listeningUntilMs = 0,
): Promise<undefined> {
  await recordPatiently(held, {
    type: 'RecordDoubt',
    attempt: attemptsOf(held.proposal),
    doubt: reason,
    listeningUntilMs,
  });
}

export async function succeed(job: Job, success: Success): Promise<undefined> {
  const { executor, proposal, action } = job;
  const { explanation, triggers } = await describeEffect(job, success);
  // Before the outcome frees the target, so that the next write to it already meets the stop.
  await signal(job, triggers);
  const recorded = await recordPatiently(job, { type: 'RecordEffect', explanation, stopIsSet: false });
  if (!isRefusal(recorded) || recorded.code !== 'late_effect') return;
  const reason = `${recorded.message} Check what relied on proposal ${proposal.id} having had no effect.`;
  await setStop(executor, {
    scope: { action: action.name },
    trigger: 'late_effect',
    evidence: [proposal.id],
    reason,
  });
  await recordPatiently(job, { type: 'RecordEffect', explanation, stopIsSet: true });
}
