import { TOPICS } from '@countersign/bus';
import { momentReadingOf, type Configuration } from '@countersign/config';
import {
  dueWorkOf,
  endWaiting,
  isTranslated,
  operationStream,
  recordVerdict,
  STOPS,
} from '@countersign/core';
import type { Denial, Moment, Operation, OperationStreamEvent, Proposal, Verdict } from '@countersign/core';
import { loadMoment, type NextStep, type StreamSource } from '@countersign/log';
import type { RunningService } from '@countersign/process';
import { endingIfRedefined, judge, policyError } from '@countersign/rules';
import type { ServiceContext } from '@countersign/service';
import { reaches, startWorker } from '@countersign/work';
import { isPlanOrStep, prepareForPlans } from './plans.ts';
import { prepareStanding } from './standing.ts';

function needsEarlier({ facts }: Proposal, configuration: Configuration): boolean {
  const action = configuration.actions.get(facts.action ?? '');
  return action !== undefined && momentReadingOf(configuration, action).earlier;
}

function verdictOn({ details }: Proposal, configuration: Configuration, moment: Moment): Verdict {
  const deny = (denial: Denial): Verdict => ({
    decision: 'deny',
    configurationHash: configuration.hash,
    rules: [],
    denial,
  });
  if (!details || !isTranslated(details.review))
    return deny(policyError('record', 'Its details are missing.'));
  const action = configuration.actions.get(details.review.action.name);
  if (!action) return deny({ code: 'unknown_tool', message: 'This action has been removed.' });
  return judge(configuration, action, { moment, ...details.review });
}

/**
 * Policy's step: it allows, asks or denies, from the recorded proposal alone. A proposer in the same process records it
 * in one commit with the proposal. Undefined while this process does not hold the active configuration. A
 * verdict that reads `earlier` or a plan is given only if the proposal is `known` beforehand.
 */
export async function verdictStep(
  context: ServiceContext,
  source: StreamSource,
  known?: Proposal,
): Promise<NextStep<Operation, OperationStreamEvent> | undefined> {
  const [configuration, stops] = await Promise.all([
    context.configuration.active(source),
    source.load(STOPS),
  ]);
  if (!configuration) return undefined;
  const judgeAlone = (proposal: Proposal, moment: Moment) => verdictOn(proposal, configuration, moment);
  const decideInPlan =
    known && isPlanOrStep(known)
      ? await prepareForPlans(context, { configuration, stopsRevision: stops.revision, judgeAlone }, known)
      : undefined;
  const findStanding = await prepareStanding(context, source, configuration, known);
  const loaded =
    known && !decideInPlan && needsEarlier(known, configuration)
      ? await loadMoment(context, { earlier: true }, known.facts)
      : undefined;
  return {
    journal: context.journal,
    decide(operation) {
      const [proposal, nowMs] = [operation.at(-1), context.world.nowMs()];
      if (!proposal || dueWorkOf(proposal, nowMs) !== 'judge') return [];
      if (isPlanOrStep(proposal)) return decideInPlan?.(proposal, nowMs) ?? [];
      if (!loaded && needsEarlier(proposal, configuration)) return [];
      const verdict = verdictOn(proposal, configuration, loaded ?? { nowMs });
      const ending = verdict.decision === 'deny' ? undefined : endingIfRedefined(configuration, proposal);
      const standing = findStanding(proposal, verdict);
      // Policy is woken for it, and then knows which standing approvals to read.
      if (standing === 'unread') return [];
      return ending
        ? endWaiting(proposal, { type: 'EndWaiting', ending })
        : recordVerdict(proposal, {
            type: 'RecordVerdict',
            verdict,
            standing,
            stopsRevision: stops.revision,
            nowMs,
          });
    },
  };
}

async function judgeOperation(
  context: ServiceContext,
  operationId: string,
  revision = Infinity,
): Promise<undefined> {
  const { reader, journal, world } = context;
  const stream = operationStream(operationId);
  // The worker has usually just loaded it. If it has changed since, the journal finds that out and decides again.
  const known = reader.remembered(stream);
  const proposal = (reaches(known, revision) ? known.state : await reader.load(stream)).at(-1);
  if (!proposal || dueWorkOf(proposal, world.nowMs()) !== 'judge') return;
  const step = await verdictStep(context, reader, proposal);
  // A later proposal may be newer than the configuration and the stops that were just read. It has a wake of its own.
  if (step) await journal.record(stream, (now) => (now.at(-1)?.id === proposal.id ? step.decide(now) : []));
}

export const startPolicy = (context: ServiceContext): Promise<RunningService> =>
  startWorker(context, TOPICS.proposals, (operationId, revision) =>
    judgeOperation(context, operationId, revision),
  );
