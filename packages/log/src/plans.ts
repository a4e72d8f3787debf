import {
  findProposal,
  findStep,
  isPlan,
  operationIdOf,
  operationStream,
  progressOf,
  standingOfPlan,
  undoOperationIdFor,
} from '@countersign/core';
import type { PlanRun, Proposal } from '@countersign/core';
import { unabridged, type LoadedProposal, type StreamSource } from './proposals.ts';

/** The steps of a plan that has been loaded. They are read after it, which `nextPlanMove` relies on. */
export async function loadSteps(source: StreamSource, plan: Proposal): Promise<PlanRun> {
  const loadStep = async ({ operationId }: { readonly operationId: string }, index: number) => {
    const operation = await source.load(operationStream(operationId));
    const proposal = findStep(operation, plan.id, index);
    return proposal && (await unabridged(source, { operationId, operation, proposal })).proposal;
  };
  return { plan, steps: await Promise.all(progressOf(plan).turns.map(loadStep)), undos: [] };
}

/** For showing, never for deciding: a plan gets the status that its steps give it. */
export async function asItStands(source: StreamSource, found: LoadedProposal): Promise<LoadedProposal> {
  if (!isPlan(found.proposal)) return found;
  const { status } = standingOfPlan(await loadSteps(source, found.proposal));
  return status === found.proposal.status ? found : { ...found, proposal: { ...found.proposal, status } };
}

/** A plan with its steps and their undos. */
export async function loadPlanRun(source: StreamSource, logId: string, plan: Proposal): Promise<PlanRun> {
  const run = await loadSteps(source, plan);
  const loadUndo = async (step: Proposal | undefined) =>
    step?.status === 'executed'
      ? (await source.load(operationStream(undoOperationIdFor(logId, step.id)))).at(-1)
      : undefined;
  return { ...run, undos: await Promise.all(run.steps.map(loadUndo)) };
}

/** The plan that a proposal claims to be a step of. Undefined if it claims none, or there is no such plan. */
export async function loadPlanOf(source: StreamSource, { facts }: Proposal): Promise<PlanRun | undefined> {
  const planId = facts.step?.planId ?? '';
  const operationId = operationIdOf(planId);
  const plan = operationId && findProposal(await source.load(operationStream(operationId)), planId);
  return plan ? loadSteps(source, plan) : undefined;
}
