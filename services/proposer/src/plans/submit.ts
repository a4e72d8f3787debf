import { signalBreakers } from '@countersign/containment';
import { fail, findProposal, invalidRequest } from '@countersign/core';
import { nextProposalId, ok, operationStream, planOperationIdFor } from '@countersign/core';
import type { Operation, PlannedStep, Proposal, Result } from '@countersign/core';
import { denialOfStep, holdsStandIn } from '@countersign/rules';
import { replayOrMake } from '../arrive.ts';
import type { Proposer } from '../proposer.ts';
import { record } from '../record.ts';
import { assignedTo, assignUnlessJoined, intentOf } from '../repeats/intents.ts';
import type { Submission, Submitted } from '../submission.ts';
import { withoutCredentials } from '../submit.ts';
import { triggersOf } from '../triggers.ts';
import type { Precondition } from '../work-out.ts';
import { askedOf, reasonToRefusePlan } from './request.ts';
import { workOutPlan, type PlannedSteps } from './work-out.ts';

const VERDICT_WAIT_MS = 5000;
const MAX_SUMMARY_LENGTH = 500;

function summaryOf(steps: readonly PlannedStep[]): string {
  const whole = steps
    .map(({ action, review }, index) => `${index + 1}. ${review.summary ?? action}`)
    .join('; ');
  const text =
    whole.length > MAX_SUMMARY_LENGTH
      ? `${whole.slice(0, MAX_SUMMARY_LENGTH).replace(/\p{Cs}$/u, '')}…`
      : whole;
  return `${steps.length === 1 ? 'One step' : `${steps.length} steps`}: ${text}`;
}

/** Without this, an agent could keep its faults from the breakers by sending each call as a plan. */
function tellBreakers(proposer: Proposer, sent: Submission, plan: Proposal, { steps, denied }: PlannedSteps) {
  const step = denied && steps[denied.index];
  if (!step || !plan.details) return undefined;
  const { name = null, effect = null, connection = null } = step.review.action ?? {};
  const facts = { ...plan.facts, action: name, effect, connection };
  const triggers = triggersOf({ ...sent, action: step.action }, { denial: denied.denial, earlier: [] });
  const asStep = { ...plan, facts, details: { ...plan.details, review: step.review } };
  return signalBreakers(proposer, sent.configuration, asStep, triggers);
}

async function recordPlan(
  proposer: Proposer,
  sent: Submission,
  operationId: string,
  earlier: Operation,
  precondition?: Precondition,
) {
  const worked = await workOutPlan(proposer, sent, nextProposalId(operationId, earlier), precondition);
  if (!worked.ok) return worked;
  const { steps, denied } = worked.value;
  const facts = { plan: { actions: steps.map(({ review }) => review.action?.name ?? null) } };
  const targets = steps.flatMap(({ review, references }) =>
    (review.targets ?? []).filter((target) => !holdsStandIn(target, references)),
  );
  const recorded = await record(proposer, sent, {
    operationId,
    earlier,
    plan: { onFailure: askedOf(sent).onFailure, steps },
    translation: { targets: [...new Set(targets)], summary: summaryOf(steps) },
    denial: denied && denialOfStep({ facts }, denied.index, denied.denial),
  });
  if (recorded.ok) await tellBreakers(proposer, sent, recorded.value.proposal, worked.value);
  return recorded;
}

/** Where policy runs in this process, a proposal's first reply has its verdict. So does a plan's. */
async function withVerdict({ verdictStep, watcher }: Proposer, made: Submitted): Promise<Submitted> {
  if (!verdictStep || made.proposal.status !== 'proposed') return made;
  const { id } = made.proposal;
  const isJudged = (operation: Operation) =>
    (findProposal(operation, id)?.status ?? 'proposed') !== 'proposed';
  const operation = await watcher.until(operationStream(made.operationId), isJudged, {
    waitMs: VERDICT_WAIT_MS,
  });
  return { ...made, operation, proposal: findProposal(operation, id) ?? made.proposal };
}

async function findPlanOperationId(proposer: Proposer, sent: Submission): Promise<string> {
  if (sent.operationId) return sent.operationId;
  if (typeof sent.key === 'string')
    return planOperationIdFor(proposer.names, sent.caller.agent.name, sent.key);
  // No action can have this name, so no proposal shares a plan's intents.
  const intentBy = (shares: 'call' | 'content') =>
    intentOf(proposer, { ...sent, action: '(plan)' }, sent.args, shares);
  const isNamed = sent.repeats?.call !== undefined;
  const ofCall = isNamed ? await assignedTo(proposer, intentBy('call')) : null;
  if (ofCall) return ofCall;
  const operationId = await assignUnlessJoined(proposer, sent, intentBy('content'));
  return isNamed ? assignUnlessJoined(proposer, sent, intentBy('call'), operationId) : operationId;
}

/** Makes a plan, or finds the one that this repeats. */
export async function submitPlan(
  proposer: Proposer,
  arrived: Submission,
  precondition?: Precondition,
): Promise<Result<Submitted>> {
  const sent = typeof arrived.key === 'string' ? { ...arrived, repeats: undefined } : arrived;
  const refusal = reasonToRefusePlan(sent);
  if (refusal) return fail(refusal);
  if (withoutCredentials(proposer, sent))
    return fail(invalidRequest('This plan holds a credential, which is never recorded.'));
  const operationId = await findPlanOperationId(proposer, sent);
  const arriving = { submission: sent, operationId, action: null, source: proposer.reader };
  return replayOrMake<Submitted>(proposer, arriving, async (earlier) => {
    const { max_backlog: maxCount } = sent.configuration.document;
    const overload = proposer.backlog?.refuseAt(maxCount, sent.caller.agent.name, 'irreversible');
    if (overload) return fail(overload);
    const recorded = await recordPlan(proposer, sent, operationId, earlier, precondition);
    return recorded.ok ? ok(await withVerdict(proposer, recorded.value)) : recorded;
  });
}
