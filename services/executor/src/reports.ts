import { commandForReport, commandForSilence, isFinal } from '@countersign/core';
import type { ProposalCommand, Report } from '@countersign/core';
import type { Job } from './executor.ts';
import { record, recordPatiently, recordSuccess, type ProposalContext } from './outcomes.ts';
import { describeEffect } from './replies.ts';
import { followSuccess } from './write.ts';

async function recordAs(context: ProposalContext, command: ProposalCommand, job?: Job): Promise<undefined> {
  await (job ? record(job, command) : recordPatiently(context, command));
}

/** Records the outcome that an agent has reported. `job` is missing if the action is no longer configured as it was. */
export async function settleReport(context: ProposalContext, report: Report, job?: Job): Promise<void> {
  const command = commandForReport(context.proposal, report);
  if (command.type !== 'RecordEffect') return recordAs(context, command, job);
  if (!job) return recordSuccess(context, command);
  const replyContext = { result: report.result ?? null };
  const { result, ...described } = describeEffect(job, replyContext);
  const effect = { ...described, ...command.explanation };
  // A late report sets a stop, and so brings an operator, whatever `verify` would say.
  if (isFinal(job.proposal.status)) return record(job, { ...command, explanation: effect });
  return followSuccess(job, effect, replyContext);
}

export function settleSilence(context: ProposalContext, job?: Job): Promise<undefined> {
  return recordAs(context, commandForSilence(context.proposal, context.executor.world.nowMs()), job);
}
