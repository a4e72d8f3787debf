// A call stands for a proposal or a plan. Waiting, rounds, withdrawal and tasks treat the two alike, through this file.
import { currentRevisionOf, findProposal, hasFreedTargets, isPlan } from '@countersign/core';
import { operationIdOf, operationStream, type Operation, type Proposal } from '@countersign/core';
import { awaitPlan, viewPlan, type PlanView, type ProposalView } from '@countersign/http';
import { viewProposal } from '@countersign/identity';
import { unabridged, type LoadedProposal } from '@countersign/log';
import type { CallToolResult } from '@modelcontextprotocol/server';
import type { Exchange } from './exchange.ts';
import { describePlanStatus, resultOfPlan } from './plan-results.ts';
import { describeProposalStatus, resultOfProposal, statusOfProposal } from './results.ts';

export type View = ProposalView | PlanView;

const isPlanView = (view: View): view is PlanView => 'steps' in view;

export async function viewOf(exchange: Exchange, loaded: LoadedProposal): Promise<View> {
  const { proposer } = exchange;
  const found = await unabridged(proposer.reader, loaded);
  return isPlan(found.proposal)
    ? viewPlan(proposer, found, exchange)
    : viewProposal(proposer.names, found, exchange);
}

export const statusOf = (view: View): string => (isPlanView(view) ? view.status : statusOfProposal(view));

export const updatedAtOf = (view: View): string =>
  (isPlanView(view) ? view : (view.successor ?? view)).updatedAt;

/** Its outcome is unknown, but waiting would not help. */
export const endedWithError = (view: View): boolean => !isPlanView(view) && hasFreedTargets(view);

export const describeStatus = (exchange: Exchange, view: View): string =>
  isPlanView(view) ? describePlanStatus(exchange, view) : describeProposalStatus(exchange, view);

export const resultOf = (exchange: Exchange, view: View, isRepeat = false): CallToolResult =>
  isPlanView(view) ? resultOfPlan(exchange, view, isRepeat) : resultOfProposal(exchange, view, isRepeat);

/** What a call watches while it waits. It holds only ids, since thousands of calls may wait. */
export interface Watch {
  readonly proposalId: string;
  readonly status: string;
  /** The proposal is a step of the call's plan. */
  readonly isStep: boolean;
}

/** A step whose outcome is unknown holds its plan up, and nothing of that is in the plan's own stream. */
export function watchOf(view: View): Watch {
  const inDoubt = isPlanView(view) ? view.steps.find(({ status }) => status === 'unknown') : undefined;
  return { proposalId: inDoubt?.id ?? view.id, status: statusOf(view), isStep: inDoubt !== undefined };
}

export function proposalIn(operation: Operation, proposalId: string): Proposal {
  const proposal = findProposal(operation, proposalId);
  if (!proposal) throw new Error(`Proposal ${proposalId} is no longer in its operation.`);
  return proposal;
}

/** Waits for a change, and gives the call's own operation if that is what it watched. */
export async function untilMoved(
  { proposer, signal }: Exchange,
  { proposalId, status, isStep }: Watch,
  waitMs: number,
): Promise<Operation | undefined> {
  // Only a plan has this status.
  if (status === 'running') return (await awaitPlan(proposer, proposalId, { waitMs, signal }))?.operation;
  const operation = await proposer.watcher.until(
    operationStream(operationIdOf(proposalId) ?? ''),
    (next) => currentRevisionOf(next, proposalIn(next, proposalId)).status !== status,
    { waitMs, signal },
  );
  return isStep ? undefined : operation;
}
