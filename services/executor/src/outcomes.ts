import { setTimeout as sleep } from 'node:timers/promises';
import type { Configuration, Trigger } from '@countersign/config';
import { setStop, signalBreakers } from '@countersign/containment';
import { attemptsOf, UNKNOWN_CAUSES, StoreUnavailableError } from '@countersign/core';
import type { Change, Ending, Json, Proposal, ProposalCommand } from '@countersign/core';
import { commandProposal } from '@countersign/log';
import { askAgain, type Asking } from './ask-again.ts';
import type { Executor, Job } from './executor.ts';
import { definitionToRecord } from './job.ts';

const MAX_RECORDING_TRIES = 300;
const RECORDING_PAUSE_MS = 1000;

/** The part of a `Job` that is needed to end a proposal. It exists even if no job could be made. */
export interface ProposalContext {
  readonly executor: Executor;
  readonly configuration: Configuration;
  readonly proposal: Proposal;
}

/** Records a command, and keeps trying through an outage of the store. Only this process knows the outcome. */
export async function recordPatiently({ executor, proposal }: ProposalContext, command: ProposalCommand) {
  // Any executor would come to this ending again, so it must not hold up a shutdown.
  const isBeforeStart = command.type === 'EndWithoutEffect' && proposal.status === 'approved';
  for (let tries = 1; ; tries++) {
    try {
      return await commandProposal(executor, proposal.id, command);
    } catch (error) {
      if (!(error instanceof StoreUnavailableError) || tries === MAX_RECORDING_TRIES) throw error;
      if (tries === 1)
        executor.logger.warn(
          { proposalId: proposal.id, err: error },
          'An outcome cannot be recorded yet. Trying for five minutes.',
        );
      await sleep(RECORDING_PAUSE_MS, undefined, {
        signal: isBeforeStart ? executor.stopping : executor.shutdown,
      });
    }
  }
}

/** A breaker that cannot count must not keep an outcome from being recorded. */
export async function tellBreakers(
  { executor, configuration, proposal }: ProposalContext,
  triggers: readonly Trigger[],
): Promise<void> {
  await signalBreakers(executor, configuration, proposal, triggers).catch((error: unknown) =>
    executor.logger.error(
      { proposalId: proposal.id, err: error },
      'A breaker could not count this proposal.',
    ),
  );
}

/**
 * Whether a proposal went stale because the target's state changed. An edit of the configuration or the environment
 * also makes proposals stale, and breakers must not count that.
 */
const hasMetAnotherState = ({ status, drift = [] }: Ending) =>
  status === 'stale' && (drift.length === 0 || drift.some(({ path }) => /^observed(\.|$)/.test(path)));

/**
 * Removes secrets from the drift. It quotes what was shown, which may hold a write credential that a separate
 * proposer could not recognise.
 */
function scrubbed({ executor, configuration }: ProposalContext, ending: Ending): Ending {
  if (!ending.drift?.length) return ending;
  const drift = executor.connections.for(configuration).scrub(ending.drift as unknown as Json);
  return { ...ending, drift: drift as unknown as Change[] };
}

/** Why a write may not be sent. With `asking`, people can still approve it, so it goes back to them and does not end. */
export type Withheld = Ending & { readonly asking?: Asking };

export async function end(
  context: ProposalContext,
  ending: Withheld,
  attempt = attemptsOf(context.proposal),
): Promise<undefined> {
  if (ending.asking) return askAgain(context, ending.asking);
  const ended = await recordPatiently(context, {
    type: 'EndWithoutEffect',
    attempt,
    ending: scrubbed(context, ending),
  });
  if (!ended.ok) return;
  const triggers: Trigger[] = [];
  if (hasMetAnotherState(ending)) triggers.push('version_mismatch');
  if (ending.code === 'target_unauthorized') triggers.push('authorization_error');
  if (ending.warnings?.length) triggers.push('platform_warning');
  await tellBreakers(context, triggers);
}

type RecordEffect = Extract<ProposalCommand, { type: 'RecordEffect' }>;

function triggersOf(
  { proposal, action, review }: Job,
  command: RecordEffect,
  drewWarning: boolean,
): Trigger[] {
  // It was counted when `verify` first failed.
  if (action.effect === 'read' || proposal.code === UNKNOWN_CAUSES.unverified.code) return [];
  const { reference, undoArgs } = command.explanation;
  const lacksRollback =
    (action.reference !== undefined && reference === undefined) ||
    (review.recovery.undoAction !== null && !undoArgs);
  return [
    ...(drewWarning || command.failsVerify ? ['platform_warning' as const] : []),
    ...(lacksRollback ? ['missing_rollback' as const] : []),
  ];
}

async function succeed(job: Job, effect: RecordEffect, drewWarning: boolean): Promise<undefined> {
  // Breakers are told before the outcome frees the target, so that a stop which they set already covers the next
  // write.
  await tellBreakers(job, triggersOf(job, effect, drewWarning));
  const command = effect.failsVerify ? { ...effect, definition: definitionToRecord(job) } : effect;
  return recordSuccess(job, command);
}

/** A success that overrules "no effect" first stops its action. */
export async function recordSuccess(context: ProposalContext, command: RecordEffect): Promise<undefined> {
  const { executor, proposal } = context;
  const recorded = await recordPatiently(context, command);
  if (recorded.ok || recorded.reason.code !== 'late_effect') return;

  const reason = `${recorded.reason.message} Check what relied on proposal ${proposal.id} having had no effect.`;
  await setStop(executor, {
    scope: { action: proposal.facts.action ?? undefined },
    trigger: 'late_effect',
    evidence: [proposal.id],
    reason,
  });
  await recordPatiently(context, { ...command, stopIsSet: true });
}

/** Records what the core has decided, and tells the breakers. */
export async function record(job: Job, command: ProposalCommand, drewWarning = false): Promise<undefined> {
  if (command.type === 'RecordEffect') return succeed(job, command, drewWarning);
  if (command.type === 'EndWithoutEffect') return end(job, command.ending, command.attempt);
  // A grant rests on checks that were made a moment ago, so it must not be tried again after an outage.
  if (command.type === 'GrantStart') {
    await commandProposal(job.executor, job.proposal.id, command);
    return;
  }
  const isUnknown = command.type === 'MarkUnknown';
  await recordPatiently(job, isUnknown ? { ...command, definition: definitionToRecord(job) } : command);
}
