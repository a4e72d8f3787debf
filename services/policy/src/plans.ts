import type { Configuration } from '@countersign/config';
import { endWaiting, isPlan, recordStepVerdict, recordVerdict } from '@countersign/core';
import type { Moment, OperationEvent, Proposal, Verdict } from '@countersign/core';
import { loadMoment, loadPlanOf } from '@countersign/log';
import { endingIfRedefined, judgePlan, momentReadingOfPlan } from '@countersign/rules';
import type { ServiceContext } from '@countersign/service';

export const isPlanOrStep = (proposal: Proposal): boolean =>
  isPlan(proposal) || proposal.facts.step !== undefined;

interface Judging {
  readonly configuration: Configuration;
  readonly stopsRevision: number;
  /** What the rules make of a proposal by itself. */
  readonly judgeAlone: (proposal: Proposal, moment: Moment) => Verdict;
}

/** Reads what the verdict on a plan or a step needs, and gives the decider. */
export async function prepareForPlans(
  context: ServiceContext,
  { configuration, stopsRevision, judgeAlone }: Judging,
  known: Proposal,
): Promise<(proposal: Proposal, nowMs: number) => readonly OperationEvent[]> {
  const { facts } = known;
  const [moment, run] = await Promise.all([
    loadMoment(context, momentReadingOfPlan(configuration, known), facts),
    loadPlanOf(context.reader, known),
  ]);
  return (proposal, nowMs) => {
    const verdict = isPlan(proposal)
      ? judgePlan(configuration, proposal, moment)
      : judgeAlone(proposal, moment);
    const ending = verdict.decision === 'deny' ? undefined : endingIfRedefined(configuration, proposal);
    if (ending) return endWaiting(proposal, { type: 'EndWaiting', ending });
    const command = { type: 'RecordVerdict', verdict, stopsRevision, nowMs } as const;
    return facts.step ? recordStepVerdict(proposal, run, command) : recordVerdict(proposal, command);
  };
}
