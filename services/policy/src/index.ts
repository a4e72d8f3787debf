import { TOPICS } from '@countersign/bus';
import type { Configuration } from '@countersign/config';
import { dueWorkOf, isTranslated, operationStream, STOPS } from '@countersign/core';
import type { Denial, Proposal, Verdict } from '@countersign/core';
import { commandProposal } from '@countersign/log';
import type { RunningService } from '@countersign/process';
import { endingIfRedefined, judge, policyError } from '@countersign/rules';
import type { ServiceContext } from '@countersign/service';
import { startWorker } from '@countersign/work';

function verdictOn({ details }: Proposal, configuration: Configuration): Verdict {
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
  return judge(configuration, action, details.review);
}

/** Allows, asks or denies, from the recorded proposal alone. */
async function judgeOperation(context: ServiceContext, operationId: string): Promise<undefined> {
  const { reader, world } = context;
  const proposal = (await reader.load(operationStream(operationId))).at(-1);
  if (!proposal || dueWorkOf(proposal, world.nowMs()) !== 'judge') return;
  const [configuration, stops] = await Promise.all([context.configuration.active(), reader.load(STOPS)]);
  if (!configuration) return;
  const verdict = verdictOn(proposal, configuration);
  const ending = verdict.decision === 'deny' ? undefined : endingIfRedefined(configuration, proposal);
  await commandProposal(
    context,
    proposal.id,
    ending
      ? { type: 'EndWaiting', ending }
      : { type: 'RecordVerdict', verdict, stopsRevision: stops.revision, nowMs: world.nowMs() },
  );
}

export const startPolicy = (context: ServiceContext): Promise<RunningService> =>
  startWorker(context, TOPICS.proposals, (operationId) => judgeOperation(context, operationId));
