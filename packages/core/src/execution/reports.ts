import type { ProposalCommand } from '../operation/decide.ts';
import { attemptsOf } from '../operation/execution-commands.ts';
import { NOT_HANDED_OVER } from '../operation/handover-commands.ts';
import type { Explanation, Proposal, Report } from '../operation/proposal.ts';
import { UNKNOWN_CAUSES } from './unknown-causes.ts';

const TOO_LARGE = 'The result that the agent reported was too large, and was not kept.';

const NOT_PERFORMED = { code: 'not_performed', message: 'The agent reported that this had no effect.' };

/** A read has no effect, so one whose outcome is not known has simply failed. */
const READ_UNFINISHED = { code: 'read_unfinished', message: 'The agent did not report this read as done.' };

const keptOfReport = ({ result, isResultTooLarge }: Report): Explanation => ({
  ...(result !== undefined && { result }),
  ...(isResultTooLarge && { message: TOO_LARGE, notices: [TOO_LARGE] }),
});

function leaveOpen(proposal: Proposal, cause: Explanation & { readonly code: string }): ProposalCommand {
  const attempt = attemptsOf(proposal);
  return proposal.facts.effect === 'read'
    ? { type: 'EndWithoutEffect', attempt, ending: { ...cause, status: 'failed', ...READ_UNFINISHED } }
    : { type: 'MarkUnknown', attempt, cause, listeningUntilMs: 0 };
}

/** What the executor records of an agent's report. It needs no configuration, so no edit can make a report go unheard. */
export function commandForReport(proposal: Proposal, report: Report): ProposalCommand {
  const kept = keptOfReport(report);
  switch (report.outcome) {
    case 'done':
      return { type: 'RecordEffect', explanation: kept, stopIsSet: false };
    case 'none':
      return {
        type: 'EndWithoutEffect',
        attempt: attemptsOf(proposal),
        ending: { ...kept, status: 'failed', ...NOT_PERFORMED },
      };
    case 'unknown':
      return leaveOpen(proposal, { ...kept, ...UNKNOWN_CAUSES.agentUnsure });
  }
}

/** What the executor records when a lease ends with no report. A start that was never granted had no effect. */
export function commandForSilence(proposal: Proposal, nowMs: number): ProposalCommand {
  return proposal.handover?.isGranted
    ? leaveOpen(proposal, UNKNOWN_CAUSES.agentSilent)
    : { type: 'DeferExecution', attempt: attemptsOf(proposal), cause: NOT_HANDED_OVER, retryAtMs: nowMs };
}
